#include "ops/call/shapes.h"
#include "ops/reduce/reduction.h"

static osm_status infer(osm_call *call) {
    const osm_tensor *self = call->inputs[0];
    OSM_TRY(osm_find_axis("dim", call->attributes[0].as.i, (int)osm_max(self->rank, 1), self,
                          &call->length_axis));
    osm_describe_like(&call->results[0], osm_sum_dtype(call), self);
    return osm_check_out_kind(call, call->results[0].dtype);
}

static osm_status cumulate(const osm_call *call, const osm_tensor *terms, const osm_tensor *sums,
                           bool from_end) {
    const int axis = call->length_axis;
    osm_view views[2];
    osm_view_of(&views[0], terms);
    osm_view_of(&views[1], sums);
    for (int i = 0; i < 2 && from_end && terms->rank > 0; i++)
        osm_view_reverse(&views[i], axis);
    const osm_formula formula = {OSM_FUNCTION_IDENTITY, osm_term_dtype(terms, sums), {&views[0]}};
    return call->engines->reduce(
        call->context, &(osm_reduction){OSM_FOLD_SUM, 1U << axis, formula, .cumulates = true}, &views[1]);
}

static osm_status run(osm_call *call) {
    return cumulate(call, call->inputs[0], call->outputs[0], false);
}

static osm_status backward(const osm_gradient *gradient) {
    return cumulate(gradient->call, gradient->grad, gradient->out, true);
}

const osm_op osm_op_cumsum = {
    .name = "cumsum",
    .summary = "The running sums along an axis.",
    .details = "Terms are added in order, in the wider type that sum uses, and each sum is rounded once. The "
               "result's dtype, and an out of another, are as in sum.",
    .traits = OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The terms.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_ATTRIBUTE, "dim", "The axis.", .kind = OSM_VALUE_INT},
            {OSM_ROLE_OUTPUT, "out", "Of self's shape.", OSM_SET_ALL,
             OSM_PARAM_IN_PLACE | OSM_PARAM_CONVERTS},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
