/* What the reductions share. Their input is self, and their attributes are dim and keepdim. */
#ifndef OSM_OPS_REDUCE_REDUCTION_H
#define OSM_OPS_REDUCE_REDUCTION_H

#include "ops/call/gradient.h"

// clang-format off
#define OSM_DIMS_PARAM \
    {OSM_ROLE_ATTRIBUTE, "dim", "The axes to reduce. None means all.", .kind = OSM_VALUE_INTS, .flags = OSM_PARAM_OPTIONAL}
#define OSM_KEEPDIM_PARAM \
    {OSM_ROLE_ATTRIBUTE, "keepdim", "Whether the result keeps reduced axes, with size 1.", .kind = OSM_VALUE_INT, \
     .flags = OSM_PARAM_OPTIONAL | OSM_PARAM_BOOLEAN, .fallback = {OSM_VALUE_INT}}
// clang-format on

/* The dtype of a sum of self. */
osm_dtype osm_sum_dtype(const osm_call *call);

/* What terms are read as on their way into `sums`: their own dtype, unless the sums are floating and have
 * another. Then it is fp64 or complex128, so that integers do not wrap and each sum is still rounded once. */
osm_dtype osm_term_dtype(const osm_tensor *terms, const osm_tensor *sums);

/* Describes the result, and notes the axes in the call. Only with OSM_FOLD_SUM may one be empty. */
osm_status osm_infer_reduction(osm_call *call, osm_fold fold, osm_dtype dtype);

/* Folds self, taken as `dtype`, into out. `reduction` lacks its axes and terms. */
osm_status osm_run_reduction(const osm_call *call, osm_reduction reduction, osm_dtype dtype);

/* A tensor of the result's shape, with the reduced axes put back as size 1. */
osm_tensor osm_with_kept_axes(const osm_call *call, const osm_tensor *reduced);

/* Of amax or amin. */
osm_status osm_extremes_gradient(const osm_gradient *gradient);

#endif
