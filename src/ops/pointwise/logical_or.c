#include "ops/pointwise/pointwise.h"

static osm_status run(osm_call *call) {
    return osm_run_function(call, OSM_FUNCTION_LOGICAL_OR, OSM_BOOL);
}

const osm_op osm_op_logical_or = {
    .name = "logical_or",
    .summary = "Whether self or other is true.",
    .details = "Anything but zero is true, NaN too.",
    .traits = OSM_OP_POINTWISE,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "One condition.", OSM_SET_ALL, OSM_PARAM_NUMBER},
            {OSM_ROLE_INPUT, "other", "The other.", OSM_SET_ALL, OSM_PARAM_NUMBER},
            {OSM_ROLE_OUTPUT, "out", "Of the broadcast shape.", OSM_SET_ALL, OSM_POINTWISE_OUT},
        },
    .infer = osm_infer_truth,
    .run = run,
};
