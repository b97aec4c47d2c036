/* The principal square root, with the special cases of C's Annex G. The C library's is not used: its error
 * reaches 2.2 ULP, and differs between systems.
 *
 * With t = sqrt((|x| + |z|) / 2), the root of z = x + iy has the parts t and |y| / 2t. Nothing cancels. */
#ifndef OSM_KERNELS_COMPLEX_SQRT_H
#define OSM_KERNELS_COMPLEX_SQRT_H

#include "kernels/bodies/wide.h"

OSM_INLINE bool osm_has_special_root(osm_pair z) {
    return !isfinite(z.re) || !isfinite(z.im) || (z.re == 0 && z.im == 0);
}

OSM_INLINE osm_pair osm_special_root(osm_pair z) {
    if (isinf(z.im))
        return (osm_pair){INFINITY, z.im};
    if (isinf(z.re)) {
        const double zero_or_nan = z.im * 0;
        return z.re > 0 ? (osm_pair){INFINITY, zero_or_nan}
                        : (osm_pair){fabs(zero_or_nan), copysign(INFINITY, z.im)};
    }
    return isnan(z.re) || isnan(z.im) ? (osm_pair){NAN, NAN} : (osm_pair){0, z.im};
}

OSM_INLINE osm_pair osm_arrange_root(osm_pair z, double larger, double smaller) {
    return z.re < 0 ? (osm_pair){smaller, copysign(larger, z.im)}
                    : (osm_pair){larger, copysign(smaller, z.im)};
}

/* For parts that came from fp32: their squares cannot leave the range of fp64. */
OSM_INLINE osm_pair osm_narrow_root(osm_pair z) {
    const double t = sqrt((fabs(z.re) + sqrt(z.re * z.re + z.im * z.im)) * 0.5);
    return osm_arrange_root(z, t, fabs(z.im) / (t + t));
}

OSM_INLINE osm_pair osm_wide_root(osm_pair z) {
    const double scale = osm_scale_for_squares(fabs(z.re), fabs(z.im)), x = fabs(z.re) * scale;
    const double root_scale = scale < 1 ? 0x1p350 : scale > 1 ? 0x1p-350 : 1;
    const osm_wide modulus = osm_wide_modulus(x, fabs(z.im) * scale);
    const osm_wide sum = osm_ordered_sum(modulus.high, x);
    const osm_wide t = osm_wide_sqrt((osm_wide){sum.high * 0.5, (sum.low + modulus.low) * 0.5});

    const double larger = t.high * root_scale;
    /* A small dividend is lifted, or the corrections to its quotient would underflow. */
    const double lift = fabs(z.im) < 0x1p-280 ? 0x1p400 : 1, dividend = fabs(z.im) * lift;
    const double quotient = dividend / (larger + larger);
    const double remainder = fma(-quotient, larger + larger, dividend) / (larger + larger);
    return osm_arrange_root(z, larger, (quotient + fma(-quotient, t.low / t.high, remainder)) / lift);
}

/* Each part is within 1 ULP of the exact value. complex64 evaluates the formula above in fp64 as written, and
 * vector kernels must do the same to get the same bits. */
OSM_INLINE osm_pair osm_complex_sqrt(osm_pair z, osm_dtype dtype) {
    return osm_has_special_root(z)  ? osm_special_root(z)
           : dtype == OSM_COMPLEX64 ? osm_narrow_root(z)
                                    : osm_wide_root(z);
}

/* dst may be src. */
OSM_INLINE void osm_sqrt_one_complex64(const char *src, char *dst) {
    const osm_pair root = osm_complex_sqrt(
        (osm_pair){osm_load_as_fp32(src, OSM_FP32), osm_load_as_fp32(src + 4, OSM_FP32)}, OSM_COMPLEX64);
    osm_store_from_fp32(dst, (float)root.re, OSM_FP32);
    osm_store_from_fp32(dst + 4, (float)root.im, OSM_FP32);
}

#endif
