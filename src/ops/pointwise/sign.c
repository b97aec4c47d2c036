#include "ops/pointwise/pointwise.h"

static osm_status run(osm_call *call) {
    return osm_run_function(call, OSM_FUNCTION_SIGN, call->results[0].dtype);
}

const osm_op osm_op_sign = {
    .name = "sign",
    .summary = "-1, 0 or 1, as each element is below, at or above 0.",
    .details = "NaN and -0 give 0.",
    .traits = OSM_OP_POINTWISE,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values.", OSM_SET_REAL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_OUTPUT, "out", "Of self's shape.", OSM_SET_ALL, OSM_POINTWISE_OUT},
        },
    .infer = osm_infer_promoted,
    .run = run,
    .backward = osm_zero_gradient,
};
