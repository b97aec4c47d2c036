/* Pairs of doubles: complex numbers, and numbers of twice the precision. */
#ifndef OSM_KERNELS_WIDE_H
#define OSM_KERNELS_WIDE_H

#include "kernels/bodies/element.h"

typedef struct osm_pair {
    double re, im;
} osm_pair;

/* An unevaluated sum. */
typedef struct osm_wide {
    double high, low;
} osm_wide;

OSM_INLINE osm_wide osm_exact_sum(double a, double b) {
    const double sum = a + b, from_b = sum - a;
    return (osm_wide){sum, (a - (sum - from_b)) + (b - from_b)};
}

/* a - b, where they are products. Seen as a difference beside a sum, gcc 12 would fuse them, whatever it is
 * told. */
OSM_INLINE double osm_unfused_difference(double a, double b) {
    return a + osm_fp64_from_bits(osm_fp64_bits(b) ^ (uint64_t)1 << 63);
}

/* osm_exact_sum in fewer steps, for |a| >= |b|. */
OSM_INLINE osm_wide osm_ordered_sum(double a, double b) {
    const double sum = a + b;
    return (osm_wide){sum, b - (sum - a)};
}

/* A sum that has met an infinity has no meaningful low part. */
OSM_INLINE double osm_nearest_double(osm_wide x) {
    return x.high + (fabs(x.low) < (double)INFINITY ? x.low : 0);
}

OSM_INLINE osm_wide osm_wide_sqrt(osm_wide square) {
    const double root = sqrt(square.high);
    return osm_ordered_sum(root, (fma(-root, root, square.high) + square.low) / (root + root));
}

/* An even power of two, by which the square of the larger part and its rounding error are both normal. */
OSM_INLINE double osm_scale_for_squares(double x, double y) {
    const double size = x > y ? x : y;
    return size > 0x1p400 ? 0x1p-700 : size < 0x1p-400 ? 0x1p700 : 1;
}

/* For parts that have been so scaled, are not negative, and are not both 0. */
OSM_INLINE osm_wide osm_wide_modulus(double x, double y) {
    osm_wide square = x > y ? osm_ordered_sum(x * x, y * y) : osm_ordered_sum(y * y, x * x);
    square.low += fma(x, x, -(x * x)) + fma(y, y, -(y * y));
    return osm_wide_sqrt(square);
}

#endif
