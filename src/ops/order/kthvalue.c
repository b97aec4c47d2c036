#include "ops/order/ranking.h"

enum {
    K,
    DIM,
    KEEPDIM
};

static osm_status infer(osm_call *call) {
    return osm_infer_ranks(call, call->attributes[DIM].as.i, call->attributes[K].as.i, 1,
                           call->attributes[KEEPDIM].as.i ? 1 : -1);
}

static osm_status run(osm_call *call) {
    return osm_run_ranking(call, false, call->attributes[K].as.i - 1);
}

const osm_op osm_op_kthvalue = {
    .name = "kthvalue",
    .summary = "The kth least element of self along an axis, and its index.",
    .details = "It is entry k of sort, counted from 1, so NaN is greatest.",
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values.", OSM_SET_REAL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_ATTRIBUTE, "k", "From 1 to the size of the axis.", .kind = OSM_VALUE_INT},
            OSM_LAST_DIM_PARAM,
            OSM_FLAG_PARAM("keepdim", "Whether the results keep that axis, with size 1.", 0),
            {OSM_ROLE_OUTPUT, "values", "Like self, without that axis.", OSM_SET_REAL},
            {OSM_ROLE_OUTPUT, "indices", "Of that shape.", 1 << OSM_INT64, OSM_PARAM_SAVED},
        },
    .infer = infer,
    .run = run,
    .backward = osm_ranking_gradient,
};
