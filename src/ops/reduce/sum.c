#include "ops/reduce/reduction.h"

static osm_status infer(osm_call *call) {
    return osm_infer_reduction(call, OSM_FOLD_SUM, osm_sum_dtype(call));
}

static osm_status run(osm_call *call) {
    return osm_run_reduction(call, (osm_reduction){OSM_FOLD_SUM},
                             osm_term_dtype(call->inputs[0], call->outputs[0]));
}

static osm_status backward(const osm_gradient *gradient) {
    const osm_tensor grad = osm_with_kept_axes(gradient->call, gradient->grad);
    osm_view src, dst;
    osm_view_broadcast(&src, &grad, gradient->out->rank, gradient->out->shape);
    osm_view_of(&dst, gradient->out);
    return osm_copy_converting(gradient->call, &src, &dst);
}

const osm_op osm_op_sum = {
    .name = "sum",
    .summary = "The sum over some axes.",
    .details =
        "Floats are added in fp64, and fp64 in pairs of them, in an order that only the shape and "
        "strides decide, and then rounded once. An fp64 sum can still overflow on the way. Integers and bool "
        "give int64, and wrap; by NumPy's rules, unsigned ones give uint64. The sum of nothing is 0. "
        "A floating out of another dtype receives the sum rounded once to that dtype, and integers do "
        "not wrap on their way to it.",
    .traits = OSM_OP_REDUCTION | OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The terms.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            OSM_DIMS_PARAM,
            OSM_KEEPDIM_PARAM,
            {OSM_ROLE_OUTPUT, "out", "Without those axes.", OSM_SET_ALL, OSM_PARAM_CONVERTS},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
