/* The gradients of sqrt and rsqrt for one element, from g, that of the result r. No intermediate overflows or
 * underflows: each formula rounds as if the exponent had no bounds, until its last step. */
#ifndef OSM_KERNELS_ROOT_GRADIENTS_H
#define OSM_KERNELS_ROOT_GRADIENTS_H

#include "kernels/bodies/wide.h"

/* factor * 2^exponent. */
typedef struct osm_scaled {
    double factor;
    int exponent;
} osm_scaled;

typedef struct osm_scaled_pair {
    osm_scaled re, im;
} osm_scaled_pair;

/* Four such factors multiply safely as they are. Every finite fp32 is one. */
OSM_INLINE bool osm_is_moderate(double x) {
    const double size = fabs(x);
    return (size <= 0x1p150) & ((size >= 0x1p-150) | (size == 0));
}

/* `scales` is a constant, so that without it the exponents fold away and plain arithmetic remains. */
OSM_INLINE osm_scaled osm_scale(double x, bool scales) {
    if (!scales || !isfinite(x))
        return (osm_scaled){x, 0};
    int exponent = 0;
    const double factor = frexp(x, &exponent);
    return (osm_scaled){factor, exponent};
}

OSM_INLINE double osm_shifted(double x, int exponent) {
    return exponent == 0 ? x : ldexp(x, exponent);
}

OSM_INLINE double osm_unscale(osm_scaled x) {
    return osm_shifted(x.factor, x.exponent);
}

OSM_INLINE osm_scaled osm_scaled_by(osm_scaled x, double constant) {
    return (osm_scaled){x.factor * constant, x.exponent};
}

/* On the bits, for the reason that osm_unfused_difference gives. */
OSM_INLINE osm_scaled osm_scaled_negated(osm_scaled x) {
    return (osm_scaled){osm_fp64_from_bits(osm_fp64_bits(x.factor) ^ (uint64_t)1 << 63), x.exponent};
}

OSM_INLINE osm_scaled osm_scaled_product(osm_scaled a, osm_scaled b) {
    return (osm_scaled){a.factor * b.factor, a.exponent + b.exponent};
}

OSM_INLINE osm_scaled osm_scaled_quotient(osm_scaled a, osm_scaled b) {
    return (osm_scaled){a.factor / b.factor, a.exponent - b.exponent};
}

OSM_INLINE osm_scaled osm_scaled_sum(osm_scaled a, osm_scaled b) {
    if (a.exponent == b.exponent)
        return (osm_scaled){a.factor + b.factor, a.exponent};
    const int exponent =
        b.factor == 0 || (a.factor != 0 && a.exponent > b.exponent) ? a.exponent : b.exponent;
    return (osm_scaled){osm_shifted(a.factor, a.exponent - exponent) +
                            osm_shifted(b.factor, b.exponent - exponent),
                        exponent};
}

OSM_INLINE osm_scaled_pair osm_times(osm_scaled_pair a, osm_scaled_pair b) {
    return (osm_scaled_pair){
        osm_scaled_sum(osm_scaled_product(a.re, b.re), osm_scaled_negated(osm_scaled_product(a.im, b.im))),
        osm_scaled_sum(osm_scaled_product(a.re, b.im), osm_scaled_product(a.im, b.re))};
}

/* g / (2 conj(r)). */
OSM_INLINE osm_pair osm_complex_sqrt_gradient(osm_pair g, osm_pair r, bool scales) {
    const double larger = fabs(r.re) > fabs(r.im) ? fabs(r.re) : fabs(r.im);
    const bool has_no_direction = (larger == 0) | (larger == (double)INFINITY);
    const osm_scaled size = osm_scale(larger, scales);
    const osm_scaled_pair unit = {osm_scaled_quotient(osm_scale(r.re, scales), size),
                                  osm_scaled_quotient(osm_scale(r.im, scales), size)};
    const osm_scaled_pair product =
        osm_times((osm_scaled_pair){osm_scale(g.re, scales), osm_scale(g.im, scales)}, unit);
    const double re = osm_unscale(unit.re), im = osm_unscale(unit.im);
    const osm_scaled divisor = {2 * (re * re + im * im), 0};
    const osm_pair quotient = {
        osm_unscale(osm_scaled_quotient(osm_scaled_quotient(product.re, divisor), size)),
        osm_unscale(osm_scaled_quotient(osm_scaled_quotient(product.im, divisor), size))};
    const double reciprocal = larger == 0 ? (double)INFINITY : 0; /* of twice such a root */
    return (osm_pair){has_no_direction ? g.re * reciprocal : quotient.re,
                      has_no_direction ? g.im * reciprocal : quotient.im};
}

/* -g conj(r)^3 / 2. */
OSM_INLINE osm_pair osm_complex_rsqrt_gradient(osm_pair g, osm_pair r, bool scales) {
    const osm_scaled_pair conjugate = {osm_scale(r.re, scales), osm_scale(-r.im, scales)};
    const osm_scaled_pair half = {osm_scaled_by(osm_scale(g.re, scales), -0.5),
                                  osm_scaled_by(osm_scale(g.im, scales), -0.5)};
    const osm_scaled_pair product = osm_times(osm_times(osm_times(half, conjugate), conjugate), conjugate);
    return (osm_pair){osm_unscale(product.re), osm_unscale(product.im)};
}

OSM_INLINE double osm_real_gradient(bool is_sqrt, double g, double r, bool scales) {
    const osm_scaled a = osm_scale(g, scales), b = osm_scale(r, scales);
    return is_sqrt
               ? osm_shifted(a.factor / (2 * b.factor), a.exponent - b.exponent)
               : osm_shifted(-0.5 * a.factor * b.factor * b.factor * b.factor, a.exponent + 3 * b.exponent);
}

OSM_INLINE double osm_real_root_gradient(bool is_sqrt, double g, double r) {
    return osm_is_moderate(g) && osm_is_moderate(r) ? osm_real_gradient(is_sqrt, g, r, false)
                                                    : osm_real_gradient(is_sqrt, g, r, true);
}

OSM_INLINE osm_pair osm_complex_root_gradient(bool is_sqrt, osm_pair g, osm_pair r) {
    if (osm_is_moderate(g.re) && osm_is_moderate(g.im) && osm_is_moderate(r.re) && osm_is_moderate(r.im))
        return is_sqrt ? osm_complex_sqrt_gradient(g, r, false) : osm_complex_rsqrt_gradient(g, r, false);
    return is_sqrt ? osm_complex_sqrt_gradient(g, r, true) : osm_complex_rsqrt_gradient(g, r, true);
}

#endif
