#ifndef OSM_KERNELS_COMPLEX_RSQRT_H
#define OSM_KERNELS_COMPLEX_RSQRT_H

#include "kernels/bodies/wide.h"

/* 1 / sqrt, rounded to the dtype's parts and within 1 ULP. 0 gives (inf, NaN), as 1 / 0 does, and an infinite
 * part gives 0. */
osm_pair osm_complex_rsqrt(osm_pair z, osm_dtype dtype);

#endif
