/* fp16 through F16C, for AVX2 and AVX-512 alike. */
#ifndef OSM_KERNELS_AVX2_HALVES_H
#define OSM_KERNELS_AVX2_HALVES_H

#include "kernels/avx2/vector.h"
#include "kernels/loops/halves.h"

OSM_INLINE void widen_fp16(size_t n, const char *src, char *dst) {
#ifdef __AVX512F__
    for (; n >= 16; n -= 16, src += 32, dst += 64)
        _mm512_storeu_ps((void *)dst, _mm512_cvtph_ps(load256(src)));
#endif
    for (; n >= 8; n -= 8, src += 16, dst += 32)
        store256(dst, _mm256_castps_si256(load_as_fp32x8(src, OSM_FP16)));
    for (; n >= 4; n -= 4, src += 8, dst += 16)
        store128(dst, _mm_castps_si128(_mm_cvtph_ps(load64(src))));
    cast_all(n, src, OSM_FP16, dst, OSM_FP32);
}

OSM_INLINE void narrow_to_fp16(size_t n, const char *src, char *dst) {
#ifdef __AVX512F__
    for (; n >= 16; n -= 16, src += 64, dst += 32)
        store256(dst, _mm512_cvtps_ph(_mm512_loadu_ps((const void *)src), _MM_FROUND_TO_NEAREST_INT));
#endif
    for (; n >= 8; n -= 8, src += 32, dst += 16)
        store128(dst, _mm256_cvtps_ph(load_as_fp32x8(src, OSM_FP32), _MM_FROUND_TO_NEAREST_INT));
    cast_all(n, src, OSM_FP32, dst, OSM_FP16);
}

#endif
