#include "ops/pointwise/pointwise.h"

static osm_status run(osm_call *call) {
    return osm_run_function(call, OSM_FUNCTION_LOGICAL_NOT, OSM_BOOL);
}

const osm_op osm_op_logical_not = {
    .name = "logical_not",
    .summary = "Whether each element is false.",
    .details = "Anything but zero is true, NaN too.",
    .traits = OSM_OP_POINTWISE,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The condition.", OSM_SET_ALL},
            {OSM_ROLE_OUTPUT, "out", "Of self's shape.", OSM_SET_ALL, OSM_POINTWISE_OUT},
        },
    .infer = osm_infer_truth,
    .run = run,
};
