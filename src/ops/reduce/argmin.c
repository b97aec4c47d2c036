#include "ops/reduce/reduction.h"

static osm_status infer(osm_call *call) {
    return osm_infer_reduction(call, OSM_FOLD_ARGMIN, OSM_INT64);
}

static osm_status run(osm_call *call) {
    return osm_run_reduction(call, (osm_reduction){OSM_FOLD_ARGMIN}, call->inputs[0]->dtype);
}

const osm_op osm_op_argmin = {
    .name = "argmin",
    .summary = "The index of the first least element along an axis.",
    .details = "NaN counts as least of all, and -0 equals 0. An empty axis is refused.",
    .traits = OSM_OP_REDUCTION,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values.", OSM_SET_REAL},
            {OSM_ROLE_ATTRIBUTE, "dim", "The axis. Without it, self is taken flat, in row-major order.",
             .kind = OSM_VALUE_INT, .flags = OSM_PARAM_OPTIONAL},
            OSM_KEEPDIM_PARAM,
            {OSM_ROLE_OUTPUT, "out", "Without that axis.", 1 << OSM_INT64},
        },
    .infer = infer,
    .run = run,
};
