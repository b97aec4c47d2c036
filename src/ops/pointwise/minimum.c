#include "ops/pointwise/bounds.h"

static osm_status infer(osm_call *call) {
    return osm_infer_bounded(call, true);
}

static osm_status run(osm_call *call) {
    return osm_run_bounded(call, OSM_FUNCTION_MINIMUM);
}

static osm_status backward(const osm_gradient *gradient) {
    return osm_extreme_gradient(gradient, true, 0, 1);
}

const osm_op osm_op_minimum = {
    .name = "minimum",
    .summary = "The lesser of self and other.",
    .details =
        "NaN is passed on, and -0 is below +0. A number above an integer dtype changes nothing, and "
        "one below it is refused; NumPy's rules refuse both. Equal elements each get half the gradient.",
    .traits = OSM_OP_POINTWISE,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "One candidate.", OSM_SET_REAL, OSM_OPERAND | OSM_PARAM_SAVED},
            {OSM_ROLE_INPUT, "other", "The other.", OSM_SET_REAL, OSM_OPERAND | OSM_PARAM_SAVED},
            {OSM_ROLE_OUTPUT, "out", "Of the broadcast shape.", OSM_SET_ALL, OSM_POINTWISE_OUT},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
