/* The operators. Callers own every output. A call that is refused writes nothing, and osm_last_error() names
 * the argument. docs/operators.md has the full definitions. */
#ifndef OPSMITH_OPERATORS_H
#define OPSMITH_OPERATORS_H

#include "opsmith/context.h"
#include "opsmith/tensor.h"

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
 * usual. out_data and out_index may each be NULL. Capacity works as in osm_masked_select. */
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

#ifdef __cplusplus
}
#endif

#endif
