/* Sizes and fp16 conversion. libascendcl stands below the operators, so it does this by itself. */
#include <math.h>

#include "acl/acl_base.h"

size_t aclDataTypeSize(aclDataType dataType) {
    switch (dataType) {
    case ACL_BOOL:
    case ACL_INT8:
    case ACL_UINT8: return 1;
    case ACL_FLOAT16:
    case ACL_BF16:
    case ACL_INT16:
    case ACL_UINT16: return 2;
    case ACL_FLOAT:
    case ACL_INT32:
    case ACL_UINT32:
    case ACL_COMPLEX32: return 4;
    case ACL_DOUBLE:
    case ACL_INT64:
    case ACL_UINT64:
    case ACL_COMPLEX64: return 8;
    case ACL_COMPLEX128: return 16;
    default: return 0;
    }
}

float aclFloat16ToFloat(aclFloat16 value) {
    const int exponent = value >> 10 & 31, fraction = value & 1023;
    const float magnitude = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                            : exponent == 0 ? ldexpf((float)fraction, -24)
                                            : ldexpf((float)(fraction + 1024), exponent - 25);
    return value >> 15 ? -magnitude : magnitude;
}

aclFloat16 aclFloatToFloat16(float value) {
    const int sign = signbit(value) ? 0x8000 : 0;
    const float magnitude = fabsf(value);
    if (!(magnitude < 65520))
        return (aclFloat16)(sign | (isnan(value) ? 0x7e00 : 0x7c00));
    /* A fraction that rounds up to 2048 carries into the exponent, as it should. */
    const int exponent = magnitude < 0x1p-14F ? -14 : ilogbf(magnitude);
    return (aclFloat16)(sign | (((exponent + 14) << 10) + (int)nearbyintf(ldexpf(magnitude, 10 - exponent))));
}
