#include "ops/order/ranking.h"

enum {
    K,
    DIM,
    LARGEST
};

static osm_status infer(osm_call *call) {
    const int64_t k = call->attributes[K].as.i;
    return osm_infer_ranks(call, call->attributes[DIM].as.i, k, 0, k);
}

static osm_status run(osm_call *call) {
    return osm_run_ranking(call, call->attributes[LARGEST].as.i, 0);
}

const osm_op osm_op_topk = {
    .name = "topk",
    .summary = "The k greatest or least elements of self along an axis, in order, and their indices.",
    .details =
        "They are the first k entries of sort, so a tie goes to the lowest index, and NaN is greatest.",
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values.", OSM_SET_REAL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_ATTRIBUTE, "k", "How many, at most the size of the axis.", .kind = OSM_VALUE_INT},
            OSM_LAST_DIM_PARAM,
            OSM_FLAG_PARAM("largest", "Whether to take the greatest, and not the least.", 1),
            {OSM_ROLE_OUTPUT, "values", "Like self, but k long along dim.", OSM_SET_REAL},
            {OSM_ROLE_OUTPUT, "indices", "Of that shape.", 1 << OSM_INT64, OSM_PARAM_SAVED},
        },
    .infer = infer,
    .run = run,
    .backward = osm_ranking_gradient,
};
