/* Unaligned access, and widening to fp32 lanes. */
#ifndef OSM_KERNELS_AVX2_VECTOR_H
#define OSM_KERNELS_AVX2_VECTOR_H

#include <immintrin.h>

#include "kernels/bodies/element.h"

OSM_INLINE __m128i load64(const void *src) {
    return _mm_cvtsi64_si128((int64_t)osm_load_bits(src, 8));
}

OSM_INLINE __m128i load128(const void *src) {
    return _mm_loadu_si128(src);
}

OSM_INLINE __m256i load256(const void *src) {
    return _mm256_loadu_si256(src);
}

OSM_INLINE void store64(void *dst, __m128i value) {
    memcpy(dst, &value, 8);
}

OSM_INLINE void store128(void *dst, __m128i value) {
    _mm_storeu_si128(dst, value);
}

OSM_INLINE void store256(void *dst, __m256i value) {
    _mm256_storeu_si256(dst, value);
}

/* AVX2 converts only signed lanes. Both halves convert exactly, so their sum is the one rounding. */
OSM_INLINE __m256 uint32_to_fp32(__m256i value) {
    const __m256 high = _mm256_cvtepi32_ps(_mm256_srli_epi32(value, 16));
    const __m256 low = _mm256_cvtepi32_ps(_mm256_and_si256(value, _mm256_set1_epi32(0xffff)));
    return _mm256_fmadd_ps(high, _mm256_set1_ps(0x1p16F), low);
}

/* Eight elements, as osm_load_as_fp32 gives them. */
OSM_INLINE __m256 load_as_fp32x8(const char *src, osm_dtype dtype) {
    switch (dtype) {
    case OSM_BOOL:
        return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_min_epu8(load64(src), _mm_set1_epi8(1))));
    case OSM_INT8: return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(load64(src)));
    case OSM_UINT8: return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(load64(src)));
    case OSM_INT16: return _mm256_cvtepi32_ps(_mm256_cvtepi16_epi32(load128(src)));
    case OSM_UINT16: return _mm256_cvtepi32_ps(_mm256_cvtepu16_epi32(load128(src)));
    case OSM_INT32: return _mm256_cvtepi32_ps(load256(src));
    case OSM_UINT32: return uint32_to_fp32(load256(src));
    case OSM_FP16: return _mm256_cvtph_ps(load128(src));
    case OSM_BF16: return _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_cvtepu16_epi32(load128(src)), 16));
    case OSM_FP32: return _mm256_castsi256_ps(load256(src));
    default:
        return _mm256_setr_ps(osm_load_as_fp32(src, dtype), osm_load_as_fp32(src + 8, dtype),
                              osm_load_as_fp32(src + 16, dtype), osm_load_as_fp32(src + 24, dtype),
                              osm_load_as_fp32(src + 32, dtype), osm_load_as_fp32(src + 40, dtype),
                              osm_load_as_fp32(src + 48, dtype), osm_load_as_fp32(src + 56, dtype));
    }
}

#endif
