/* Unaligned access, and widening to fp32 lanes. AVX-512 here means F, BW, DQ and VL. */
#ifndef OSM_KERNELS_AVX512_VECTOR_H
#define OSM_KERNELS_AVX512_VECTOR_H

#include "kernels/avx2/vector.h"

OSM_INLINE __m512i load512(const void *src) {
    return _mm512_loadu_si512(src);
}

OSM_INLINE void store512(void *dst, __m512i value) {
    _mm512_storeu_si512(dst, value);
}

OSM_INLINE __m512 join_fp32(__m256 low, __m256 high) {
    return _mm512_insertf32x8(_mm512_castps256_ps512(low), high, 1);
}

/* Sixteen elements, as osm_load_as_fp32 gives them. */
OSM_INLINE __m512 load_as_fp32x16(const char *src, osm_dtype dtype) {
    switch (dtype) {
    case OSM_BOOL:
        return _mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(_mm_min_epu8(load128(src), _mm_set1_epi8(1))));
    case OSM_INT8: return _mm512_cvtepi32_ps(_mm512_cvtepi8_epi32(load128(src)));
    case OSM_UINT8: return _mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(load128(src)));
    case OSM_INT16: return _mm512_cvtepi32_ps(_mm512_cvtepi16_epi32(load256(src)));
    case OSM_UINT16: return _mm512_cvtepi32_ps(_mm512_cvtepu16_epi32(load256(src)));
    case OSM_INT32: return _mm512_cvtepi32_ps(load512(src));
    case OSM_UINT32: return _mm512_cvtepu32_ps(load512(src));
    case OSM_INT64: return join_fp32(_mm512_cvtepi64_ps(load512(src)), _mm512_cvtepi64_ps(load512(src + 64)));
    case OSM_UINT64:
        return join_fp32(_mm512_cvtepu64_ps(load512(src)), _mm512_cvtepu64_ps(load512(src + 64)));
    case OSM_FP16: return _mm512_cvtph_ps(load256(src));
    case OSM_BF16: return _mm512_castsi512_ps(_mm512_slli_epi32(_mm512_cvtepu16_epi32(load256(src)), 16));
    default: return _mm512_castsi512_ps(load512(src));
    }
}

#endif
