/* The product of a few rows with columns that are converted as they are read. A model's decoding is nearly
 * all this. OpenBLAS takes no fp16, and converting for it first is several times slower. */
#include "nn/nn.h"

#ifdef __x86_64__
#include <immintrin.h>

#define WITH_AVX2 __attribute__((target("avx2,fma,f16c")))

enum {
    LANES = 8,
    SUMS = 4,
    PREFETCH_BYTES = 2048
};

bool can_take_dots(tensor_ref columns) {
    return is_floating(columns) && columns->dtype != OSM_FP64 && columns->strides[columns->rank - 2] == 1 &&
           size_of(columns, -2) % (LANES * SUMS) == 0 && osm_context_isa(serial_context()) >= OSM_ISA_AVX2 &&
           __builtin_cpu_supports("fma");
}

WITH_AVX2 static inline __m256 load(osm_dtype dtype, const char *at) {
    if (dtype == OSM_FP32)
        return _mm256_loadu_ps((const float *)at);
    const __m128i halves = _mm_loadu_si128((const __m128i *)at);
    return dtype == OSM_FP16 ? _mm256_cvtph_ps(halves)
                             : _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_cvtepu16_epi32(halves), 16));
}

WITH_AVX2 static inline float dot(const float *row, const char *column, osm_dtype dtype, int64_t depth) {
    const int64_t width = dtype == OSM_FP32 ? 4 : 2;
    __m256 sums[SUMS] = {{0}};
    for (int64_t k = 0; k < depth; k += LANES * SUMS) {
        __builtin_prefetch(column + k * width + PREFETCH_BYTES);
        for (int i = 0; i < SUMS; i++)
            sums[i] = _mm256_fmadd_ps(_mm256_loadu_ps(row + k + i * LANES),
                                      load(dtype, column + (k + i * LANES) * width), sums[i]);
    }
    const __m256 all = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    const __m128 half = _mm256_castps256_ps128(all) + _mm256_extractf128_ps(all, 1);
    return (half[0] + half[2]) + (half[1] + half[3]);
}

WITH_AVX2 void take_dots(tensor_ref rows, tensor_ref columns, float *tile) {
    const int64_t depth = rows->shape[1], count = columns->shape[1];
    const int64_t distance = columns->strides[1] * (int64_t)osm_dtype_size(columns->dtype);
    for (int64_t n = 0; n < count; n++)
        for (int64_t m = 0; m < rows->shape[0]; m++) {
            const float *row = (const float *)rows->data + m * depth;
            const char *column = (const char *)columns->data + n * distance;
            /* A constant dtype gives each its own loop. */
            tile[m * count + n] = columns->dtype == OSM_FP16   ? dot(row, column, OSM_FP16, depth)
                                  : columns->dtype == OSM_BF16 ? dot(row, column, OSM_BF16, depth)
                                                               : dot(row, column, OSM_FP32, depth);
        }
}
#else
bool can_take_dots(tensor_ref columns) {
    (void)columns;
    return false;
}

void take_dots(tensor_ref rows, tensor_ref columns, float *tile) {
    (void)rows, (void)columns, (void)tile;
    __builtin_unreachable();
}
#endif
