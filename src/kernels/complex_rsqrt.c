/* conj(sqrt(z)) / abs(z), in a format whose range and precision leave only the final rounding to matter. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "kernels/complex_rsqrt.h"

_Static_assert(LDBL_MANT_DIG >= 64 && LDBL_MAX_EXP >= 4 * DBL_MAX_EXP,
               "long double must be wider than double");

static void reciprocal_root(long double *z) {
    const long double x = z[0], y = z[1], size = sqrtl(x * x + y * y);
    if (isinf(x) || isinf(y)) {
        z[0] = 0;
        z[1] = copysignl(0, -y);
    } else if (size == 0) {
        z[0] = INFINITY;
        z[1] = NAN;
    } else {
        const long double larger = sqrtl((size + fabsl(x)) / 2), smaller = fabsl(y) / (2 * larger);
        z[0] = (x >= 0 ? larger : smaller) / size;
        z[1] = copysignl((x >= 0 ? smaller : larger) / size, -y);
    }
}

void osm_rsqrt_one_complex64(const char *src, char *dst) {
    float parts[2];
    memcpy(parts, src, sizeof parts);
    long double z[] = {parts[0], parts[1]};
    reciprocal_root(z);
    memcpy(dst, (float[]){(float)z[0], (float)z[1]}, sizeof parts);
}

void osm_rsqrt_one_complex128(const char *src, char *dst) {
    double parts[2];
    memcpy(parts, src, sizeof parts);
    long double z[] = {parts[0], parts[1]};
    reciprocal_root(z);
    memcpy(dst, (double[]){(double)z[0], (double)z[1]}, sizeof parts);
}
