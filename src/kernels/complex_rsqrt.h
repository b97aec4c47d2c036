#ifndef OSM_KERNELS_COMPLEX_RSQRT_H
#define OSM_KERNELS_COMPLEX_RSQRT_H

/* 1 / sqrt, within 1 ULP per part. 0 gives (inf, NaN), as 1 / 0 does, and an infinite part gives 0. */
void osm_rsqrt_one_complex64(const char *src, char *dst);
void osm_rsqrt_one_complex128(const char *src, char *dst);

#endif
