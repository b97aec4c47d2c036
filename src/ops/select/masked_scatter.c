#include "core/overlap.h"
#include "ops/call/gradient.h"
#include "ops/call/number.h"
#include "ops/call/shapes.h"
#include "ops/select/selection.h"

enum {
    SELF,
    MASK,
    SOURCE
};

static osm_status infer(osm_call *call) {
    if (call->inputs[SOURCE]->dtype != call->inputs[SELF]->dtype)
        return osm_refuse_dtype("source", call->inputs[SOURCE]->dtype,
                                (uint64_t)1 << call->inputs[SELF]->dtype);
    return osm_infer_broadcast(call, 2, SELF);
}

static osm_status require_enough(int64_t length, int64_t selected) {
    return length >= selected ? OSM_OK
                              : OSM_FAIL(OSM_ERR_ARGUMENT,
                                         "source has %" PRId64 " elements; expected at least the %" PRId64
                                         " that mask selects",
                                         length, selected);
}

static osm_status run(osm_call *call) {
    osm_view self, mask, source, out;
    osm_view_as_result(&self, call, call->inputs[SELF]);
    osm_view_as_result(&mask, call, call->inputs[MASK]);
    osm_view_of(&source, call->inputs[SOURCE]);
    osm_view_of(&out, call->outputs[0]);
    if (out.count > 0 && osm_same_elements(call->outputs[0], call->inputs[SOURCE]))
        return OSM_FAIL(OSM_ERR_ARGUMENT, "out overlaps source; expected separate memory");
    osm_selection selection;
    OSM_TRY(
        call->engines->build_selection(call->context, NULL, &mask, &osm_not_zero, 2 * out.width, &selection));
    osm_status status = require_enough(source.count, selection.count);
    if (status == OSM_OK)
        status = call->engines->expand(call->context, &selection, &source, &self, &out);
    call->engines->release(call->context, &selection);
    return status;
}

static osm_status check_source_length(const osm_call *call) {
    const int64_t length = call->input_extents[SOURCE].count;
    osm_view mask;
    osm_view_as_result(&mask, call, call->inputs[MASK]);
    if (length >= mask.count)
        return OSM_OK;
    osm_selection selection;
    OSM_TRY(call->engines->build_selection(call->context, NULL, &mask, &osm_not_zero, 0, &selection));
    call->engines->release(call->context, &selection);
    return require_enough(length, selection.count);
}

static osm_status backward(const osm_gradient *gradient) {
    const osm_call *call = gradient->call;
    if (gradient->input == SELF)
        return osm_broadcast_gradient(gradient, call->inputs[MASK], false);
    OSM_TRY(check_source_length(call));
    osm_view grad, mask, out, zero;
    osm_view_of(&grad, gradient->grad);
    osm_view_as_result(&mask, call, call->inputs[MASK]);
    osm_view_of(&out, gradient->out);
    osm_view_constant(&zero, &osm_zero, &out);
    return call->engines->select_into(call->context, &grad, &mask, &osm_not_zero,
                                      &(osm_buffers){&out, .padding = &zero});
}

const osm_op osm_op_masked_scatter = {
    .name = "masked_scatter",
    .summary = "self, with the elements where mask is true replaced by those of source, in order.",
    .details =
        "self and mask broadcast against each other. source is taken flat, in row-major order, and must "
        "have at least as many elements as mask selects. out may be self.",
    .traits = OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values that stay.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_INPUT, "mask", "Non-zero is true.", OSM_SET_INTEGRAL, OSM_PARAM_MASK},
            {OSM_ROLE_INPUT, "source", "Of self's dtype.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_OUTPUT, "out", "Of the broadcast shape and self's dtype.", OSM_SET_ALL,
             OSM_PARAM_IN_PLACE},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
