#include "ops/roots.h"

static osm_status run(osm_call *call) {
    return osm_run_root(call, OSM_FUNCTION_RSQRT);
}

static osm_status backward(const osm_gradient *gradient) {
    return osm_root_gradient(gradient, OSM_FUNCTION_RSQRT);
}

const osm_op osm_op_rsqrt = {
    .name = "rsqrt",
    .summary = "The reciprocal of the square root of each element.",
    .details =
        "Within 1 ULP, per part if complex. 0 gives inf, -0 gives -inf, inf gives 0 and a negative gives "
        "NaN. A complex 0 gives (inf, NaN). Dtypes and out work as in sqrt.",
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_OUTPUT, "out", "Of self's shape.", OSM_SET_FLOAT | OSM_SET_COMPLEX,
             OSM_PARAM_IN_PLACE | OSM_PARAM_CONVERTS},
        },
    .infer = osm_infer_root,
    .run = run,
    .backward = backward,
    .backward_needs_result = true,
};

osm_status osm_rsqrt(const osm_context *context, const osm_tensor *self, const osm_tensor *out) {
    osm_tensor *const outputs[] = {(osm_tensor *)out};
    return osm_op_call(context, &osm_op_rsqrt, &self, 1, NULL, 0, outputs, 1);
}
