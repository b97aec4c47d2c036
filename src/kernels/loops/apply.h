/* One loop for each function and dtype in functions.h, for the compiler to vectorise. */
#ifndef OSM_KERNELS_APPLY_LOOPS_H
#define OSM_KERNELS_APPLY_LOOPS_H

#include "kernels/loops/convert.h"

typedef osm_lane body_fn(const osm_lane *x);

/* Compilers do not vectorise the conversions of fp16, so its loops find it widened. */
OSM_INLINE osm_dtype in_loop_as(int form, int traits, osm_dtype dtype) {
    const osm_dtype held = osm_held_as(form, traits, dtype);
    return held == OSM_FP16 ? OSM_FP32 : held;
}

OSM_INLINE osm_lane operand_at(const char *operand, size_t i, int form, int traits, osm_dtype dtype) {
    const osm_dtype held = in_loop_as(form, traits, dtype);
    return form == 0 ? osm_truth(false)
                     : osm_load_lane(operand + i * (size_t)osm_width(held), osm_resolve(form, dtype), held);
}

OSM_INLINE void apply_all(size_t n, const char *const *operands, char *dst, osm_dtype dtype, body_fn *body,
                          osm_signature signature) {
    if (!osm_dtype_in(dtype, (uint64_t)signature.dtypes))
        return;
    const char *a = operands[0], *b = operands[1], *c = operands[2], *d = operands[3];
    const int traits = signature.traits;
    const osm_dtype gives = in_loop_as(signature.gives, traits, dtype);
    OSM_INDEPENDENT
    for (size_t i = 0; i < n; i++) {
        const osm_lane x[OSM_MAX_ARITY] = {operand_at(a, i, signature.takes[0], traits, dtype),
                                           operand_at(b, i, signature.takes[1], traits, dtype),
                                           operand_at(c, i, signature.takes[2], traits, dtype),
                                           operand_at(d, i, signature.takes[3], traits, dtype)};
        osm_store_lane(dst + i * (size_t)osm_width(gives), body(x), gives);
    }
}

OSM_INLINE void apply_broadcast_as(size_t n, const char *const *operands, char *dst, osm_dtype dtype,
                                   body_fn *body, osm_signature signature) {
    if (!osm_has_broadcast_loop(signature.traits, dtype))
        return;
    const char *first = operands[0];
    const osm_lane second = operand_at(operands[1], 0, signature.takes[1], 0, dtype),
                   third = operand_at(operands[2], 0, signature.takes[2], 0, dtype);
    OSM_INDEPENDENT
    for (size_t i = 0; i < n; i++) {
        const osm_lane x[OSM_MAX_ARITY] = {operand_at(first, i, OSM_SAME, 0, dtype), second, third};
        osm_store_lane(dst + i * (size_t)osm_width(dtype), body(x), dtype);
    }
}

#define BROADCAST_CASE(name, body, ...)                                                                      \
    case OSM_FUNCTION_##name:                                                                                \
        apply_broadcast_as(n, operands, dst, dtype, body, (osm_signature){__VA_ARGS__});                     \
        break;

OSM_INLINE void apply_any_broadcast(size_t n, const char *const *operands, char *dst, osm_function function,
                                    osm_dtype dtype) {
    switch (function) {
        OSM_FUNCTIONS(BROADCAST_CASE)
    case OSM_FUNCTION_IDENTITY:
    case OSM_FUNCTION_SLOTS: break;
    }
}

static void apply_broadcast(size_t n, const char *const *operands, char *dst, osm_function function,
                            osm_dtype dtype) {
    if (dtype == OSM_FP32)
        apply_any_broadcast(n, operands, dst, function, OSM_FP32);
    else
        apply_any_broadcast(n, operands, dst, function, OSM_FP64);
}

#define APPLY_CASE(name, body, ...)                                                                          \
    case OSM_FUNCTION_##name: apply_all(n, operands, dst, dtype, body, (osm_signature){__VA_ARGS__}); break;

OSM_INLINE void apply_as(size_t n, const char *const *operands, char *dst, osm_function function,
                         osm_dtype dtype) {
    switch (function) {
        OSM_FUNCTIONS(APPLY_CASE)
    case OSM_FUNCTION_IDENTITY:
    case OSM_FUNCTION_SLOTS: break;
    }
}

#define DTYPE_CASE(constant)                                                                                 \
    case constant: apply_as(n, operands, dst, function, constant); break;

static void apply_in_loop(size_t n, const char *const *operands, char *dst, osm_function function,
                          osm_dtype dtype) {
    switch (dtype) {
        OSM_DTYPES(DTYPE_CASE)
    case OSM_NO_DTYPE: break;
    }
}

enum {
    STAGED = 512
};

static void apply_to_fp16(size_t n, const char *const *operands, char *dst, osm_function function) {
    const osm_signature *signature = &osm_signatures[function];
    const osm_dtype gives = osm_resolve(signature->gives, OSM_FP16);
    _Alignas(64) char widened[OSM_MAX_ARITY][4 * STAGED];
    for (size_t done = 0; done < n; done += STAGED) {
        const size_t count = n - done < STAGED ? n - done : STAGED;
        const char *at[OSM_MAX_ARITY] = {0};
        for (int i = 0; i < osm_arity(signature); i++) {
            const osm_dtype takes = osm_resolve(signature->takes[i], OSM_FP16);
            at[i] = operands[i] + done * (size_t)osm_width(takes);
            if (takes == OSM_FP16) {
                widen_fp16(count, at[i], widened[i]);
                at[i] = widened[i];
            }
        }
        char *out = dst + done * (size_t)osm_width(gives);
        apply_in_loop(count, at, gives == OSM_FP16 ? widened[0] : out, function, OSM_FP16);
        if (gives == OSM_FP16)
            narrow_to_fp16(count, widened[0], out);
    }
}

/* Looking for special values first costs less than allowing for them. */
static void rsqrt_fp32(size_t n, const char *src, char *dst) {
    enum {
        LEAST_NORMAL = 0x00800000,
        INFINITE = 0x7f800000
    };
    for (size_t count; n > 0; n -= count, src += 4 * count, dst += 4 * count) {
        count = n < STAGED ? n : STAGED;
        uint32_t farthest = 0;
        for (size_t i = 0; i < count; i++) {
            const uint32_t distance = (uint32_t)osm_load_bits(src + 4 * i, 4) - LEAST_NORMAL;
            farthest = distance > farthest ? distance : farthest;
        }
        if (farthest >= INFINITE - LEAST_NORMAL) {
            apply_in_loop(count, (const char *[OSM_MAX_ARITY]){src}, dst, OSM_FUNCTION_RSQRT, OSM_FP32);
            continue;
        }
        for (size_t i = 0; i < count; i++)
            osm_store_from_fp32(dst + 4 * i, osm_rsqrt_ordinary_fp32(osm_load_as_fp32(src + 4 * i, OSM_FP32)),
                                OSM_FP32);
    }
}

OSM_INLINE void moderate_gradients(size_t n, const char *grads, const char *roots, char *dst, bool is_sqrt,
                                   osm_dtype dtype) {
    const size_t width = (size_t)osm_width(dtype);
    OSM_INDEPENDENT
    for (size_t i = 0; i < n; i++) {
        const osm_lane g = osm_load_lane(grads + i * width, dtype, dtype),
                       root = osm_load_lane(roots + i * width, dtype, dtype);
        const osm_pair gradient =
            dtype == OSM_FP64 ? (osm_pair){osm_real_gradient(is_sqrt, g.re, root.re, false)}
            : is_sqrt         ? osm_complex_sqrt_gradient(osm_parts_of(g), osm_parts_of(root), false)
                              : osm_complex_rsqrt_gradient(osm_parts_of(g), osm_parts_of(root), false);
        osm_store_lane(dst + i * width, osm_with_parts(g, gradient), dtype);
    }
}

/* Likewise for the roots' gradients in fp64 and complex128, which vectorise only without the scaling. */
static void wide_root_gradients(size_t n, const char *grads, const char *roots, char *dst,
                                osm_function function, osm_dtype dtype) {
    const size_t width = (size_t)osm_width(dtype);
    const bool is_sqrt = function == OSM_FUNCTION_SQRT_GRADIENT;
    for (size_t done = 0; done < n * width; done += STAGED * sizeof(double)) {
        const size_t bytes = (size_t)osm_min((int64_t)(n * width - done), STAGED * sizeof(double));
        const char *g = grads + done, *r = roots + done;
        uint64_t extremes = 0;
        for (size_t at = 0; at < bytes; at += sizeof(double))
            extremes +=
                !((int)osm_is_moderate(osm_load_fp64(g + at)) & osm_is_moderate(osm_load_fp64(r + at)));
        if (extremes > 0)
            apply_in_loop(bytes / width, (const char *[OSM_MAX_ARITY]){g, r}, dst + done, function, dtype);
        else if (dtype == OSM_FP64 && is_sqrt)
            moderate_gradients(bytes / width, g, r, dst + done, true, OSM_FP64);
        else if (dtype == OSM_FP64)
            moderate_gradients(bytes / width, g, r, dst + done, false, OSM_FP64);
        else if (is_sqrt)
            moderate_gradients(bytes / width, g, r, dst + done, true, OSM_COMPLEX128);
        else
            moderate_gradients(bytes / width, g, r, dst + done, false, OSM_COMPLEX128);
    }
}

static void apply(size_t n, const char *const *operands, char *dst, osm_function function, osm_dtype dtype) {
    if (function == OSM_FUNCTION_RSQRT && dtype == OSM_FP32)
        rsqrt_fp32(n, operands[0], dst);
    else if ((function == OSM_FUNCTION_SQRT_GRADIENT || function == OSM_FUNCTION_RSQRT_GRADIENT) &&
             osm_dtype_in(dtype, OSM_SET_WIDE))
        wide_root_gradients(n, operands[0], operands[1], dst, function, dtype);
    else if (dtype == OSM_FP16 && (osm_signatures[function].traits & OSM_ON_BITS) == 0)
        apply_to_fp16(n, operands, dst, function);
    else
        apply_in_loop(n, operands, dst, function, dtype);
}

#endif
