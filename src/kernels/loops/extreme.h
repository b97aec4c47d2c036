/* Greatest and least terms. Each is found as the greatest key, so one loop serves all dtypes of a width, and
 * any order gives the same answer. */
#ifndef OSM_KERNELS_EXTREME_LOOPS_H
#define OSM_KERNELS_EXTREME_LOOPS_H

#include "kernels/loops/key.h"

#ifdef __AVX512F__
#define HAS_WIDE_MAXIMUM true
#else
#define HAS_WIDE_MAXIMUM false
#endif

OSM_INLINE void take_if(bool is_better, osm_totals totals, size_t i, int64_t key, uint64_t number,
                        bool finds) {
    const uint64_t held = totals.values[i], takes = is_better ? UINT64_MAX : 0;
    totals.values[i] = held ^ ((held ^ (uint64_t)key) & takes);
    if (finds)
        totals.extras[i] ^= (totals.extras[i] ^ number) & takes;
}

#define LOOPS "kernels/loops/extreme_of_width.h"
#include "kernels/loops/each_width.h"

static void extremes_along(osm_fold fold, osm_dtype dtype, size_t runs, size_t n, const char *terms,
                           int64_t first, osm_totals totals) {
    const int width = osm_width(dtype);
    (width == 1   ? extremes_along_x8
     : width == 2 ? extremes_along_x16
     : width == 4 ? extremes_along_x32
                  : extremes_along_x64)(runs, n, terms, first, totals, osm_keying_for(fold, dtype),
                                        osm_fold_finds(fold));
}

static void extremes_across(osm_fold fold, osm_dtype dtype, int rows, size_t n, const char *const *terms,
                            int64_t first, osm_totals totals) {
    const int width = osm_width(dtype);
    (width == 1   ? extremes_across_x8
     : width == 2 ? extremes_across_x16
     : width == 4 ? extremes_across_x32
                  : extremes_across_x64)(rows, n, terms, first, totals, osm_keying_for(fold, dtype),
                                         osm_fold_finds(fold));
}

static void merge_extremes(size_t n, osm_totals later, osm_totals totals) {
    for (size_t i = 0; i < n; i++) {
        const int64_t key = (int64_t)later.values[i], held = (int64_t)totals.values[i];
        take_if((key > held) | ((key == held) & (later.extras[i] < totals.extras[i])), totals, i, key,
                later.extras[i], true);
    }
}

static void unkey(osm_fold fold, osm_dtype dtype, size_t n, osm_totals totals) {
    const osm_keying keying = osm_keying_for(fold, dtype);
    OSM_INDEPENDENT
    for (size_t i = 0; i < n; i++)
        totals.extras[i] = (uint64_t)osm_element_of_key((int64_t)totals.values[i], keying);
}

#endif
