#include "check/base/fp8.h"

#include <math.h>
#include <strings.h>

static const struct {
    const char *name, *torch_name;
    int fraction_bits, least_exponent;
    float greatest;
} formats[] = {[CHK_E4M3] = {"fp8e4m3", "float8_e4m3fn", 3, -6, 448},
               [CHK_E5M2] = {"fp8e5m2", "float8_e5m2", 2, -14, 57344}};

const char *chk_format8_name(chk_format8 format) {
    return formats[format].name;
}

chk_format8 chk_format8_named(const char *name) {
    for (chk_format8 each = CHK_E4M3; each <= CHK_E5M2; each++)
        if (strcasecmp(name, formats[each].name) == 0 || strcasecmp(name, formats[each].torch_name) == 0)
            return each;
    return CHK_NO_FP8;
}

uint8_t chk_to_fp8(chk_format8 format, float value) {
    const int bits = formats[format].fraction_bits, least = formats[format].least_exponent;
    const int sign = signbit(value) ? 0x80 : 0;
    if (isnan(value))
        return 0x7f;
    if (isinf(value) && format == CHK_E5M2)
        return (uint8_t)(sign | 0x7c);
    const float size = fminf(fabsf(value), formats[format].greatest);
    const int exponent = size < ldexpf(1, least) ? least : ilogbf(size);
    return (uint8_t)(sign | (((exponent - least) << bits) + (int)nearbyintf(ldexpf(size, bits - exponent))));
}
