#include "ops/call/gradient.h"

static osm_status infer(osm_call *call) {
    osm_describe_like(&call->results[0], call->attributes[0].as.dtype, call->inputs[0]);
    return OSM_OK;
}

static osm_status run(osm_call *call) {
    osm_view self, out;
    osm_view_of(&self, call->inputs[0]);
    osm_view_of(&out, call->outputs[0]);
    return osm_copy_converting(call, &self, &out);
}

static osm_status backward(const osm_gradient *gradient) {
    return osm_broadcast_gradient(gradient, NULL, true);
}

const osm_op osm_op_cast = {
    .name = "cast",
    .summary = "self in another dtype.",
    .details =
        "To a float it rounds once, to nearest even. From a float to an integer it truncates, saturates, "
        "and takes NaN to 0. Between integers it wraps. To bool, anything but zero is true. A complex "
        "gives a real its real part. To the same dtype it is a copy.",
    .traits = OSM_OP_POINTWISE | OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_ATTRIBUTE, "dtype", "Of the result.", OSM_SET_ALL, .kind = OSM_VALUE_DTYPE},
            {OSM_ROLE_OUTPUT, "out", "Of self's shape, and that dtype.", OSM_SET_ALL, OSM_PARAM_IN_PLACE},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
