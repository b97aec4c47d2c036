#include "kernels/complex_rsqrt.h"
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

static void rsqrt_complex64(size_t n, const void *src, void *dst, bool streams) {
    (void)streams;
    for (size_t i = 0; i < n; i++)
        osm_rsqrt_one_complex64((const char *)src + 8 * i, (char *)dst + 8 * i);
}

static void rsqrt_complex128(size_t n, const void *src, void *dst, bool streams) {
    (void)streams;
    for (size_t i = 0; i < n; i++)
        osm_rsqrt_one_complex128((const char *)src + 16 * i, (char *)dst + 16 * i);
}

void osm_install_map_scalar(osm_kernels *table) {
    install_map(table);
    table->map[OSM_FUNCTION_SQRT][OSM_COMPLEX128] = sqrt_complex128;
    table->map[OSM_FUNCTION_RSQRT][OSM_COMPLEX64] = rsqrt_complex64;
    table->map[OSM_FUNCTION_RSQRT][OSM_COMPLEX128] = rsqrt_complex128;
}
