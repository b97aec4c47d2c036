/* The operators. Callers own every output. A call that is refused writes nothing, and osm_last_error() names
 * the argument. docs/operators.md has the full definitions. */
#ifndef OPSMITH_OPERATORS_H
#define OPSMITH_OPERATORS_H

#include "opsmith/registry.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Writes the elements of self where mask is non-zero to the front of the 1-D `out`, in row-major order, and
 * their number to the rank-0 `count` (int64 or int32). self and mask broadcast against each other.
 * With a NULL `out` it only counts. If `out` is too short it stays untouched, `count` receives the length
 * needed, and the status is OSM_ERR_CAPACITY. */
OSM_API OSM_NODISCARD osm_status osm_masked_select(const osm_context *context, const osm_tensor *self,
                                                   const osm_tensor *mask, const osm_tensor *out,
                                                   const osm_tensor *count);

/* Takes the elements of data, and their flat indices (int32 or int64), where `mask <mode> val` holds. mode is
 * "EQ", "NEQ", "LT", "LEQ", "GT" or "GEQ". A floating mask equals val if it is nearer than eps; 1e-6 is
 * usual. out_data and out_index may each be NULL. Capacity works as in osm_masked_select.
 * For a val that a double cannot hold, pass an integer to osm_op_call. */
OSM_API OSM_NODISCARD osm_status osm_cond_take(const osm_context *context, const osm_tensor *data,
                                               const osm_tensor *mask, const char *mode, double val,
                                               double eps, const osm_tensor *out_data,
                                               const osm_tensor *out_index, const osm_tensor *valid_num);

/* Fills in `view` as the slice of self at `index` along `dim`. No data moves. view may be self. */
OSM_API OSM_NODISCARD osm_status osm_select(const osm_context *context, const osm_tensor *self, int64_t dim,
                                            int64_t index, osm_tensor *view);

/* Reads axis 1, of size C, as (groups, C / groups) and swaps the two. */
OSM_API OSM_NODISCARD osm_status osm_channel_shuffle(const osm_context *context, const osm_tensor *self,
                                                     int64_t groups, const osm_tensor *out);

/* The square root: correctly rounded for real dtypes, fp32 for integers and bool. An `out` of another
 * floating dtype receives that result converted. out may be self. */
OSM_API OSM_NODISCARD osm_status osm_sqrt(const osm_context *context, const osm_tensor *self,
                                          const osm_tensor *out);

/* Below, a fill value is a number of any kind, such as (osm_value){OSM_VALUE_REAL, .as.real = 0.5}. It is
 * refused if the dtype cannot hold it. */

/* Keeps the rows of self where mask is non-zero. mask has the shape of self's axes from `dim` on, which
 * become one axis of `out`. Capacity along that axis works as in osm_masked_select. */
OSM_API OSM_NODISCARD osm_status osm_compress(const osm_context *context, const osm_tensor *self,
                                              const osm_tensor *mask, int64_t dim, const osm_tensor *out,
                                              const osm_tensor *count);

/* The same for `tensors` tensors, with one scan of the mask. If any call would be refused, nothing is written
 * but the count. With a `provide`, which is told the tensor's number, outs may be blank. */
OSM_API OSM_NODISCARD osm_status osm_compress_many(const osm_context *context, size_t tensors,
                                                   const osm_tensor *const *selves, const osm_tensor *mask,
                                                   int64_t dim, osm_tensor *const *outs,
                                                   const osm_tensor *count, osm_provide_fn *provide,
                                                   void *user);

/* The inverse of osm_compress. Axis `dim` of values must be exactly as long as mask selects. */
OSM_API OSM_NODISCARD osm_status osm_uncompress(const osm_context *context, const osm_tensor *values,
                                                const osm_tensor *mask, int64_t dim, osm_value fill_value,
                                                const osm_tensor *out);

/* Writes the indices of each non-zero element to a row of the int64 `out`, of shape (capacity, rank).
 * Capacity works as in osm_masked_select. */
OSM_API OSM_NODISCARD osm_status osm_nonzero(const osm_context *context, const osm_tensor *self,
                                             const osm_tensor *out, const osm_tensor *count);

/* self, with source's first elements where mask is non-zero. Fails if source is too short. out may be self.
 */
OSM_API OSM_NODISCARD osm_status osm_masked_scatter(const osm_context *context, const osm_tensor *self,
                                                    const osm_tensor *mask, const osm_tensor *source,
                                                    const osm_tensor *out);

/* osm_masked_select into exactly `size` elements: cut short, or padded with fill_value. count receives the
 * number selected, which may be more. */
OSM_API OSM_NODISCARD osm_status osm_masked_select_static(const osm_context *context, const osm_tensor *self,
                                                          const osm_tensor *mask, int64_t size,
                                                          osm_value fill_value, const osm_tensor *out,
                                                          const osm_tensor *count);

/* self where condition is non-zero, and other elsewhere. self and other have one dtype, and all three
 * broadcast. out may be any of them. */
OSM_API OSM_NODISCARD osm_status osm_where(const osm_context *context, const osm_tensor *condition,
                                           const osm_tensor *self, const osm_tensor *other,
                                           const osm_tensor *out);

/* self, with `value` where mask is non-zero. out may be self. */
OSM_API OSM_NODISCARD osm_status osm_masked_fill(const osm_context *context, const osm_tensor *self,
                                                 const osm_tensor *mask, osm_value value,
                                                 const osm_tensor *out);

/* Sets every element of self to `value`. */
OSM_API OSM_NODISCARD osm_status osm_fill_(const osm_context *context, const osm_tensor *self,
                                           osm_value value);

/* Converts to `dtype`, which is out's: floats round once, float to integer truncates and saturates, and
 * integers wrap. */
OSM_API OSM_NODISCARD osm_status osm_cast(const osm_context *context, const osm_tensor *self, osm_dtype dtype,
                                          const osm_tensor *out);

/* 1 / sqrt, within 1 ULP. Dtypes work as in osm_sqrt. */
OSM_API OSM_NODISCARD osm_status osm_rsqrt(const osm_context *context, const osm_tensor *self,
                                           const osm_tensor *out);

/* Writes each real element's sign bit to the bool `out`. */
OSM_API OSM_NODISCARD osm_status osm_signbit(const osm_context *context, const osm_tensor *self,
                                             const osm_tensor *out);

/* Copies self to out, broadcasting it, and converting it as osm_cast does. */
OSM_API OSM_NODISCARD osm_status osm_copy(const osm_context *context, const osm_tensor *self,
                                          const osm_tensor *out);

/* Takes the entries along `dim` that the 1-D `index` (int32 or int64) lists. Each must be in [0, size). */
OSM_API OSM_NODISCARD osm_status osm_index_select(const osm_context *context, const osm_tensor *self,
                                                  int64_t dim, const osm_tensor *index,
                                                  const osm_tensor *out);

/* From (..., C * r * r, H, W) to (..., C, H * r, W * r). */
OSM_API OSM_NODISCARD osm_status osm_pixel_shuffle(const osm_context *context, const osm_tensor *self,
                                                   int64_t upscale_factor, const osm_tensor *out);

/* The inverse of osm_pixel_shuffle. */
OSM_API OSM_NODISCARD osm_status osm_pixel_unshuffle(const osm_context *context, const osm_tensor *self,
                                                     int64_t downscale_factor, const osm_tensor *out);

/* Fills in `view` as `length` entries from `start` along `dim`. In these three no data moves, and view may be
 * self. */
OSM_API OSM_NODISCARD osm_status osm_narrow(const osm_context *context, const osm_tensor *self, int64_t dim,
                                            int64_t start, int64_t length, osm_tensor *view);

/* Drops the listed axes if their size is 1. With NULL dims and a count of 0, it drops all such axes. */
OSM_API OSM_NODISCARD osm_status osm_squeeze(const osm_context *context, const osm_tensor *self,
                                             const int64_t *dims, size_t dim_count, osm_tensor *view);

/* Axis i of `view` is axis dims[i] of self. */
OSM_API OSM_NODISCARD osm_status osm_permute(const osm_context *context, const osm_tensor *self,
                                             const int64_t *dims, size_t dim_count, osm_tensor *view);

#ifdef __cplusplus
}
#endif

#endif
