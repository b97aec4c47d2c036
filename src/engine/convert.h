/* Casting packed elements between any two dtypes, as osm_cast_any does one. */
#ifndef OSM_ENGINE_CONVERT_H
#define OSM_ENGINE_CONVERT_H

#include "engine/iterator.h"

/* dst may be src if their elements are equally wide. */
void osm_convert(const osm_kernels *kernels, int64_t n, const char *src, osm_dtype from, char *dst,
                 osm_dtype to);

/* osm_scatter and osm_gather, for packed elements of `dtype`. */
void osm_scatter_converting(const osm_kernels *kernels, const char *packed, osm_dtype dtype,
                            const osm_view *dst, int64_t begin, int64_t n);
void osm_gather_converting(const osm_kernels *kernels, const osm_view *src, int64_t begin, int64_t n,
                           void *packed, osm_dtype dtype);

#endif
