#include "ops/reduce/reduction.h"

static osm_status infer(osm_call *call) {
    return osm_infer_reduction(call, OSM_FOLD_MINIMUM, call->inputs[0]->dtype);
}

static osm_status run(osm_call *call) {
    return osm_run_reduction(call, (osm_reduction){OSM_FOLD_MINIMUM}, call->inputs[0]->dtype);
}

const osm_op osm_op_amin = {
    .name = "amin",
    .summary = "The least element over some axes.",
    .details =
        "NaN is passed on, and -0 is below +0. An empty axis is refused. Equal elements share the gradient.",
    .traits = OSM_OP_REDUCTION,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values.", OSM_SET_REAL, OSM_PARAM_DIFFERENTIABLE | OSM_PARAM_SAVED},
            OSM_DIMS_PARAM,
            OSM_KEEPDIM_PARAM,
            {OSM_ROLE_OUTPUT, "out", "Without those axes, and of self's dtype.", OSM_SET_REAL,
             OSM_PARAM_SAVED},
        },
    .infer = infer,
    .run = run,
    .backward = osm_extremes_gradient,
};
