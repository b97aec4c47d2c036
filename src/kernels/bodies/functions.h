/* Every function that the map engine applies: its scalar body, and its line in the list at the end. Each ISA
 * and CUDA compile these same bodies, and so give the same bits. A body should not branch on values, or its
 * loop will not vectorise.
 *
 * fp16 and bf16 are computed in fp32. After one sum, product, quotient or root, that is wide enough for the
 * second rounding to change nothing. */
#ifndef OSM_KERNELS_FUNCTIONS_H
#define OSM_KERNELS_FUNCTIONS_H

#include "kernels/bodies/complex_rsqrt.h"
#include "kernels/bodies/complex_sqrt.h"
#include "kernels/bodies/gradients.h"
#include "kernels/bodies/rsqrt.h"
#include "kernels/bodies/signature.h"

OSM_INLINE osm_lane osm_choose_body(const osm_lane *x) {
    const uint64_t picks = osm_wrapped((uint64_t) - (int8_t)x[0].i64, OSM_INT8);
    return (osm_lane){
        x[1].dtype, (x[1].i64 & picks) | (x[2].i64 & ~picks), 0,
        osm_fp64_from_bits((osm_fp64_bits(x[1].re) & picks) | (osm_fp64_bits(x[2].re) & ~picks)),
        osm_fp64_from_bits((osm_fp64_bits(x[1].im) & picks) | (osm_fp64_bits(x[2].im) & ~picks))};
}

OSM_INLINE osm_lane osm_sqrt_body(const osm_lane *x) {
    if (osm_is_complex(x[0]))
        return osm_with_parts(x[0], osm_complex_sqrt(osm_parts_of(x[0]), x[0].dtype));
    const float f32 = !osm_is_integer_lane(x[0]) ? x[0].f32
                      : x[0].dtype == OSM_UINT64 ? (float)x[0].i64
                                                 : (float)(int64_t)x[0].i64;
    return (osm_lane){x[0].dtype, 0, sqrtf(f32), sqrt(x[0].re), 0};
}

OSM_INLINE osm_lane osm_rsqrt_body(const osm_lane *x) {
#ifndef __cplusplus /* it needs long double, so the CUDA back end refuses it */
    if (osm_is_complex(x[0]))
        return osm_with_parts(x[0], osm_complex_rsqrt(osm_parts_of(x[0]), x[0].dtype));
#endif
    return (osm_lane){x[0].dtype, 0, osm_rsqrt_fp32(x[0].f32), osm_rsqrt_fp64(x[0].re), 0};
}

OSM_INLINE osm_lane osm_add_body(const osm_lane *x) {
    return (osm_lane){x[0].dtype, x[0].i64 + x[1].i64, x[0].f32 + x[1].f32, x[0].re + x[1].re,
                      x[0].im + x[1].im};
}

OSM_INLINE osm_lane osm_sub_body(const osm_lane *x) {
    return (osm_lane){x[0].dtype, x[0].i64 - x[1].i64, x[0].f32 - x[1].f32, x[0].re - x[1].re,
                      x[0].im - x[1].im};
}

/* x[0] + x[1] * x[2], rounded once if it is real. */
OSM_INLINE osm_lane osm_add_scaled_body(const osm_lane *x) {
    osm_lane sum = {x[0].dtype, x[0].i64 + x[1].i64 * x[2].i64, fmaf(x[1].f32, x[2].f32, x[0].f32),
                    fma(x[1].re, x[2].re, x[0].re), 0};
    if (osm_is_complex(sum)) {
        sum.re = fma(-x[1].im, x[2].im, sum.re);
        sum.im = fma(x[1].im, x[2].re, fma(x[1].re, x[2].im, x[0].im));
    } else if (osm_dtype_in(sum.dtype, OSM_SET_HALF)) {
        const osm_wide exact = osm_exact_sum(x[0].re, x[1].re * x[2].re);
        sum.f32 = osm_round_to_odd(exact.high, exact.low);
    }
    return sum;
}

OSM_INLINE osm_lane osm_mul_body(const osm_lane *x) {
    return osm_product(x[0], x[1]);
}

OSM_INLINE osm_lane osm_div_body(const osm_lane *x) {
    return osm_quotient(x[0], x[1]);
}

/* For fp16 or bf16 and an fp32 factor, whose 24 bits could make a second rounding matter. The exact remainder
 * says which way the first went. Tiny values are lifted so that it cannot underflow. */
OSM_INLINE osm_lane osm_times_factor_body(const osm_lane *x) {
    const float product = x[0].f32 * x[1].f32, lift = fabsf(product) < 0x1p-80F ? 0x1p50F : 1;
    return (osm_lane){x[0].dtype, 0, osm_made_odd(product, fmaf(x[0].f32 * lift, x[1].f32, -product * lift)),
                      0, 0};
}

OSM_INLINE osm_lane osm_over_factor_body(const osm_lane *x) {
    const float quotient = x[0].f32 / x[1].f32, lift = fabsf(x[0].f32) < 0x1p-80F ? 0x1p50F : 1;
    const float rest = fmaf(-quotient * lift, x[1].f32, x[0].f32 * lift);
    return (osm_lane){x[0].dtype, 0, osm_made_odd(quotient, x[1].f32 < 0 ? -rest : rest), 0, 0};
}

OSM_INLINE uint64_t osm_sign_mask(osm_lane x) {
    const uint64_t top = (uint64_t)1 << ((8 * osm_width(x.dtype) - 1) & 63);
    return x.dtype == OSM_COMPLEX64 ? top | top >> 32 : top;
}

OSM_INLINE osm_lane osm_signbit_body(const osm_lane *x) {
    const bool has_sign = osm_dtype_in(x[0].dtype, OSM_SET_SIGNED | OSM_SET_FLOAT);
    return osm_truth(has_sign && x[0].i64 >= osm_sign_mask(x[0]));
}

OSM_INLINE osm_lane osm_neg_body(const osm_lane *x) {
    osm_lane negated = osm_negated(x[0]);
    negated.i64 = osm_is_integer_lane(x[0]) ? negated.i64 : x[0].i64 ^ osm_sign_mask(x[0]);
    return negated;
}

OSM_INLINE osm_lane osm_abs_body(const osm_lane *x) {
    const uint64_t turns = osm_is_integer_lane(x[0]) && osm_signbit_body(x).i64 ? UINT64_MAX : 0;
    return (osm_lane){
        x[0].dtype, osm_is_integer_lane(x[0]) ? (x[0].i64 ^ turns) - turns : x[0].i64 & ~osm_sign_mask(x[0]),
        0, 0, 0};
}

OSM_INLINE osm_lane osm_modulus_body(const osm_lane *x) {
    return osm_with_parts(x[0], (osm_pair){osm_modulus(x[0]), 0});
}

OSM_INLINE osm_lane osm_sign_body(const osm_lane *x) {
    const osm_lane zero = osm_zero_like(x[0]), one = {zero.dtype, 1, 1, 1, 0};
    return osm_either(osm_is_less(zero, x[0]), one,
                      osm_either(osm_is_less(x[0], zero), osm_negated(one), zero));
}

OSM_INLINE osm_lane osm_minimum_body(const osm_lane *x) {
    return osm_lesser(x[0], x[1]);
}

OSM_INLINE osm_lane osm_maximum_body(const osm_lane *x) {
    return osm_greater(x[0], x[1]);
}

OSM_INLINE osm_lane osm_clamp_body(const osm_lane *x) {
    return osm_lesser(osm_greater(x[0], x[1]), x[2]);
}

OSM_INLINE osm_lane osm_equal_body(const osm_lane *x) {
    return osm_truth(osm_is_equal(x[0], x[1]));
}

OSM_INLINE osm_lane osm_unequal_body(const osm_lane *x) {
    return osm_truth(!osm_is_equal(x[0], x[1]));
}

OSM_INLINE osm_lane osm_less_body(const osm_lane *x) {
    return osm_truth(osm_is_less(x[0], x[1]));
}

OSM_INLINE osm_lane osm_at_most_body(const osm_lane *x) {
    return osm_truth(osm_is_at_most(x[0], x[1]));
}

typedef enum osm_relation {
    OSM_LESS = 1,
    OSM_EQUAL = 2,
    OSM_GREATER = 4,
    OSM_UNORDERED = 8,
    OSM_UNEQUAL = OSM_LESS | OSM_GREATER | OSM_UNORDERED
} osm_relation;

/* Whether the 64-bit integer x[0] has one of the relations x[2] to x[1], though no dtype holds both. Doubles
 * decide it unless they are equal, and then x[1] is an integer too. */
OSM_INLINE osm_lane osm_relate_body(const osm_lane *x) {
    const double a = osm_as_double(x[0]), b = osm_as_double(x[1]);
    const bool is_signed = x[0].dtype == OSM_INT64,
               is_beyond = !osm_is_integer_lane(x[1]) && b >= (is_signed ? 0x1p63 : 0x1p64);
    const uint64_t i64 = osm_is_integer_lane(x[1]) ? x[1].i64
                         : is_signed               ? osm_saturate(&b, OSM_FP64, OSM_INT64)
                                                   : osm_saturate(&b, OSM_FP64, OSM_UINT64);
    const int64_t excess = (int64_t)(x[0].i64 - i64);
    const unsigned relation = x[1].im != 0 || isnan(b)  ? OSM_UNORDERED
                              : a != b                  ? (a < b ? OSM_LESS : OSM_GREATER)
                              : is_beyond || excess < 0 ? OSM_LESS
                              : excess > 0              ? OSM_GREATER
                                                        : OSM_EQUAL;
    return osm_truth((relation & x[2].i64) != 0);
}

OSM_INLINE osm_lane osm_isnan_body(const osm_lane *x) {
    return osm_truth(osm_is_nan(x[0]));
}

OSM_INLINE osm_lane osm_logical_and_body(const osm_lane *x) {
    return osm_truth(x[0].i64 & x[1].i64);
}

OSM_INLINE osm_lane osm_logical_or_body(const osm_lane *x) {
    return osm_truth(x[0].i64 | x[1].i64);
}

OSM_INLINE osm_lane osm_logical_not_body(const osm_lane *x) {
    return osm_truth(!x[0].i64);
}

/* The name, the body, and then the members of an osm_signature. */
// clang-format off
#define OSM_FUNCTIONS(X) \
    X(CHOOSE, osm_choose_body, OSM_SET_ALL, OSM_ON_BITS, OSM_SAME, {OSM_BOOL, OSM_SAME, OSM_SAME}) \
    X(SQRT, osm_sqrt_body, OSM_SET_ALL, OSM_SLOW, OSM_FLOATING, {OSM_SAME}) \
    X(RSQRT, osm_rsqrt_body, OSM_SET_INEXACT, OSM_SLOW, OSM_SAME, {OSM_SAME}) \
    X(ADD, osm_add_body, OSM_SET_ALL, OSM_BROADCAST_LOOP, OSM_SAME, {OSM_SAME, OSM_SAME}) \
    X(SUB, osm_sub_body, OSM_SET_NUMERIC, OSM_BROADCAST_LOOP, OSM_SAME, {OSM_SAME, OSM_SAME}) \
    X(ADD_SCALED, osm_add_scaled_body, OSM_SET_ALL, 0, OSM_SAME, {OSM_SAME, OSM_SAME, OSM_FACTOR}) \
    X(MUL, osm_mul_body, OSM_SET_ALL, OSM_BROADCAST_LOOP, OSM_SAME, {OSM_SAME, OSM_SAME}) \
    X(DIV, osm_div_body, OSM_SET_INEXACT, OSM_BROADCAST_LOOP, OSM_SAME, {OSM_SAME, OSM_SAME}) \
    X(TIMES_FACTOR, osm_times_factor_body, OSM_SET_HALF, 0, OSM_SAME, {OSM_SAME, OSM_FACTOR}) \
    X(OVER_FACTOR, osm_over_factor_body, OSM_SET_HALF, 0, OSM_SAME, {OSM_SAME, OSM_FACTOR}) \
    X(SIGNBIT, osm_signbit_body, OSM_SET_REAL, OSM_ON_BITS, OSM_BOOL, {OSM_SAME}) \
    X(NEG, osm_neg_body, OSM_SET_NUMERIC, OSM_ON_BITS, OSM_SAME, {OSM_SAME}) \
    X(ABS, osm_abs_body, OSM_SET_REAL & ~OSM_SET_BOOL, OSM_ON_BITS, OSM_SAME, {OSM_SAME}) \
    X(MODULUS, osm_modulus_body, OSM_SET_COMPLEX, OSM_SLOW, OSM_PART, {OSM_SAME}) \
    X(SIGN, osm_sign_body, OSM_SET_REAL, 0, OSM_SAME, {OSM_SAME}) \
    X(MINIMUM, osm_minimum_body, OSM_SET_REAL, OSM_BROADCAST_LOOP, OSM_SAME, {OSM_SAME, OSM_SAME}) \
    X(MAXIMUM, osm_maximum_body, OSM_SET_REAL, OSM_BROADCAST_LOOP, OSM_SAME, {OSM_SAME, OSM_SAME}) \
    X(CLAMP, osm_clamp_body, OSM_SET_REAL, OSM_BROADCAST_LOOP, OSM_SAME, {OSM_SAME, OSM_SAME, OSM_SAME}) \
    X(EQUAL, osm_equal_body, OSM_SET_ALL, 0, OSM_BOOL, {OSM_SAME, OSM_SAME}) \
    X(UNEQUAL, osm_unequal_body, OSM_SET_ALL, 0, OSM_BOOL, {OSM_SAME, OSM_SAME}) \
    X(LESS, osm_less_body, OSM_SET_REAL, 0, OSM_BOOL, {OSM_SAME, OSM_SAME}) \
    X(AT_MOST, osm_at_most_body, OSM_SET_REAL, 0, OSM_BOOL, {OSM_SAME, OSM_SAME}) \
    X(RELATE_TO_UINT64, osm_relate_body, 1 << OSM_INT64, OSM_SLOW, OSM_BOOL, {OSM_SAME, OSM_UINT64, OSM_UINT8}) \
    X(RELATE_TO_REAL, osm_relate_body, OSM_SET_LONG, OSM_SLOW, OSM_BOOL, {OSM_SAME, OSM_FP64, OSM_UINT8}) \
    X(RELATE_TO_COMPLEX, osm_relate_body, OSM_SET_LONG, OSM_SLOW, OSM_BOOL, {OSM_SAME, OSM_COMPLEX128, OSM_UINT8}) \
    X(ISNAN, osm_isnan_body, OSM_SET_ALL, 0, OSM_BOOL, {OSM_SAME}) \
    X(LOGICAL_AND, osm_logical_and_body, OSM_SET_BOOL, 0, OSM_SAME, {OSM_SAME, OSM_SAME}) \
    X(LOGICAL_OR, osm_logical_or_body, OSM_SET_BOOL, 0, OSM_SAME, {OSM_SAME, OSM_SAME}) \
    X(LOGICAL_NOT, osm_logical_not_body, OSM_SET_BOOL, 0, OSM_SAME, {OSM_SAME}) \
    X(SQRT_GRADIENT, osm_sqrt_gradient_body, OSM_SET_FLOAT | 1 << OSM_COMPLEX128, OSM_SLOW, OSM_SAME, {OSM_SAME, OSM_SAME}) \
    X(RSQRT_GRADIENT, osm_rsqrt_gradient_body, OSM_SET_FLOAT | 1 << OSM_COMPLEX128, OSM_SLOW, OSM_SAME, {OSM_SAME, OSM_SAME}) \
    X(WIDE_MUL, osm_mul_body, OSM_SET_HALF | 1 << OSM_FP32, 0, OSM_WIDE, {OSM_SAME, OSM_SAME}) \
    X(TIMES_CONJUGATE, osm_times_conjugate_body, 1 << OSM_COMPLEX128, 0, OSM_SAME, {OSM_SAME, OSM_SAME}) \
    X(OVER_CONJUGATE, osm_over_conjugate_body, 1 << OSM_COMPLEX128, OSM_SLOW, OSM_SAME, {OSM_SAME, OSM_SAME}) \
    X(DIVISOR_GRADIENT, osm_divisor_gradient_body, OSM_SET_WIDE, OSM_SLOW, OSM_SAME, {OSM_SAME, OSM_SAME, OSM_SAME}) \
    X(ABS_GRADIENT, osm_abs_gradient_body, OSM_SET_FLOAT | 1 << OSM_COMPLEX128, 0, OSM_SAME, {OSM_PART, OSM_SAME}) \
    X(SHARE, osm_share_body, OSM_SET_FLOAT, 0, OSM_FACTOR, {OSM_FACTOR, OSM_SAME, OSM_SAME}) \
    X(INNER_SHARE, osm_inner_share_body, OSM_SET_FLOAT, 0, OSM_FACTOR, {OSM_FACTOR, OSM_SAME, OSM_SAME, OSM_SAME}) \
    X(OUTER_SHARE, osm_outer_share_body, OSM_SET_FLOAT, 0, OSM_FACTOR, {OSM_FACTOR, OSM_SAME, OSM_SAME, OSM_SAME}) \
    X(IF_LESS, osm_if_less_body, OSM_SET_FLOAT, 0, OSM_SAME, {OSM_SAME, OSM_SAME, OSM_SAME}) \
    X(IF_ASCENDING, osm_if_ascending_body, OSM_SET_FLOAT, 0, OSM_SAME, {OSM_SAME, OSM_SAME, OSM_SAME, OSM_SAME}) \
    X(IF_EXTREME, osm_if_extreme_body, OSM_SET_FLOAT, 0, OSM_SAME, {OSM_SAME, OSM_SAME, OSM_SAME})
// clang-format on

#define OSM_ENUMERATE(name, ...) OSM_FUNCTION_##name,
typedef enum osm_function {
    OSM_FUNCTION_IDENTITY, /* only casts, and so has no body */
    OSM_FUNCTIONS(OSM_ENUMERATE) OSM_FUNCTION_SLOTS
} osm_function;

#define OSM_SIGNATURE(name, body, ...) {__VA_ARGS__},
static OSM_CONSTANT osm_signature osm_signatures[OSM_FUNCTION_SLOTS] = {
    {OSM_SET_ALL, OSM_ON_BITS, OSM_SAME, {OSM_SAME}}, OSM_FUNCTIONS(OSM_SIGNATURE)};

#endif
