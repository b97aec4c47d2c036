/* The principal square root, with the special cases of C's Annex G. The C library's is not used: its error
 * reaches 2.2 ULP, and differs between systems.
 *
 * With t = sqrt((|x| + |z|) / 2), the root of z = x + iy has the parts t and |y| / 2t. Nothing cancels. */
#ifndef OSM_KERNELS_COMPLEX_SQRT_H
#define OSM_KERNELS_COMPLEX_SQRT_H

/* One element; dst may be src. Each part is within 1 ULP of the exact value. complex64 evaluates the formula
 * above in fp64 as written, and vector kernels must do the same to get the same bits. */
void osm_sqrt_one_complex64(const char *src, char *dst);
void osm_sqrt_one_complex128(const char *src, char *dst);

/* 1 / sqrt, within 1 ULP per part. 0 gives (inf, NaN), as 1 / 0 does, and an infinite part gives 0. */
void osm_rsqrt_one_complex64(const char *src, char *dst);
void osm_rsqrt_one_complex128(const char *src, char *dst);

#endif
