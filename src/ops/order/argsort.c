#include "ops/order/ranking.h"

static osm_status infer(osm_call *call) {
    return osm_infer_sort(call, call->attributes[0].as.i);
}

static osm_status run(osm_call *call) {
    return osm_run_ranking(call, call->attributes[1].as.i, 0);
}

const osm_op osm_op_argsort = {
    .name = "argsort",
    .summary = "The indices that sort self along an axis.",
    .details = "They are those of sort, which is stable.",
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values.", OSM_SET_REAL},
            OSM_LAST_DIM_PARAM,
            OSM_FLAG_PARAM("descending", "Whether the greatest comes first.", 0),
            {OSM_ROLE_OUTPUT, "out", "Of self's shape.", 1 << OSM_INT64},
        },
    .infer = infer,
    .run = run,
};
