#include "ops/pointwise/pointwise.h"

static osm_status run(osm_call *call) {
    return osm_run_function(call, OSM_FUNCTION_ISNAN, call->inputs[0]->dtype);
}

const osm_op osm_op_isnan = {
    .name = "isnan",
    .summary = "Whether each element is NaN.",
    .details = "A complex is if either part is. Integers and bool never are.",
    .traits = OSM_OP_POINTWISE,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values.", OSM_SET_ALL},
            {OSM_ROLE_OUTPUT, "out", "Of self's shape.", OSM_SET_ALL, OSM_POINTWISE_OUT},
        },
    .infer = osm_infer_truth,
    .run = run,
};
