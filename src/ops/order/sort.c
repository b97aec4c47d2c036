#include "ops/order/ranking.h"

static osm_status infer(osm_call *call) {
    return osm_infer_sort(call, call->attributes[0].as.i);
}

static osm_status run(osm_call *call) {
    return osm_run_ranking(call, call->attributes[1].as.i, 0);
}

const osm_op osm_op_sort = {
    .name = "sort",
    .summary = "The elements of self in order along an axis, and the indices that they had.",
    .details =
        "It is stable in both directions: equal elements keep their order. -0 equals 0, and every NaN equals "
        "every other and is above inf. The values keep their bits.",
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values.", OSM_SET_REAL, OSM_PARAM_DIFFERENTIABLE},
            OSM_LAST_DIM_PARAM,
            OSM_FLAG_PARAM("descending", "Whether the greatest comes first.", 0),
            {OSM_ROLE_OUTPUT, "values", "Like self.", OSM_SET_REAL},
            {OSM_ROLE_OUTPUT, "indices", "Of self's shape.", 1 << OSM_INT64, OSM_PARAM_SAVED},
        },
    .infer = infer,
    .run = run,
    .backward = osm_ranking_gradient,
};
