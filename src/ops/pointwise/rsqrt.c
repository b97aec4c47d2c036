#include "ops/pointwise/roots.h"

static osm_status run(osm_call *call) {
    return osm_run_function(call, OSM_FUNCTION_RSQRT, call->results[0].dtype);
}

static osm_status backward(const osm_gradient *gradient) {
    return osm_root_gradient(gradient, OSM_FUNCTION_RSQRT_GRADIENT);
}

const osm_op osm_op_rsqrt = {
    .name = "rsqrt",
    .summary = "The reciprocal of the square root of each element.",
    .details =
        "Within 1 ULP, per part if complex. 0 gives inf, -0 gives -inf, inf gives 0 and a negative gives "
        "NaN. A complex 0 gives (inf, NaN). Dtypes and out work as in sqrt.",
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
