#include "ops/reduce/reduction.h"

static osm_status infer(osm_call *call) {
    return osm_infer_reduction(call, OSM_FOLD_SUM, OSM_BOOL);
}

static osm_status run(osm_call *call) {
    return osm_run_reduction(call, (osm_reduction){OSM_FOLD_MINIMUM}, OSM_BOOL);
}

const osm_op osm_op_all = {
    .name = "all",
    .summary = "Whether no element over some axes is zero.",
    .details =
        "Of nothing it is true. NaN is not zero, and -0 is. It stops reading once the answer is known.",
    .traits = OSM_OP_REDUCTION,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values.", OSM_SET_ALL},
            OSM_DIMS_PARAM,
            OSM_KEEPDIM_PARAM,
            {OSM_ROLE_OUTPUT, "out", "Without those axes.", OSM_SET_BOOL},
        },
    .infer = infer,
    .run = run,
};
