#include "ops/call/gradient.h"
#include "ops/call/number.h"
#include "ops/call/shapes.h"

enum {
    SELF,
    MASK
};

static osm_status infer(osm_call *call) {
    osm_element value;
    OSM_TRY(osm_element_from("value", call->attributes[0], call->inputs[SELF]->dtype, &value));
    return osm_infer_broadcast(call, 2, SELF);
}

static osm_status run(osm_call *call) {
    osm_element value;
    osm_operands operands;
    const osm_dtype dtype = call->inputs[SELF]->dtype;
    OSM_TRY(osm_element_from("value", call->attributes[0], dtype, &value));
    osm_begin_formula(&operands, &call->results[0], OSM_FUNCTION_CHOOSE, dtype);
    osm_add_operand(&operands, call->inputs[MASK]);
    osm_add_constant(&operands, &value, dtype);
    osm_add_operand(&operands, call->inputs[SELF]);
    return osm_map_to(call, &operands, call->outputs[0]);
}

static osm_status backward(const osm_gradient *gradient) {
    return osm_broadcast_gradient(gradient, gradient->call->inputs[MASK], false);
}

const osm_op osm_op_masked_fill = {
    .name = "masked_fill",
    .summary = "self, with value where mask is true.",
    .details =
        "self and mask broadcast against each other. A value that the dtype cannot hold is refused: one "
        "out of range, a fraction for an integer, or an imaginary part for a real. Floats round, and for "
        "bool anything but zero is true.",
    .traits = OSM_OP_POINTWISE | OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values that stay.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_INPUT, "mask", "Non-zero is true.", OSM_SET_INTEGRAL, OSM_PARAM_MASK},
            {OSM_ROLE_ATTRIBUTE, "value", "What replaces the others.", .kind = OSM_VALUE_NUMBER},
            {OSM_ROLE_OUTPUT, "out", "Of the broadcast shape and self's dtype.", OSM_SET_ALL,
             OSM_PARAM_IN_PLACE},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
