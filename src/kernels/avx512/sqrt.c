#include "kernels/loops/sqrt.h"
#include "kernels/avx2/complex.h"
#include "kernels/avx512/vector.h"

OSM_INLINE size_t step_length(osm_dtype dtype) {
    return dtype == OSM_COMPLEX64 ? 4 : dtype == OSM_FP64 ? 8 : 16;
}

/* A NaN root of a bf16 has no low bits set, so rounding cannot carry it into another value. */
OSM_INLINE __m256i roots_to_bf16(__m512 roots) {
    const __m512i bits = _mm512_castps_si512(roots);
    const __m512i odd = _mm512_and_si512(_mm512_srli_epi32(bits, 16), _mm512_set1_epi32(1));
    return _mm512_cvtepi32_epi16(
        _mm512_srli_epi32(_mm512_add_epi32(bits, _mm512_add_epi32(odd, _mm512_set1_epi32(0x7fff))), 16));
}

OSM_INLINE void stream_step(const char *results, char *dst, size_t bytes) {
    if (bytes == 32)
        _mm256_stream_si256((void *)dst, load256(results));
    else
        _mm512_stream_si512((void *)dst, load512(results));
}

OSM_INLINE void sqrt_step(const char *src, char *dst, osm_dtype dtype) {
    switch (dtype) {
    case OSM_COMPLEX64: sqrt_complex64x4(src, dst); break;
    case OSM_FP64:
        store512(dst, _mm512_castpd_si512(_mm512_sqrt_pd(_mm512_castsi512_pd(load512(src)))));
        break;
    case OSM_FP16:
        store256(dst,
                 _mm512_cvtps_ph(_mm512_sqrt_ps(load_as_fp32x16(src, dtype)), _MM_FROUND_TO_NEAREST_INT));
        break;
    case OSM_BF16: store256(dst, roots_to_bf16(_mm512_sqrt_ps(load_as_fp32x16(src, dtype)))); break;
    default: store512(dst, _mm512_castps_si512(_mm512_sqrt_ps(load_as_fp32x16(src, dtype)))); break;
    }
}

void osm_install_sqrt_avx512(osm_kernels *table) {
    install_sqrt(table);
}
