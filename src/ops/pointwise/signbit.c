#include "ops/pointwise/pointwise.h"

static osm_status run(osm_call *call) {
    return osm_run_function(call, OSM_FUNCTION_SIGNBIT, call->inputs[0]->dtype);
}

const osm_op osm_op_signbit = {
    .name = "signbit",
    .summary = "Whether the sign bit of each element is set.",
    .details = "So it is true for -0, and for a NaN with that bit. Unsigned integers and bool give false.",
    .traits = OSM_OP_POINTWISE,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values.", OSM_SET_INTEGRAL | OSM_SET_FLOAT},
            {OSM_ROLE_OUTPUT, "out", "Of self's shape.", OSM_SET_BOOL, OSM_PARAM_IN_PLACE},
        },
    .infer = osm_infer_truth,
    .run = run,
};
