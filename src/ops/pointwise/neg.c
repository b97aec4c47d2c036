#include "ops/pointwise/pointwise.h"

static osm_status run(osm_call *call) {
    return osm_run_function(call, OSM_FUNCTION_NEG, call->results[0].dtype);
}

static osm_status backward(const osm_gradient *gradient) {
    osm_operands operands;
    osm_begin_gradient(&operands, gradient, OSM_FUNCTION_NEG, gradient->grad->dtype);
    return osm_finish_gradient(gradient, &operands);
}

const osm_op osm_op_neg = {
    .name = "neg",
    .summary = "The negative of each element.",
    .details = "Of a float, only the sign bit changes. Integers wrap.",
    .traits = OSM_OP_POINTWISE | OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values.", OSM_SET_NUMERIC, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_OUTPUT, "out", "Of self's shape.", OSM_SET_NUMERIC, OSM_POINTWISE_OUT},
        },
    .infer = osm_infer_promoted,
    .run = run,
    .backward = backward,
};
