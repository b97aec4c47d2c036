/* conj(sqrt(z)) / abs(z), in a format whose range and precision leave only the final rounding to matter. */
#include <float.h>
#include <math.h>

#include "kernels/bodies/complex_rsqrt.h"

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

osm_pair osm_complex_rsqrt(osm_pair z, osm_dtype dtype) {
    long double parts[] = {z.re, z.im};
    reciprocal_root(parts);
    return dtype == OSM_COMPLEX64 ? (osm_pair){(float)parts[0], (float)parts[1]}
                                  : (osm_pair){(double)parts[0], (double)parts[1]};
}
