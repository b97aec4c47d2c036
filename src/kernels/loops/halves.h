/* Each ISA's halves.h defines these two functions. */
#ifndef OSM_KERNELS_HALVES_LOOPS_H
#define OSM_KERNELS_HALVES_LOOPS_H

#include "kernels/bodies/casts.h"

OSM_INLINE void widen_fp16(size_t n, const char *src, char *dst);
OSM_INLINE void narrow_to_fp16(size_t n, const char *src, char *dst);

OSM_INLINE void cast_all(size_t n, const char *src, osm_dtype from, char *dst, osm_dtype to) {
    for (size_t i = 0; i < n; i++)
        osm_cast_element(src + i * (size_t)osm_width(from), from, dst + i * (size_t)osm_width(to), to);
}

#endif
