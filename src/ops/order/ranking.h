/* What sort, argsort, topk and kthvalue share. Their input is self, and their last output the indices. */
#ifndef OSM_OPS_ORDER_RANKING_H
#define OSM_OPS_ORDER_RANKING_H

#include "ops/call/gradient.h"

// clang-format off
#define OSM_LAST_DIM_PARAM \
    {OSM_ROLE_ATTRIBUTE, "dim", "The axis to sort along.", .kind = OSM_VALUE_INT, .flags = OSM_PARAM_OPTIONAL, \
     .fallback = {OSM_VALUE_INT, .as.i = -1}}
#define OSM_FLAG_PARAM(name, summary, default_value) \
    {OSM_ROLE_ATTRIBUTE, name, summary, .kind = OSM_VALUE_INT, .flags = OSM_PARAM_OPTIONAL | OSM_PARAM_BOOLEAN, \
     .fallback = {OSM_VALUE_INT, .as.i = (default_value)}}
// clang-format on

/* Makes the call's length_axis the one sorted, and describes results like self. */
osm_status osm_infer_sort(osm_call *call, int64_t dim);

/* The same, with that many entries along the axis, or with -1 one entry and no axis. Refuses a `k` that is
 * not from `least` to the axis's size. */
osm_status osm_infer_ranks(osm_call *call, int64_t dim, int64_t k, int64_t least, int64_t count);

/* Writes the sort's entries from `first` on. */
osm_status osm_run_ranking(const osm_call *call, bool descending, int64_t first);

/* Zeros, with grad at the saved indices. */
osm_status osm_ranking_gradient(const osm_gradient *gradient);

#endif
