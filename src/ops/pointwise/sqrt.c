#include "ops/pointwise/roots.h"

static osm_status run(osm_call *call) {
    return osm_run_function(call, OSM_FUNCTION_SQRT, call->inputs[0]->dtype);
}

static osm_status backward(const osm_gradient *gradient) {
    return osm_root_gradient(gradient, OSM_FUNCTION_SQRT_GRADIENT);
}

const osm_op osm_op_sqrt = {
    .name = "sqrt",
    .summary = "The square root of each element.",
    .details =
        "Correctly rounded for fp16, bf16, fp32 and fp64. A negative gives NaN, -0 gives -0 and inf gives "
        "inf. "
        "Integers and bool are converted to fp32, and give fp32. Complex roots follow C's Annex G on the "
        "branch cut and for non-finite values, never overflow in between, and are within 2 ULP per part. An "
        "out of another dtype receives that result, converted; a complex result needs a complex out.",
    .traits = OSM_OP_POINTWISE,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_OUTPUT, "out", "Of self's shape.", OSM_SET_FLOAT | OSM_SET_COMPLEX,
             OSM_PARAM_IN_PLACE | OSM_PARAM_CONVERTS | OSM_PARAM_SAVED},
        },
    .infer = osm_infer_root,
    .run = run,
    .backward = backward,
};
