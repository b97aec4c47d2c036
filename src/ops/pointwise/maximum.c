#include "ops/pointwise/bounds.h"

static osm_status infer(osm_call *call) {
    return osm_infer_bounded(call, false);
}

static osm_status run(osm_call *call) {
    return osm_run_bounded(call, OSM_FUNCTION_MAXIMUM);
}

static osm_status backward(const osm_gradient *gradient) {
    return osm_extreme_gradient(gradient, false, 0, 1);
}

const osm_op osm_op_maximum = {
    .name = "maximum",
    .summary = "The greater of self and other.",
    .details =
        "NaN is passed on, and -0 is below +0. A number below an integer dtype changes nothing, and "
        "one above it is refused; NumPy's rules refuse both. Equal elements each get half the gradient.",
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
