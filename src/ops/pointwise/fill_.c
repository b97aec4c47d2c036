#include "ops/call/gradient.h"
#include "ops/call/number.h"

static osm_status infer(osm_call *call) {
    osm_element value;
    osm_describe_like(&call->results[0], call->inputs[0]->dtype, call->inputs[0]);
    return osm_element_from("value", call->attributes[0], call->inputs[0]->dtype, &value);
}

static osm_status run(osm_call *call) {
    osm_element value;
    osm_view filled, out;
    OSM_TRY(osm_element_from("value", call->attributes[0], call->inputs[0]->dtype, &value));
    osm_view_of(&out, call->outputs[0]);
    osm_view_constant(&filled, &value, &out);
    return call->engines->copy(call->context, &filled, &out);
}

const osm_op osm_op_fill_ = {
    .name = "fill_",
    .summary = "Sets every element to value.",
    .details =
        "The C and Python functions work in place. Through the registry, out may also be another tensor. "
        "A value that the dtype cannot hold is refused: one out of range, a fraction for an integer, or "
        "an imaginary part for a real. Floats round, and for bool anything but zero is true.",
    .traits = OSM_OP_POINTWISE | OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "Gives the shape and dtype.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_ATTRIBUTE, "value", "For every element.", .kind = OSM_VALUE_NUMBER},
            {OSM_ROLE_OUTPUT, "out", "Usually self.", OSM_SET_ALL, OSM_PARAM_IN_PLACE},
        },
    .infer = infer,
    .run = run,
    .backward = osm_zero_gradient,
};
