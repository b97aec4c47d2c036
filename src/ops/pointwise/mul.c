#include "ops/pointwise/arithmetic.h"

static osm_status infer(osm_call *call) {
    OSM_TRY(osm_infer_promoted(call));
    return osm_check_integers(call);
}

static osm_status run(osm_call *call) {
    return osm_run_scaling(call, OSM_FUNCTION_MUL);
}

static osm_status backward(const osm_gradient *gradient) {
    return osm_scaling_gradient(gradient, OSM_FUNCTION_MUL, gradient->input == 0);
}

const osm_op osm_op_mul = {
    .name = "mul",
    .summary = "self * other.",
    .details = "A real result is correctly rounded, integers wrap as in add, and for bool it is and. A "
               "complex one is "
               "the plain formula, in fp64. By PyTorch's rules, an other that is a number or has rank 0 is "
               "kept in fp32 for an fp16 or bf16 result.",
    .traits = OSM_OP_POINTWISE,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The first factor.", OSM_SET_ALL, OSM_OPERAND | OSM_PARAM_SAVED},
            {OSM_ROLE_INPUT, "other", "The second factor.", OSM_SET_ALL, OSM_OPERAND | OSM_PARAM_SAVED},
            {OSM_ROLE_OUTPUT, "out", "Of the broadcast shape.", OSM_SET_ALL, OSM_POINTWISE_OUT},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
