/* The scalar bodies of gradients. Operand 0 is always the gradient of the result. functions.h lists them. */
#ifndef OSM_KERNELS_GRADIENT_BODIES_H
#define OSM_KERNELS_GRADIENT_BODIES_H

#include "kernels/bodies/lane.h"
#include "kernels/bodies/root_gradients.h"

OSM_INLINE osm_lane osm_root_gradient_of(bool is_sqrt, osm_lane g, osm_lane root) {
    if (osm_is_complex(g))
        return osm_with_parts(g, osm_complex_root_gradient(is_sqrt, osm_parts_of(g), osm_parts_of(root)));
    if (!osm_is_f32_lane(g)) {
        g.re = osm_real_root_gradient(is_sqrt, g.re, root.re);
    } else if (is_sqrt) { /* one quotient. Where doubling could overflow, halving loses nothing that counts */
        const bool is_large = fabsf(root.f32) >= 0x1p64F;
        g.f32 = (is_large ? g.f32 / 2 : g.f32) / (is_large ? root.f32 : 2 * root.f32);
    } else {
        const double product = osm_real_gradient(false, g.re, root.re, false);
        g.f32 = g.dtype == OSM_FP32 ? (float)product : osm_round_to_odd(product, 0);
    }
    return g;
}

OSM_INLINE osm_lane osm_sqrt_gradient_body(const osm_lane *x) {
    return osm_root_gradient_of(true, x[0], x[1]);
}

OSM_INLINE osm_lane osm_rsqrt_gradient_body(const osm_lane *x) {
    return osm_root_gradient_of(false, x[0], x[1]);
}

OSM_INLINE osm_lane osm_times_conjugate_body(const osm_lane *x) {
    return osm_product(x[0], osm_conjugate(x[1]));
}

OSM_INLINE osm_lane osm_over_conjugate_body(const osm_lane *x) {
    return osm_quotient(x[0], osm_conjugate(x[1]));
}

/* From the dividend and the divisor. */
OSM_INLINE osm_lane osm_divisor_gradient_body(const osm_lane *x) {
    return osm_product(osm_negated(x[0]), osm_conjugate(osm_quotient(osm_quotient(x[1], x[2]), x[2])));
}

OSM_INLINE osm_lane osm_abs_gradient_body(const osm_lane *x) {
    const osm_lane g = x[0], zero = osm_zero_like(x[1]);
    if (!osm_is_complex(zero))
        return osm_either(osm_is_less(zero, x[1]), g,
                          osm_either(osm_is_less(x[1], zero), osm_negated(g), zero));
    const double scale = osm_scale_for_squares(fabs(x[1].re), fabs(x[1].im));
    const osm_lane z = osm_with_parts(zero, (osm_pair){x[1].re * scale, x[1].im * scale});
    const double size = osm_modulus(z);
    return osm_either(size == 0, zero,
                      osm_with_parts(z, (osm_pair){g.re * (z.re / size), g.re * (z.im / size)}));
}

/* What a gets of g, if the result is the greater of a and b. */
OSM_INLINE osm_lane osm_share(osm_lane g, osm_lane a, osm_lane b) {
    const osm_lane half = {g.dtype, 0, g.f32 / 2, g.re / 2, 0};
    return osm_either(osm_is_less(a, b), osm_zero_like(g), osm_either(osm_is_equal(a, b), half, g));
}

OSM_INLINE osm_lane osm_share_body(const osm_lane *x) {
    return osm_share(x[0], x[1], x[2]);
}

/* For x[1] in minimum(maximum(x[1], x[2]), x[3]). */
OSM_INLINE osm_lane osm_inner_share_body(const osm_lane *x) {
    return osm_share(osm_share(x[0], x[3], osm_greater(x[1], x[2])), x[1], x[2]);
}

/* For x[3] in the same. */
OSM_INLINE osm_lane osm_outer_share_body(const osm_lane *x) {
    return osm_share(x[0], osm_greater(x[1], x[2]), x[3]);
}

OSM_INLINE osm_lane osm_if_less_body(const osm_lane *x) {
    return osm_either(osm_is_less(x[1], x[2]), x[0], osm_zero_like(x[0]));
}

OSM_INLINE osm_lane osm_if_ascending_body(const osm_lane *x) {
    return osm_either((int)osm_is_less(x[1], x[2]) & osm_is_less(x[2], x[3]), x[0], osm_zero_like(x[0]));
}

/* Only where x[1] is the extreme x[2]. If that is NaN, so is this. */
OSM_INLINE osm_lane osm_if_extreme_body(const osm_lane *x) {
    return osm_either(osm_is_equal(x[1], x[2]), x[0],
                      osm_either(osm_is_nan(x[2]), x[2], osm_zero_like(x[0])));
}

#endif
