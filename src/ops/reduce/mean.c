#include "ops/reduce/reduction.h"

static osm_status infer(osm_call *call) {
    const osm_dtype dtype = call->inputs[0]->dtype;
    const bool is_whole = osm_dtype_in(dtype, OSM_SET_INTEGRAL);
    if (is_whole && osm_rules(call) != OSM_PROMOTE_NUMPY)
        return osm_refuse_dtype("self", dtype, OSM_SET_INEXACT);
    return osm_infer_reduction(call, OSM_FOLD_SUM, is_whole ? OSM_FP64 : dtype);
}

static osm_status run(osm_call *call) {
    return osm_run_reduction(call, (osm_reduction){OSM_FOLD_SUM, .averages = true},
                             osm_term_dtype(call->inputs[0], call->outputs[0]));
}

static osm_status backward(const osm_gradient *gradient) {
    const osm_tensor grad = osm_with_kept_axes(gradient->call, gradient->grad);
    const int64_t terms =
        gradient->call->input_extents[0].count / osm_max(osm_element_count(grad.rank, grad.shape), 1);
    const bool is_exact = grad.dtype == OSM_FP32 && terms <= 1 << 24;
    osm_operands operands;
    osm_begin_formula(&operands, gradient->out, OSM_FUNCTION_DIV,
                      is_exact ? OSM_FP32 : osm_resolve(OSM_WIDE, grad.dtype));
    osm_add_operand(&operands, &grad);
    osm_add_constant(&operands, &terms, OSM_INT64);
    return osm_map_to(gradient->call, &operands, gradient->out);
}

const osm_op osm_op_mean = {
    .name = "mean",
    .summary = "The mean over some axes.",
    .details = "It adds as sum does, and divides before it rounds. The mean of nothing is NaN. Integers and "
               "bool are refused, except by NumPy's rules, which give fp64.",
    .traits = OSM_OP_REDUCTION | OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The terms.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            OSM_DIMS_PARAM,
            OSM_KEEPDIM_PARAM,
            {OSM_ROLE_OUTPUT, "out", "Without those axes.", OSM_SET_INEXACT, OSM_PARAM_CONVERTS},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
