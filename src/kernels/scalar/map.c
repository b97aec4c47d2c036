#include "kernels/map_loops.h"

OSM_INLINE size_t step_length(osm_dtype dtype) {
    (void)dtype;
    return 1;
}

OSM_INLINE void stream_step(const char *results, char *dst, size_t bytes) {
    memcpy(dst, results, bytes);
}

OSM_INLINE void sqrt_step(const char *src, char *dst, osm_dtype dtype) {
    if (dtype == OSM_COMPLEX64) {
        osm_sqrt_one_complex64(src, dst);
    } else if (dtype == OSM_FP64) {
        const double root = sqrt(osm_load_fp64(src));
        memcpy(dst, &root, sizeof root);
    } else {
        osm_store_from_fp32(dst, sqrtf(osm_load_as_fp32(src, dtype)), root_dtype(dtype));
    }
}

static void sqrt_complex128(size_t n, const void *src, void *dst, bool streams) {
    (void)streams;
    for (size_t i = 0; i < n; i++)
        osm_sqrt_one_complex128((const char *)src + 16 * i, (char *)dst + 16 * i);
}

OSM_INLINE void to_fp64(size_t n, const char *src, char *dst, osm_dtype dtype) {
    for (size_t i = 0; i < n; i++) {
        const double value = osm_load_as_fp32(src + i * (size_t)osm_width(dtype), dtype);
        memcpy(dst + 8 * i, &value, sizeof value);
    }
}

/* Truncates, and sets the last bit if that lost anything. Rounding this to a narrower format gives what
 * rounding the original would; going through the nearest fp32 does not. */
OSM_INLINE float round_to_odd(double value) {
    const float nearest = (float)value;
    if ((double)nearest == value || isnan(value))
        return nearest;
    return osm_fp32_from_bits((osm_fp32_bits(nearest) - ((double)fabsf(nearest) > fabs(value))) | 1);
}

OSM_INLINE void from_fp64(size_t n, const char *src, char *dst, osm_dtype dtype) {
    for (size_t i = 0; i < n; i++) {
        const double value = osm_load_fp64(src + 8 * i);
        osm_store_from_fp32(dst + i * (size_t)osm_width(dtype),
                            dtype == OSM_FP32 ? (float)value : round_to_odd(value), dtype);
    }
}

static void fp16_to_fp64(size_t n, const void *src, void *dst, bool streams) {
    (void)streams;
    to_fp64(n, src, dst, OSM_FP16);
}

static void bf16_to_fp64(size_t n, const void *src, void *dst, bool streams) {
    (void)streams;
    to_fp64(n, src, dst, OSM_BF16);
}

static void fp32_to_fp64(size_t n, const void *src, void *dst, bool streams) {
    (void)streams;
    to_fp64(n, src, dst, OSM_FP32);
}

static void fp16_from_fp64(size_t n, const void *src, void *dst, bool streams) {
    (void)streams;
    from_fp64(n, src, dst, OSM_FP16);
}

static void bf16_from_fp64(size_t n, const void *src, void *dst, bool streams) {
    (void)streams;
    from_fp64(n, src, dst, OSM_BF16);
}

static void fp32_from_fp64(size_t n, const void *src, void *dst, bool streams) {
    (void)streams;
    from_fp64(n, src, dst, OSM_FP32);
}

static void keep_fp64(size_t n, const void *src, void *dst, bool streams) {
    (void)streams;
    memmove(dst, src, 8 * n);
}

void osm_install_map_scalar(osm_kernels *table) {
    install_map(table);
    table->map[OSM_FUNCTION_SQRT][OSM_COMPLEX128] = sqrt_complex128;
    table->map[OSM_FUNCTION_TO_FP64][OSM_FP16] = fp16_to_fp64;
    table->map[OSM_FUNCTION_TO_FP64][OSM_BF16] = bf16_to_fp64;
    table->map[OSM_FUNCTION_TO_FP64][OSM_FP32] = fp32_to_fp64;
    table->map[OSM_FUNCTION_TO_FP64][OSM_FP64] = keep_fp64;
    table->map[OSM_FUNCTION_FROM_FP64][OSM_FP16] = fp16_from_fp64;
    table->map[OSM_FUNCTION_FROM_FP64][OSM_BF16] = bf16_from_fp64;
    table->map[OSM_FUNCTION_FROM_FP64][OSM_FP32] = fp32_from_fp64;
    table->map[OSM_FUNCTION_FROM_FP64][OSM_FP64] = keep_fp64;
}
