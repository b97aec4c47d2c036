#include "kernels/loops/sqrt.h"
#include "kernels/avx2/complex.h"

OSM_INLINE size_t step_length(osm_dtype dtype) {
    return dtype == OSM_FP64 || dtype == OSM_COMPLEX64 ? 4 : 8;
}

/* A NaN root of a bf16 has no low bits set, so rounding cannot carry it into another value. */
OSM_INLINE __m128i roots_to_bf16(__m256 roots) {
    const __m256i bits = _mm256_castps_si256(roots);
    const __m256i odd = _mm256_and_si256(_mm256_srli_epi32(bits, 16), _mm256_set1_epi32(1));
    const __m256i rounded =
        _mm256_srli_epi32(_mm256_add_epi32(bits, _mm256_add_epi32(odd, _mm256_set1_epi32(0x7fff))), 16);
    return _mm_packus_epi32(_mm256_castsi256_si128(rounded), _mm256_extracti128_si256(rounded, 1));
}

OSM_INLINE void stream_step(const char *results, char *dst, size_t bytes) {
    if (bytes == 16)
        _mm_stream_si128((void *)dst, load128(results));
    else
        _mm256_stream_si256((void *)dst, load256(results));
}

OSM_INLINE void sqrt_step(const char *src, char *dst, osm_dtype dtype) {
    switch (dtype) {
    case OSM_COMPLEX64: sqrt_complex64x4(src, dst); break;
    case OSM_FP64:
        store256(dst, _mm256_castpd_si256(_mm256_sqrt_pd(_mm256_castsi256_pd(load256(src)))));
        break;
    case OSM_FP16:
        store128(dst, _mm256_cvtps_ph(_mm256_sqrt_ps(load_as_fp32x8(src, dtype)), _MM_FROUND_TO_NEAREST_INT));
        break;
    case OSM_BF16: store128(dst, roots_to_bf16(_mm256_sqrt_ps(load_as_fp32x8(src, dtype)))); break;
    default: store256(dst, _mm256_castps_si256(_mm256_sqrt_ps(load_as_fp32x8(src, dtype)))); break;
    }
}

void osm_install_sqrt_avx2(osm_kernels *table) {
    install_sqrt(table);
}
