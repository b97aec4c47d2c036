/* The operators' functions that do not follow from a declaration. operators.h has the others. */
#ifndef OPSMITH_OPERATORS_EXTRA_H
#define OPSMITH_OPERATORS_EXTRA_H

#include "opsmith/registry.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Takes the elements of data, and their flat indices (int32 or int64), where `mask <mode> val` holds. mode is
 * "EQ", "NEQ", "LT", "LEQ", "GT" or "GEQ". A floating mask equals val if it is nearer than eps; 1e-6 is
 * usual. out_data and out_index may each be NULL. Capacity works as in osm_masked_select.
 * For a val that a double cannot hold, pass an integer to osm_op_call. */
OSM_API OSM_NODISCARD osm_status osm_cond_take(const osm_context *context, const osm_tensor *data,
                                               const osm_tensor *mask, const char *mode, double val,
                                               double eps, const osm_tensor *out_data,
                                               const osm_tensor *out_index, const osm_tensor *valid_num);

/* osm_compress for `tensors` tensors, with one pass over the mask. If any call would be refused, nothing is
 * written but the count. With a `provide`, which is told the tensor's number, outs may be blank. At most 1024
 * may be given. */
OSM_API OSM_NODISCARD osm_status osm_compress_many(const osm_context *context, size_t tensors,
                                                   const osm_tensor *const *selves, const osm_tensor *mask,
                                                   int64_t dim, osm_tensor *const *outs,
                                                   const osm_tensor *count, osm_provide_fn *provide,
                                                   void *user);

/* The distinct elements of self in ascending order or, with `dim`, its distinct slices. docs/operators.md has
 * the rules. Every output but `count` may be NULL, and is then not computed. values, firsts and counts may be
 * longer than needed; if one is too short, the call fails with OSM_ERR_CAPACITY and sets only count. */
OSM_API OSM_NODISCARD osm_status osm_unique(const osm_context *context, const osm_tensor *self,
                                            const int64_t *dim, const osm_tensor *values,
                                            const osm_tensor *firsts, const osm_tensor *inverse,
                                            const osm_tensor *counts, const osm_tensor *count);

#ifdef __cplusplus
}
#endif

#endif
