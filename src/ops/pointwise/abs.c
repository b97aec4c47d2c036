#include "ops/pointwise/pointwise.h"

static osm_status infer(osm_call *call) {
    return osm_infer_pointwise(call, osm_part_dtype(call->inputs[0]->dtype));
}

static osm_status run(osm_call *call) {
    const osm_dtype dtype = call->inputs[0]->dtype;
    return osm_run_function(call,
                            dtype == OSM_BOOL                      ? OSM_FUNCTION_SIGN
                            : osm_dtype_in(dtype, OSM_SET_COMPLEX) ? OSM_FUNCTION_MODULUS
                                                                   : OSM_FUNCTION_ABS,
                            dtype);
}

static osm_status backward(const osm_gradient *gradient) {
    const osm_tensor *self = gradient->call->inputs[0];
    osm_operands operands;
    osm_begin_gradient(&operands, gradient, OSM_FUNCTION_ABS_GRADIENT,
                       osm_dtype_in(self->dtype, OSM_SET_COMPLEX) ? OSM_COMPLEX128 : self->dtype);
    osm_add_operand(&operands, self);
    return osm_finish_gradient(gradient, &operands);
}

const osm_op osm_op_abs = {
    .name = "abs",
    .summary = "The absolute value of each element.",
    .details =
        "Of a float, only the sign bit changes. A signed dtype's least integer stays as it is. A complex "
        "gives the dtype of its parts, within 1 ULP and with no overflow in between. The gradient at 0 is 0.",
    .traits = OSM_OP_POINTWISE,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE | OSM_PARAM_SAVED},
            {OSM_ROLE_OUTPUT, "out", "Of self's shape.", OSM_SET_ALL, OSM_POINTWISE_OUT},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
