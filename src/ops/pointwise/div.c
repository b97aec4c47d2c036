#include "ops/pointwise/arithmetic.h"

static osm_status infer(osm_call *call) {
    osm_dtype dtype = OSM_NO_DTYPE;
    OSM_TRY(osm_promote(osm_rules(call), 2, call->inputs, &dtype));
    return osm_infer_pointwise(call, osm_kind_of(dtype) < OSM_KIND_FLOAT
                                         ? osm_default_dtype(osm_rules(call), OSM_KIND_FLOAT)
                                         : dtype);
}

static osm_status run(osm_call *call) {
    return osm_run_scaling(call, OSM_FUNCTION_DIV);
}

static osm_status backward(const osm_gradient *gradient) {
    if (gradient->input == 0)
        return osm_scaling_gradient(gradient, OSM_FUNCTION_DIV, 1);
    osm_operands operands;
    osm_begin_gradient(&operands, gradient, OSM_FUNCTION_DIVISOR_GRADIENT,
                       osm_resolve(OSM_WIDE, gradient->grad->dtype));
    osm_add_factor(&operands, gradient->call, 0);
    osm_add_factor(&operands, gradient->call, 1);
    return osm_finish_gradient(gradient, &operands);
}

const osm_op osm_op_div = {
    .name = "div",
    .summary = "self / other, in true division.",
    .details = "A real result is correctly rounded: nothing is multiplied by a reciprocal. Integers and bool "
               "give fp32, or fp64 by NumPy's rules, so dividing by 0 gives inf or NaN. A complex result is "
               "by Smith's method, in fp64. other is kept in fp32 as in mul.",
    .traits = OSM_OP_POINTWISE,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The dividend.", OSM_SET_ALL, OSM_OPERAND | OSM_PARAM_SAVED},
            {OSM_ROLE_INPUT, "other", "The divisor.", OSM_SET_ALL, OSM_OPERAND | OSM_PARAM_SAVED},
            {OSM_ROLE_OUTPUT, "out", "Of the broadcast shape.", OSM_SET_INEXACT, OSM_POINTWISE_OUT},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
