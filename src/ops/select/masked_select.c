#include "ops/call/gradient.h"
#include "ops/select/selection.h"

enum {
    SELF,
    MASK
};
enum {
    OUT,
    COUNT
};

static osm_status infer(osm_call *call) {
    osm_shape shape;
    int64_t most = call->input_extents[SELF].count;
    if (!osm_same_shape(call->inputs[SELF], call->inputs[MASK])) {
        OSM_TRY(osm_broadcast_shape("self", call->inputs[SELF], "mask", call->inputs[MASK], &shape));
        most = osm_element_count(shape.rank, shape.sizes);
    }
    osm_describe_dense(&call->results[OUT], call->inputs[SELF]->dtype, 1, &most);
    return osm_infer_count(call, COUNT, OSM_INT64, most);
}

static osm_status run(osm_call *call) {
    osm_view self, mask;
    OSM_TRY(osm_view_self_and_mask(call, &self, &mask));
    return osm_run_selection(call, &self, &mask, &osm_not_zero, (osm_selection_outputs){OUT, -1, COUNT});
}

static osm_status backward(const osm_gradient *gradient) {
    osm_view self, mask;
    OSM_TRY(osm_view_self_and_mask(gradient->call, &self, &mask));
    return osm_selection_gradient(gradient, &mask, &osm_not_zero, false);
}

const osm_op osm_op_masked_select = {
    .name = "masked_select",
    .summary = "The elements of self where mask is true, as a 1-D tensor.",
    .details =
        "self and mask broadcast against each other, in both directions. Elements come in row-major order, "
        "whatever the strides. Without out, the call only counts. If out is too short it stays untouched, "
        "the call fails, and count receives the length needed.",
    .traits = OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_INPUT, "mask", "Non-zero is true.", OSM_SET_INTEGRAL, OSM_PARAM_MASK},
            {OSM_ROLE_OUTPUT, "out", "1-D, of self's dtype.", OSM_SET_ALL,
             OSM_PARAM_VARIABLE_LENGTH | OSM_PARAM_OPTIONAL},
            {OSM_ROLE_OUTPUT, "count", "How many were selected.", OSM_SET_INDEX,
             OSM_PARAM_COUNT | OSM_PARAM_CONVERTS},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
