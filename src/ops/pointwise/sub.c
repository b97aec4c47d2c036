#include "ops/pointwise/arithmetic.h"

static osm_status infer(osm_call *call) {
    OSM_TRY(osm_infer_sum(call, true));
    return call->results[0].dtype != OSM_BOOL
               ? OSM_OK
               : OSM_FAIL(OSM_ERR_DTYPE, "self and other both have dtype bool; expected one of another");
}

static osm_status run(osm_call *call) {
    return osm_run_sum(call, true);
}

static osm_status backward(const osm_gradient *gradient) {
    return osm_sum_gradient(gradient, true);
}

const osm_op osm_op_sub = {
    .name = "sub",
    .summary = "self - alpha * other.",
    .details = "It rounds and wraps as add does. Two bools are refused.",
    .traits = OSM_OP_POINTWISE | OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "What is subtracted from.", OSM_SET_ALL, OSM_OPERAND},
            {OSM_ROLE_INPUT, "other", "What is subtracted.", OSM_SET_ALL, OSM_OPERAND},
            {OSM_ROLE_ATTRIBUTE, "alpha",
             "What other is multiplied by. Of no higher kind than the result, or an integer.",
             .kind = OSM_VALUE_NUMBER, .flags = OSM_PARAM_OPTIONAL, .fallback = {OSM_VALUE_INT, .as.i = 1}},
            {OSM_ROLE_OUTPUT, "out", "Of the broadcast shape.", OSM_SET_NUMERIC, OSM_POINTWISE_OUT},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
