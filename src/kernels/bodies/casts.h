/* The rules of conversion, for one element. They have no branches on values, so loops over them
 * vectorise. */
#ifndef OSM_KERNELS_CASTS_H
#define OSM_KERNELS_CASTS_H

#include "kernels/bodies/element.h"

/* An integer or bool, extended to 64 bits by its sign or by zeros. */
OSM_INLINE uint64_t osm_load_integer(const void *src, osm_dtype dtype) {
    const uint64_t bits = osm_load_bits(src, (size_t)osm_width(dtype));
    switch (dtype) {
    case OSM_BOOL: return bits != 0;
    case OSM_INT8: return (uint64_t)(int8_t)bits;
    case OSM_INT16: return (uint64_t)(int16_t)bits;
    case OSM_INT32: return (uint64_t)(int32_t)bits;
    default: return bits;
    }
}

OSM_INLINE double osm_load_as_fp64(const void *src, osm_dtype dtype) {
    if (osm_dtype_in(dtype, OSM_SET_FLOAT))
        return dtype == OSM_FP64 ? osm_load_fp64(src) : osm_load_as_fp32(src, dtype);
    const uint64_t integer = osm_load_integer(src, dtype);
    return dtype == OSM_UINT64  ? (double)integer
           : dtype == OSM_INT32 ? (int32_t)integer
                                : (double)(int64_t)integer;
}

/* From the fp32 nearest to a value, whose magnitude is within or beyond its own, to that value truncated,
 * with the last bit set if that lost anything. Rounding this to a narrower format gives what rounding the
 * value would; rounding the nearest does not. */
OSM_INLINE float osm_odd_fp32(float nearest, uint32_t is_within, uint32_t is_beyond) {
    return osm_fp32_from_bits((osm_fp32_bits(nearest) - is_within) | is_within | is_beyond);
}

/* The same, for nearest + rest. */
OSM_INLINE float osm_made_odd(float nearest, float rest) {
    const float beyond = osm_fp32_from_bits(osm_fp32_bits(rest) ^ (osm_fp32_bits(nearest) & 0x80000000));
    return osm_odd_fp32(nearest, beyond<0, beyond> 0);
}

/* The same, for value + rest, where rest is too small to change the double. */
OSM_INLINE float osm_round_to_odd(double value, double rest) {
    const float nearest = (float)value;
    const double beyond = (fabs(value) - fabs((double)nearest)) + (value < 0 ? -rest : rest);
    return osm_odd_fp32(nearest, beyond<0, beyond> 0);
}

OSM_INLINE float osm_load_as_odd_fp32(const void *src, osm_dtype dtype) {
    double value = osm_load_as_fp64(src, dtype);
    if (dtype == OSM_INT64 || dtype == OSM_UINT64) { /* one bit stands for those that fp64 could lose */
        const uint64_t bits = osm_load_bits(src, 8),
                       sticky = (bits | ((bits & 0x7ff) + 0x7ff)) & ~(uint64_t)0x7ff;
        value = fabs(value) < 0x1p53 ? value : osm_load_as_fp64(&sticky, dtype);
    }
    return osm_round_to_odd(value, 0);
}

/* Truncates and saturates, and takes NaN to 0. Only values in range reach the conversion. */
OSM_INLINE uint64_t osm_saturate(const void *src, osm_dtype from, osm_dtype to) {
    const int bits = 8 * osm_width(to) - osm_dtype_in(to, OSM_SET_SIGNED);
    const uint64_t greatest = UINT64_MAX >> (64 - bits);
    const double beyond = 2 * (double)((uint64_t)1 << (bits - 1)),
                 least = osm_dtype_in(to, OSM_SET_SIGNED) ? -beyond : 0;
    if (from != OSM_FP64 && bits < 32) {
        const float value = osm_load_as_fp32(src, from), raised = value < (float)least ? (float)least : value;
        const int32_t inside = (int32_t)(raised < (float)beyond ? raised : 0);
        return (uint64_t)(value >= (float)beyond ? (int32_t)greatest : inside);
    }
    const double value = osm_load_as_fp64(src, from), raised = value < least ? least : value,
                 inside = raised < beyond ? raised : 0;
    return value >= beyond ? greatest : to == OSM_UINT64 ? (uint64_t)inside : (uint64_t)(int64_t)inside;
}

OSM_INLINE void osm_cast_element(const void *src, osm_dtype from, void *dst, osm_dtype to) {
    const bool from_float = osm_dtype_in(from, OSM_SET_FLOAT);
    if (to == OSM_FP64) {
        osm_store_fp64(dst, osm_load_as_fp64(src, from));
    } else if (osm_dtype_in(to, OSM_SET_FLOAT)) {
        const bool is_rounded_twice = to != OSM_FP32 && from != OSM_FP32 && osm_width(from) >= 4;
        osm_store_from_fp32(dst,
                            is_rounded_twice   ? osm_load_as_odd_fp32(src, from)
                            : from == OSM_FP64 ? (float)osm_load_fp64(src)
                                               : osm_load_as_fp32(src, from),
                            to);
    } else if (to == OSM_BOOL) {
        osm_store_bits(
            dst,
            osm_load_bits(src, (size_t)osm_width(from)) << (from_float ? 65 - 8 * osm_width(from) : 0) != 0,
            1);
    } else {
        osm_store_bits(dst, from_float ? osm_saturate(src, from, to) : osm_load_integer(src, from),
                       (size_t)osm_width(to));
    }
}

/* Between any two dtypes, in separate memory. A real becomes a complex with no imaginary part, and a complex
 * gives its real part, or to a bool whether either part is non-zero. */
OSM_INLINE void osm_cast_any(const char *src, osm_dtype from, char *dst, osm_dtype to) {
    const double imaginary = from == OSM_COMPLEX64    ? osm_load_as_fp32(src + 4, OSM_FP32)
                             : from == OSM_COMPLEX128 ? osm_load_fp64(src + 8)
                                                      : 0;
    osm_cast_element(src, osm_part_dtype(from), dst, osm_part_dtype(to));
    if (to == OSM_COMPLEX64)
        osm_store_from_fp32(dst + 4, (float)imaginary, OSM_FP32);
    else if (to == OSM_COMPLEX128)
        osm_store_fp64(dst + 8, imaginary);
    else if (to == OSM_BOOL && imaginary != 0)
        osm_store_bits(dst, 1, 1);
}

#endif
