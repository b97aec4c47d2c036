/* One element as a scalar body sees it, and the steps that several bodies take. */
#ifndef OSM_KERNELS_LANE_H
#define OSM_KERNELS_LANE_H

#include "kernels/bodies/casts.h"
#include "kernels/bodies/wide.h"

/* A body may compute all the members: the result's dtype says which are stored, and since dtypes are
 * constants in a kernel, the others fold away. */
typedef struct osm_lane {
    osm_dtype dtype;
    uint64_t i64;  /* for integers, which wrap, and for bool */
    float f32;     /* for fp16, bf16 and fp32 */
    double re, im; /* for fp64 and both complex dtypes. An operand's `re` has its `f32` too */
} osm_lane;

/* Through memcpy gcc would load these as integers, and then miss the instructions for minimum and maximum. */
#ifdef __CUDACC__
#define OSM_FP32_AT(src) osm_load_as_fp32(src, OSM_FP32)
#define OSM_FP64_AT(src) osm_load_fp64(src)
#else
typedef float __attribute__((may_alias, aligned(1))) osm_any_fp32;
typedef double __attribute__((may_alias, aligned(1))) osm_any_fp64;
#define OSM_FP32_AT(src) (*(const osm_any_fp32 *)(src))
#define OSM_FP64_AT(src) (*(const osm_any_fp64 *)(src))
#endif

/* An element of `dtype` that lies in memory as one of `held`. */
OSM_INLINE osm_lane osm_load_lane(const char *src, osm_dtype dtype, osm_dtype held) {
    osm_lane x = {dtype, 0, 0, 0, 0};
    switch (held) {
    case OSM_FP16: x.re = x.f32 = osm_load_as_fp32(src, OSM_FP16); break;
    case OSM_BF16: x.re = x.f32 = osm_load_as_fp32(src, OSM_BF16); break;
    case OSM_FP32: x.re = x.f32 = OSM_FP32_AT(src); break;
    case OSM_FP64: x.re = OSM_FP64_AT(src); break;
    case OSM_COMPLEX64:
        x.re = osm_load_as_fp32(src, OSM_FP32), x.im = osm_load_as_fp32(src + 4, OSM_FP32);
        break;
    case OSM_COMPLEX128: x.re = osm_load_fp64(src), x.im = osm_load_fp64(src + 8); break;
    default: x.i64 = osm_load_integer(src, held); break;
    }
    return x;
}

OSM_INLINE void osm_store_lane(char *dst, osm_lane x, osm_dtype held) {
    switch (held) {
    case OSM_BOOL: osm_store_bits(dst, (uint8_t)x.i64 != 0, 1); break;
    case OSM_FP16: osm_store_from_fp32(dst, x.f32, OSM_FP16); break;
    case OSM_BF16: osm_store_from_fp32(dst, x.f32, OSM_BF16); break;
    case OSM_FP32: osm_store_from_fp32(dst, x.f32, OSM_FP32); break;
    case OSM_COMPLEX64:
        osm_store_from_fp32(dst, (float)x.re, OSM_FP32);
        osm_store_from_fp32(dst + 4, (float)x.im, OSM_FP32);
        break;
    case OSM_COMPLEX128: osm_store_fp64(dst, x.re), osm_store_fp64(dst + 8, x.im); break;
    case OSM_FP64: osm_store_fp64(dst, x.re); break;
    default: osm_store_bits(dst, x.i64, (size_t)osm_width(held)); break;
    }
}

OSM_INLINE bool osm_is_integer_lane(osm_lane x) {
    return osm_dtype_in(x.dtype, OSM_SET_INTEGRAL);
}

/* A real operand, rounded. */
OSM_INLINE double osm_as_double(osm_lane x) {
    return !osm_is_integer_lane(x) ? x.re : x.dtype == OSM_UINT64 ? (double)x.i64 : (double)(int64_t)x.i64;
}

OSM_INLINE bool osm_is_f32_lane(osm_lane x) {
    return osm_dtype_in(x.dtype, OSM_SET_HALF | 1 << OSM_FP32);
}

OSM_INLINE bool osm_is_complex(osm_lane x) {
    return osm_dtype_in(x.dtype, OSM_SET_COMPLEX);
}

OSM_INLINE osm_lane osm_truth(bool holds) {
    return (osm_lane){OSM_BOOL, holds, 0, 0, 0};
}

OSM_INLINE osm_lane osm_zero_like(osm_lane x) {
    return (osm_lane){x.dtype, 0, 0, 0, 0};
}

OSM_INLINE osm_lane osm_with_parts(osm_lane x, osm_pair parts) {
    return (osm_lane){x.dtype, 0, (float)parts.re, parts.re, parts.im};
}

OSM_INLINE osm_pair osm_parts_of(osm_lane x) {
    return (osm_pair){x.re, x.im};
}

/* An integer, as its dtype would hold it. This also shows a compiler that narrow vector lanes will do. */
OSM_INLINE uint64_t osm_wrapped(uint64_t i64, osm_dtype dtype) {
    switch (dtype) {
    case OSM_INT8: return (uint64_t)(int8_t)i64;
    case OSM_INT16: return (uint64_t)(int16_t)i64;
    case OSM_INT32: return (uint64_t)(int32_t)i64;
    case OSM_BOOL:
    case OSM_UINT8: return (uint8_t)i64;
    case OSM_UINT16: return (uint16_t)i64;
    case OSM_UINT32: return (uint32_t)i64;
    default: return i64;
    }
}

OSM_INLINE osm_lane osm_either(bool takes_a, osm_lane a, osm_lane b) {
    return (osm_lane){a.dtype, osm_wrapped(takes_a ? a.i64 : b.i64, a.dtype), takes_a ? a.f32 : b.f32,
                      takes_a ? a.re : b.re, takes_a ? a.im : b.im};
}

OSM_INLINE bool osm_is_equal(osm_lane a, osm_lane b) {
    return osm_is_integer_lane(a) ? a.i64 == b.i64
           : osm_is_f32_lane(a)   ? a.f32 == b.f32
                                  : (a.re == b.re) & (a.im == b.im);
}

OSM_INLINE bool osm_is_less(osm_lane a, osm_lane b) {
    return osm_dtype_in(a.dtype, OSM_SET_SIGNED) ? (int64_t)a.i64 < (int64_t)b.i64
           : osm_is_integer_lane(a)              ? a.i64 < b.i64
           : osm_is_f32_lane(a)                  ? a.f32 < b.f32
                                                 : a.re < b.re;
}

OSM_INLINE bool osm_is_at_most(osm_lane a, osm_lane b) {
    return osm_is_integer_lane(a) ? !osm_is_less(b, a) : osm_is_f32_lane(a) ? a.f32 <= b.f32 : a.re <= b.re;
}

OSM_INLINE bool osm_is_nan(osm_lane x) {
    return !osm_is_equal(x, x);
}

OSM_INLINE osm_lane osm_negated(osm_lane x) {
    return (osm_lane){x.dtype, 0 - x.i64, -x.f32, -x.re, -x.im};
}

OSM_INLINE osm_lane osm_conjugate(osm_lane x) {
    x.im = -x.im;
    return x;
}

/* IEEE 754's minimum. The two choices differ only for zeros and NaN, where the union of their bits is -0 or a
 * NaN. */
OSM_INLINE osm_lane osm_lesser(osm_lane a, osm_lane b) {
    const osm_lane one = osm_either(osm_is_less(a, b), a, b), other = osm_either(osm_is_less(b, a), b, a);
    return (osm_lane){a.dtype, one.i64, osm_fp32_from_bits(osm_fp32_bits(one.f32) | osm_fp32_bits(other.f32)),
                      osm_fp64_from_bits(osm_fp64_bits(one.re) | osm_fp64_bits(other.re)), 0};
}

/* Its maximum. The bits that two zeros share are those of +0, and all ones are a NaN. */
OSM_INLINE osm_lane osm_greater(osm_lane a, osm_lane b) {
    const osm_lane one = osm_either(osm_is_less(b, a), a, b), other = osm_either(osm_is_less(a, b), b, a);
    const uint32_t f32 =
        (osm_fp32_bits(one.f32) & osm_fp32_bits(other.f32)) | (isnan(a.f32) || isnan(b.f32) ? UINT32_MAX : 0);
    const uint64_t re =
        (osm_fp64_bits(one.re) & osm_fp64_bits(other.re)) | (isnan(a.re) || isnan(b.re) ? UINT64_MAX : 0);
    return (osm_lane){a.dtype, a.dtype == OSM_BOOL ? a.i64 | b.i64 : one.i64, osm_fp32_from_bits(f32),
                      osm_fp64_from_bits(re), 0};
}

OSM_INLINE osm_lane osm_product(osm_lane a, osm_lane b) {
    if (osm_is_complex(a))
        return osm_with_parts(a, (osm_pair){osm_unfused_difference(a.re * b.re, a.im * b.im),
                                            osm_unfused_difference(a.re * b.im, -a.im * b.re)});
    return (osm_lane){a.dtype, a.i64 * b.i64, a.f32 * b.f32, a.re * b.re, 0};
}

/* Complex ones by Smith's method, which squares nothing. */
OSM_INLINE osm_lane osm_quotient(osm_lane a, osm_lane b) {
    if (!osm_is_complex(a))
        return (osm_lane){a.dtype, 0, a.f32 / b.f32, a.re / b.re, 0};
    const bool is_flat = fabs(b.re) >= fabs(b.im), is_zero = (b.re == 0) & (b.im == 0);
    const double larger = is_flat ? b.re : b.im, smaller = is_flat ? b.im : b.re;
    const double ratio = smaller / larger, size = is_zero ? 0 : larger + smaller * ratio;
    const double re = is_flat ? a.re + a.im * ratio : a.re * ratio + a.im,
                 im = is_flat ? a.im - a.re * ratio : a.im * ratio - a.re;
    return osm_with_parts(a, (osm_pair){(is_zero ? a.re : re) / size, (is_zero ? a.im : im) / size});
}

/* Within 1 ULP, and infinite if either part is. */
OSM_INLINE double osm_modulus(osm_lane z) {
    const double x = fabs(z.re), y = fabs(z.im), scale = osm_scale_for_squares(x, y);
    const double size = z.dtype == OSM_COMPLEX64 ? sqrt(x * x + y * y)
                        : x + y == 0             ? 0
                                                 : osm_wide_modulus(x * scale, y * scale).high / scale;
    return ((x == (double)INFINITY) | (y == (double)INFINITY)) ? (double)INFINITY : size;
}

#endif
