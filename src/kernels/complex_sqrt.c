#include "kernels/complex_sqrt.h"

#include "kernels/element.h"

typedef struct parts {
    double real, imaginary;
} parts;

/* An unevaluated sum, for about twice the precision of a double. */
typedef struct wide {
    double high, low;
} wide;

static bool is_special(parts z) {
    return !isfinite(z.real) || !isfinite(z.imaginary) || (z.real == 0 && z.imaginary == 0);
}

static parts special_root(parts z) {
    if (isinf(z.imaginary))
        return (parts){INFINITY, z.imaginary};
    if (isinf(z.real)) {
        const double zero_or_nan = z.imaginary * 0;
        return z.real > 0 ? (parts){INFINITY, zero_or_nan}
                          : (parts){fabs(zero_or_nan), copysign(INFINITY, z.imaginary)};
    }
    return isnan(z.real) || isnan(z.imaginary) ? (parts){NAN, NAN} : (parts){0, z.imaginary};
}

static parts arrange(parts z, double larger, double smaller) {
    return z.real < 0 ? (parts){smaller, copysign(larger, z.imaginary)}
                      : (parts){larger, copysign(smaller, z.imaginary)};
}

/* For parts that came from fp32: their squares cannot leave the range of fp64. */
static parts narrow_root(parts z) {
    const double t = sqrt((fabs(z.real) + sqrt(z.real * z.real + z.imaginary * z.imaginary)) * 0.5);
    return arrange(z, t, fabs(z.imaginary) / (t + t));
}

/* For |a| >= |b|. */
static wide exact_sum(double a, double b) {
    const double sum = a + b;
    return (wide){sum, b - (sum - a)};
}

static wide wide_sqrt(wide square) {
    const double root = sqrt(square.high);
    return exact_sum(root, (fma(-root, root, square.high) + square.low) / (root + root));
}

static parts wide_root(parts z) {
    double x = fabs(z.real), y = fabs(z.imaginary);
    /* Scale by an even power of two, so that the larger square and its rounding error are both normal. */
    const double size = x > y ? x : y;
    const double scale = size > 0x1p400 ? 0x1p-700 : size < 0x1p-400 ? 0x1p700 : 1;
    const double root_scale = size > 0x1p400 ? 0x1p350 : size < 0x1p-400 ? 0x1p-350 : 1;
    x *= scale;
    y *= scale;

    wide square = x > y ? exact_sum(x * x, y * y) : exact_sum(y * y, x * x);
    square.low += fma(x, x, -(x * x)) + fma(y, y, -(y * y));
    const wide modulus = wide_sqrt(square);
    const wide sum = exact_sum(modulus.high, x);
    const wide t = wide_sqrt((wide){sum.high * 0.5, (sum.low + modulus.low) * 0.5});

    const double larger = t.high * root_scale;
    /* A small dividend is lifted, or the corrections to its quotient would underflow. */
    const double lift = fabs(z.imaginary) < 0x1p-280 ? 0x1p400 : 1, dividend = fabs(z.imaginary) * lift;
    const double quotient = dividend / (larger + larger);
    const double remainder = fma(-quotient, larger + larger, dividend) / (larger + larger);
    return arrange(z, larger, (quotient + fma(-quotient, t.low / t.high, remainder)) / lift);
}

void osm_sqrt_one_complex64(const char *src, char *dst) {
    const parts z = {osm_load_as_fp32(src, OSM_FP32), osm_load_as_fp32(src + 4, OSM_FP32)};
    const parts root = is_special(z) ? special_root(z) : narrow_root(z);
    osm_store_from_fp32(dst, (float)root.real, OSM_FP32);
    osm_store_from_fp32(dst + 4, (float)root.imaginary, OSM_FP32);
}

void osm_sqrt_one_complex128(const char *src, char *dst) {
    const parts z = {osm_load_fp64(src), osm_load_fp64(src + 8)};
    const parts root = is_special(z) ? special_root(z) : wide_root(z);
    memcpy(dst, &root, sizeof root);
}
