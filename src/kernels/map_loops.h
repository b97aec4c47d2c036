/* The map engine's loops, for every ISA. The including file defines the two functions declared first, and
 * calls install_map.
 *
 * Roots come from the hardware instruction, which IEEE 754 requires to round correctly; reciprocal estimates
 * do not. An fp32 root rounded once more is still correct for every fp16 and bf16 input. */
#ifndef OSM_KERNELS_MAP_LOOPS_H
#define OSM_KERNELS_MAP_LOOPS_H

#include "kernels/complex_sqrt.h"
#include "kernels/element.h"
#include "kernels/kernels.h"

/* How many elements one step takes. Neither its input nor its result may exceed MAX_STEP_BYTES. */
OSM_INLINE size_t step_length(osm_dtype dtype);

/* dst may be src. */
OSM_INLINE void sqrt_step(const char *src, char *dst, osm_dtype dtype);

enum {
    MAX_STEP_BYTES = 128
};

OSM_INLINE osm_dtype root_dtype(osm_dtype dtype) {
    return osm_dtype_in(dtype, OSM_SET_INTEGRAL) ? OSM_FP32 : dtype;
}

OSM_INLINE void sqrt_all(size_t n, const char *src, char *dst, osm_dtype dtype) {
    const size_t step = step_length(dtype);
    const size_t src_width = (size_t)osm_width(dtype), dst_width = (size_t)osm_width(root_dtype(dtype));
    for (; n >= step; n -= step, src += step * src_width, dst += step * dst_width)
        sqrt_step(src, dst, dtype);
    if (n > 0) {
        char padded[MAX_STEP_BYTES] = {0};
        memcpy(padded, src, n * src_width);
        sqrt_step(padded, padded, dtype);
        memcpy(dst, padded, n * dst_width);
    }
}

static void sqrt_bool(size_t n, const void *src, void *dst) {
    sqrt_all(n, src, dst, OSM_BOOL);
}

static void sqrt_int8(size_t n, const void *src, void *dst) {
    sqrt_all(n, src, dst, OSM_INT8);
}

static void sqrt_int16(size_t n, const void *src, void *dst) {
    sqrt_all(n, src, dst, OSM_INT16);
}

static void sqrt_int32(size_t n, const void *src, void *dst) {
    sqrt_all(n, src, dst, OSM_INT32);
}

static void sqrt_int64(size_t n, const void *src, void *dst) {
    sqrt_all(n, src, dst, OSM_INT64);
}

static void sqrt_uint8(size_t n, const void *src, void *dst) {
    sqrt_all(n, src, dst, OSM_UINT8);
}

static void sqrt_uint16(size_t n, const void *src, void *dst) {
    sqrt_all(n, src, dst, OSM_UINT16);
}

static void sqrt_uint32(size_t n, const void *src, void *dst) {
    sqrt_all(n, src, dst, OSM_UINT32);
}

static void sqrt_uint64(size_t n, const void *src, void *dst) {
    sqrt_all(n, src, dst, OSM_UINT64);
}

static void sqrt_fp16(size_t n, const void *src, void *dst) {
    sqrt_all(n, src, dst, OSM_FP16);
}

static void sqrt_bf16(size_t n, const void *src, void *dst) {
    sqrt_all(n, src, dst, OSM_BF16);
}

static void sqrt_fp32(size_t n, const void *src, void *dst) {
    sqrt_all(n, src, dst, OSM_FP32);
}

static void sqrt_fp64(size_t n, const void *src, void *dst) {
    sqrt_all(n, src, dst, OSM_FP64);
}

static void sqrt_complex64(size_t n, const void *src, void *dst) {
    sqrt_all(n, src, dst, OSM_COMPLEX64);
}

static void install_map(osm_kernels *table) {
    osm_map_fn **roots = table->map[OSM_FUNCTION_SQRT];
    roots[OSM_BOOL] = sqrt_bool;
    roots[OSM_INT8] = sqrt_int8;
    roots[OSM_INT16] = sqrt_int16;
    roots[OSM_INT32] = sqrt_int32;
    roots[OSM_INT64] = sqrt_int64;
    roots[OSM_UINT8] = sqrt_uint8;
    roots[OSM_UINT16] = sqrt_uint16;
    roots[OSM_UINT32] = sqrt_uint32;
    roots[OSM_UINT64] = sqrt_uint64;
    roots[OSM_FP16] = sqrt_fp16;
    roots[OSM_BF16] = sqrt_bf16;
    roots[OSM_FP32] = sqrt_fp32;
    roots[OSM_FP64] = sqrt_fp64;
    roots[OSM_COMPLEX64] = sqrt_complex64;
}

#endif
