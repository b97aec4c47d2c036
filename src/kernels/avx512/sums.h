/* For sixteen lanes of bf16, compilers choose vectors of half the width. */
#ifndef OSM_KERNELS_AVX512_SUMS_H
#define OSM_KERNELS_AVX512_SUMS_H

#define OSM_HAS_SUM_LANES

#include "kernels/avx512/vector.h"
#include "kernels/loops/fold.h"

OSM_INLINE size_t sum_lanes(size_t n, const char *terms, osm_dtype dtype, uint64_t *lanes) {
    __m512d sums[OSM_FOLD_LANES / 8];
    size_t done = 0;
    for (size_t i = 0; i < OSM_LENGTH(sums); i++)
        sums[i] = _mm512_setzero_pd();
    OSM_UNROLLED
    for (; done + OSM_FOLD_LANES <= n; done += OSM_FOLD_LANES)
        for (size_t i = 0; i < OSM_LENGTH(sums); i++)
            sums[i] = _mm512_add_pd(sums[i], _mm512_cvtps_pd(load_as_fp32x8(
                                                 terms + (done + 8 * i) * (size_t)osm_width(dtype), dtype)));
    for (size_t i = 0; i < OSM_LENGTH(sums); i++)
        store512(lanes + 8 * i, _mm512_castpd_si512(sums[i]));
    return done;
}

#endif
