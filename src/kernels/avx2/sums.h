/* Compilers load eight fp32 and then split them, which takes a quarter longer than converting four from
 * memory. */
#ifndef OSM_KERNELS_AVX2_SUMS_H
#define OSM_KERNELS_AVX2_SUMS_H

#define OSM_HAS_SUM_LANES

#include "kernels/avx2/vector.h"
#include "kernels/loops/fold.h"

OSM_INLINE size_t sum_lanes(size_t n, const char *terms, osm_dtype dtype, uint64_t *lanes) {
    if (dtype != OSM_FP32)
        return 0;
    __m256d sums[OSM_FOLD_LANES / 4];
    size_t done = 0;
    for (size_t i = 0; i < OSM_LENGTH(sums); i++)
        sums[i] = _mm256_setzero_pd();
    OSM_UNROLLED
    for (; done + OSM_FOLD_LANES <= n; done += OSM_FOLD_LANES)
        for (size_t i = 0; i < OSM_LENGTH(sums); i++)
            sums[i] = _mm256_add_pd(sums[i],
                                    _mm256_cvtps_pd(_mm_castsi128_ps(load128(terms + 4 * (done + 4 * i)))));
    for (size_t i = 0; i < OSM_LENGTH(sums); i++)
        store256(lanes + 4 * i, _mm256_castpd_si256(sums[i]));
    return done;
}

#endif
