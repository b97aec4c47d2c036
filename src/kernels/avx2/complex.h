/* The complex64 root in AVX2. It is bound by the divider, which wider vectors do not widen. */
#ifndef OSM_KERNELS_AVX2_COMPLEX_H
#define OSM_KERNELS_AVX2_COMPLEX_H

#include "kernels/avx2/vector.h"
#include "kernels/bodies/complex_sqrt.h"

OSM_INLINE void sqrt_complex64x4(const char *src, char *dst) {
    const __m256 parts = _mm256_permutevar8x32_ps(_mm256_castsi256_ps(load256(src)),
                                                  _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7));
    const __m256d x = _mm256_cvtps_pd(_mm256_castps256_ps128(parts));
    const __m256d y = _mm256_cvtps_pd(_mm256_extractf128_ps(parts, 1));
    const __m256d square = _mm256_add_pd(_mm256_mul_pd(x, x), _mm256_mul_pd(y, y));
    const __m256d ordinary = _mm256_and_pd(_mm256_cmp_pd(square, _mm256_setzero_pd(), _CMP_GT_OQ),
                                           _mm256_cmp_pd(square, _mm256_set1_pd(INFINITY), _CMP_LT_OQ));
    if (_mm256_movemask_pd(ordinary) != 0xf) {
        for (size_t byte = 0; byte < 32; byte += 8)
            osm_sqrt_one_complex64(src + byte, dst + byte);
        return;
    }
    const __m256d sign = _mm256_set1_pd(-0.0);
    const __m256d sum = _mm256_add_pd(_mm256_andnot_pd(sign, x), _mm256_sqrt_pd(square));
    const __m256d larger = _mm256_sqrt_pd(_mm256_mul_pd(sum, _mm256_set1_pd(0.5)));
    const __m256d smaller = _mm256_div_pd(_mm256_andnot_pd(sign, y), _mm256_add_pd(larger, larger));
    const __m256d negative = _mm256_cmp_pd(x, _mm256_setzero_pd(), _CMP_LT_OQ);
    const __m128 real = _mm256_cvtpd_ps(_mm256_blendv_pd(larger, smaller, negative));
    const __m128 imaginary =
        _mm256_cvtpd_ps(_mm256_or_pd(_mm256_blendv_pd(smaller, larger, negative), _mm256_and_pd(sign, y)));
    store256(dst, _mm256_castps_si256(
                      _mm256_set_m128(_mm_unpackhi_ps(real, imaginary), _mm_unpacklo_ps(real, imaginary))));
}

#endif
