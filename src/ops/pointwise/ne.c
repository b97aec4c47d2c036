#include "ops/pointwise/comparison.h"

static osm_status run(osm_call *call) {
    return osm_run_comparison(call, OSM_UNEQUAL);
}

const osm_op osm_op_ne = {
    .name = "ne",
    .summary = "Whether self differs from other.",
    .details = OSM_COMPARISON_DETAILS,
    .traits = OSM_OP_POINTWISE,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The left side.", OSM_SET_ALL, OSM_PARAM_NUMBER},
            {OSM_ROLE_INPUT, "other", "The right side.", OSM_SET_ALL, OSM_PARAM_NUMBER},
            {OSM_ROLE_OUTPUT, "out", "Of the broadcast shape.", OSM_SET_ALL, OSM_POINTWISE_OUT},
        },
    .infer = osm_infer_truth,
    .run = run,
};
