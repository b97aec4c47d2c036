/* Casting packed elements between any two dtypes, as osm_cast_any does one. */
#ifndef OSM_ENGINE_CONVERT_H
#define OSM_ENGINE_CONVERT_H

#include "engine/iterator.h"

/* dst may be src if their elements are equally wide. */
void osm_convert(const osm_kernels *kernels, int64_t n, const char *src, osm_dtype from, char *dst,
                 osm_dtype to);

/* osm_scatter_range and osm_gather_range, for packed elements of `dtype`. */
void osm_scatter_converting(const osm_kernels *kernels, const char *packed, osm_dtype dtype,
                            const osm_view *dst, int64_t begin, int64_t n);
void osm_gather_converting(const osm_kernels *kernels, const osm_view *src, int64_t begin, int64_t n,
                           void *packed, osm_dtype dtype);

/* The same elements: in place if they are packed and of that dtype, or else in `space`, which they fit. */
const char *osm_read_as(const osm_kernels *kernels, const osm_view *src, int64_t begin, int64_t n,
                        osm_dtype dtype, osm_block *space);

#endif
