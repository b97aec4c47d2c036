#include "ops/pointwise/arithmetic.h"

static osm_status infer(osm_call *call) {
    return osm_infer_sum(call, false);
}

static osm_status run(osm_call *call) {
    return osm_run_sum(call, false);
}

static osm_status backward(const osm_gradient *gradient) {
    return osm_sum_gradient(gradient, false);
}

const osm_op osm_op_add = {
    .name = "add",
    .summary = "self + alpha * other.",
    .details = "A real result is rounded once, from the exact value. Integers wrap. So does a number "
               "that their dtype cannot hold, except that NumPy's rules refuse it. Such an alpha is refused, "
               "but PyTorch's rules let a negative one wrap in an unsigned dtype that holds its magnitude. "
               "For bool it is or. By PyTorch's rules, alpha is kept in fp32 "
               "for an fp16 or bf16 result.",
    .traits = OSM_OP_POINTWISE | OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The first term.", OSM_SET_ALL, OSM_OPERAND},
            {OSM_ROLE_INPUT, "other", "The second term.", OSM_SET_ALL, OSM_OPERAND},
            {OSM_ROLE_ATTRIBUTE, "alpha",
             "What other is multiplied by. Of no higher kind than the result, or an integer.",
             .kind = OSM_VALUE_NUMBER, .flags = OSM_PARAM_OPTIONAL, .fallback = {OSM_VALUE_INT, .as.i = 1}},
            {OSM_ROLE_OUTPUT, "out", "Of the broadcast shape.", OSM_SET_ALL, OSM_POINTWISE_OUT},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
