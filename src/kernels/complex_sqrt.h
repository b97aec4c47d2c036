/* The principal square root, with the special cases of C's Annex G. The C library's is not used: its error
 * reaches 2.2 ULP, and differs between systems.
 *
 * With t = sqrt((|x| + |z|) / 2), the root of z = x + iy has the parts t and |y| / 2t. Nothing cancels. */
#ifndef OSM_KERNELS_COMPLEX_SQRT_H
#define OSM_KERNELS_COMPLEX_SQRT_H

#include "kernels/element.h"

typedef struct osm_parts {
    double real, imaginary;
} osm_parts;

/* An unevaluated sum, for about twice the precision of a double. */
typedef struct osm_wide {
    double high, low;
} osm_wide;

OSM_INLINE bool is_special(osm_parts z) {
    return !isfinite(z.real) || !isfinite(z.imaginary) || (z.real == 0 && z.imaginary == 0);
}

OSM_INLINE osm_parts special_root(osm_parts z) {
    if (isinf(z.imaginary))
        return (osm_parts){INFINITY, z.imaginary};
    if (isinf(z.real)) {
        const double zero_or_nan = z.imaginary * 0;
        return z.real > 0 ? (osm_parts){INFINITY, zero_or_nan}
                          : (osm_parts){fabs(zero_or_nan), copysign(INFINITY, z.imaginary)};
    }
    return isnan(z.real) || isnan(z.imaginary) ? (osm_parts){NAN, NAN} : (osm_parts){0, z.imaginary};
}

OSM_INLINE osm_parts arrange(osm_parts z, double larger, double smaller) {
    return z.real < 0 ? (osm_parts){smaller, copysign(larger, z.imaginary)}
                      : (osm_parts){larger, copysign(smaller, z.imaginary)};
}

/* For parts that came from fp32: their squares cannot leave the range of fp64. */
OSM_INLINE osm_parts narrow_root(osm_parts z) {
    const double t = sqrt((fabs(z.real) + sqrt(z.real * z.real + z.imaginary * z.imaginary)) * 0.5);
    return arrange(z, t, fabs(z.imaginary) / (t + t));
}

/* For |a| >= |b|. */
OSM_INLINE osm_wide exact_sum(double a, double b) {
    const double sum = a + b;
    return (osm_wide){sum, b - (sum - a)};
}

OSM_INLINE osm_wide wide_sqrt(osm_wide square) {
    const double root = sqrt(square.high);
    return exact_sum(root, (fma(-root, root, square.high) + square.low) / (root + root));
}

OSM_INLINE osm_parts wide_root(osm_parts z) {
    double x = fabs(z.real), y = fabs(z.imaginary);
    /* Scale by an even power of two, so that the larger square and its rounding error are both normal. */
    const double size = x > y ? x : y;
    const double scale = size > 0x1p400 ? 0x1p-700 : size < 0x1p-400 ? 0x1p700 : 1;
    const double root_scale = size > 0x1p400 ? 0x1p350 : size < 0x1p-400 ? 0x1p-350 : 1;
    x *= scale;
    y *= scale;

    osm_wide square = x > y ? exact_sum(x * x, y * y) : exact_sum(y * y, x * x);
    square.low += fma(x, x, -(x * x)) + fma(y, y, -(y * y));
    const osm_wide modulus = wide_sqrt(square);
    const osm_wide sum = exact_sum(modulus.high, x);
    const osm_wide t = wide_sqrt((osm_wide){sum.high * 0.5, (sum.low + modulus.low) * 0.5});

    const double larger = t.high * root_scale;
    /* A small dividend is lifted, or the corrections to its quotient would underflow. */
    const double lift = fabs(z.imaginary) < 0x1p-280 ? 0x1p400 : 1, dividend = fabs(z.imaginary) * lift;
    const double quotient = dividend / (larger + larger);
    const double remainder = fma(-quotient, larger + larger, dividend) / (larger + larger);
    return arrange(z, larger, (quotient + fma(-quotient, t.low / t.high, remainder)) / lift);
}

/* One element; dst may be src. Each part is within 1 ULP of the exact value. complex64 evaluates the formula
 * above in fp64 as written, and vector kernels must do the same to get the same bits. */
OSM_INLINE void osm_sqrt_one_complex64(const char *src, char *dst) {
    const osm_parts z = {osm_load_as_fp32(src, OSM_FP32), osm_load_as_fp32(src + 4, OSM_FP32)};
    const osm_parts root = is_special(z) ? special_root(z) : narrow_root(z);
    osm_store_from_fp32(dst, (float)root.real, OSM_FP32);
    osm_store_from_fp32(dst + 4, (float)root.imaginary, OSM_FP32);
}

OSM_INLINE void osm_sqrt_one_complex128(const char *src, char *dst) {
    const osm_parts z = {osm_load_fp64(src), osm_load_fp64(src + 8)};
    const osm_parts root = is_special(z) ? special_root(z) : wide_root(z);
    memcpy(dst, &root, sizeof root);
}

#endif
