/* sqrt with a vector ISA's own steps, which convert in registers and can stream. The including file defines
 * the three functions declared first, and calls install_sqrt.
 *
 * Roots come from the hardware instruction, which IEEE 754 requires to round correctly; reciprocal estimates
 * do not. An fp32 root rounded once more is still correct for every fp16 and bf16 input. */
#ifndef OSM_KERNELS_SQRT_LOOPS_H
#define OSM_KERNELS_SQRT_LOOPS_H

#include "kernels/bodies/complex_sqrt.h"
#include "kernels/bodies/element.h"
#include "kernels/kernels.h"

/* How many elements one step takes. Neither its input nor its result may exceed MAX_STEP_BYTES. */
OSM_INLINE size_t step_length(osm_dtype dtype);

/* dst may be src. */
OSM_INLINE void sqrt_step(const char *src, char *dst, osm_dtype dtype);

/* Stores the results of one step past the caches, if the ISA can. dst is aligned to `bytes`. */
OSM_INLINE void stream_step(const char *results, char *dst, size_t bytes);

enum {
    MAX_STEP_BYTES = 128
};

OSM_INLINE osm_dtype root_dtype(osm_dtype dtype) {
    return osm_resolve(OSM_FLOATING, dtype);
}

/* For fewer elements than a step takes. */
OSM_INLINE void sqrt_few(size_t n, const char *src, char *dst, osm_dtype dtype) {
    if (n == 0)
        return;
    char padded[MAX_STEP_BYTES] = {0};
    memcpy(padded, src, n * (size_t)osm_width(dtype));
    sqrt_step(padded, padded, dtype);
    memcpy(dst, padded, n * (size_t)osm_width(root_dtype(dtype)));
}

OSM_INLINE void sqrt_all(size_t n, const char *src, char *dst, bool streams, osm_dtype dtype) {
    const size_t step = step_length(dtype);
    const size_t src_width = (size_t)osm_width(dtype), dst_width = (size_t)osm_width(root_dtype(dtype));
    size_t done = 0;
    if (streams && n >= step && (uintptr_t)dst % dst_width == 0) {
        done = -(uintptr_t)dst % (step * dst_width) / dst_width;
        sqrt_few(done, src, dst, dtype);
        for (; done + step <= n; done += step) {
            char results[MAX_STEP_BYTES];
            sqrt_step(src + done * src_width, results, dtype);
            stream_step(results, dst + done * dst_width, step * dst_width);
        }
    }
    for (; done + step <= n; done += step)
        sqrt_step(src + done * src_width, dst + done * dst_width, dtype);
    sqrt_few(n - done, src + done * src_width, dst + done * dst_width, dtype);
}

static void sqrt_bool(size_t n, const void *src, void *dst, bool streams) {
    sqrt_all(n, src, dst, streams, OSM_BOOL);
}

static void sqrt_int8(size_t n, const void *src, void *dst, bool streams) {
    sqrt_all(n, src, dst, streams, OSM_INT8);
}

static void sqrt_int16(size_t n, const void *src, void *dst, bool streams) {
    sqrt_all(n, src, dst, streams, OSM_INT16);
}

static void sqrt_int32(size_t n, const void *src, void *dst, bool streams) {
    sqrt_all(n, src, dst, streams, OSM_INT32);
}

static void sqrt_int64(size_t n, const void *src, void *dst, bool streams) {
    sqrt_all(n, src, dst, streams, OSM_INT64);
}

static void sqrt_uint8(size_t n, const void *src, void *dst, bool streams) {
    sqrt_all(n, src, dst, streams, OSM_UINT8);
}

static void sqrt_uint16(size_t n, const void *src, void *dst, bool streams) {
    sqrt_all(n, src, dst, streams, OSM_UINT16);
}

static void sqrt_uint32(size_t n, const void *src, void *dst, bool streams) {
    sqrt_all(n, src, dst, streams, OSM_UINT32);
}

static void sqrt_uint64(size_t n, const void *src, void *dst, bool streams) {
    sqrt_all(n, src, dst, streams, OSM_UINT64);
}

static void sqrt_fp16(size_t n, const void *src, void *dst, bool streams) {
    sqrt_all(n, src, dst, streams, OSM_FP16);
}

static void sqrt_bf16(size_t n, const void *src, void *dst, bool streams) {
    sqrt_all(n, src, dst, streams, OSM_BF16);
}

static void sqrt_fp32(size_t n, const void *src, void *dst, bool streams) {
    sqrt_all(n, src, dst, streams, OSM_FP32);
}

static void sqrt_fp64(size_t n, const void *src, void *dst, bool streams) {
    sqrt_all(n, src, dst, streams, OSM_FP64);
}

static void sqrt_complex64(size_t n, const void *src, void *dst, bool streams) {
    sqrt_all(n, src, dst, streams, OSM_COMPLEX64);
}

static void install_sqrt(osm_kernels *table) {
    osm_sqrt_fn **roots = table->sqrt;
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
