#include "ops/call/gradient.h"
#include "ops/call/shapes.h"

enum {
    CONDITION,
    SELF,
    OTHER
};

static osm_status infer(osm_call *call) {
    if (call->inputs[OTHER]->dtype != call->inputs[SELF]->dtype)
        return osm_refuse_dtype("other", call->inputs[OTHER]->dtype,
                                (uint64_t)1 << call->inputs[SELF]->dtype);
    return osm_infer_broadcast(call, 3, SELF);
}

static osm_status run(osm_call *call) {
    osm_view inputs[3], out;
    for (int i = 0; i < 3; i++)
        osm_view_as_result(&inputs[i], call, call->inputs[i]);
    osm_view_of(&out, call->outputs[0]);
    return call->engines->blend(call->context, &inputs[CONDITION], &inputs[SELF], &inputs[OTHER], &out);
}

static osm_status backward(const osm_gradient *gradient) {
    return osm_broadcast_gradient(gradient, gradient->call->inputs[CONDITION], gradient->input == SELF);
}

const osm_op osm_op_where = {
    .name = "where",
    .summary = "self where condition is true, and other elsewhere.",
    .details = "All three broadcast against each other. Elements keep their bits.",
    .traits = OSM_OP_POINTWISE | OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "condition", "Non-zero is true.", OSM_SET_INTEGRAL},
            {OSM_ROLE_INPUT, "self", "For true.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_INPUT, "other", "For false. Of self's dtype.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_OUTPUT, "out", "Of the broadcast shape and self's dtype.", OSM_SET_ALL,
             OSM_PARAM_IN_PLACE},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
