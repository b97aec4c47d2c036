#include "ops/call/gradient.h"
#include "ops/call/shapes.h"
#include "ops/select/row_selection.h"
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
    const osm_tensor *self = call->inputs[SELF], *mask = call->inputs[MASK];
    const int64_t dim = call->attributes[0].as.i;
    call->length_axis = self->rank; /* a mask of rank 0 may add a last axis */
    if (mask->rank > 0 || dim != self->rank)
        OSM_TRY(osm_find_axis("dim", dim, self->rank, self, &call->length_axis));
    bool matches = call->length_axis + mask->rank <= self->rank;
    for (int i = 0; matches && i < mask->rank; i++)
        matches = mask->shape[i] == self->shape[call->length_axis + i];
    if (!matches)
        return OSM_FAIL(OSM_ERR_ARGUMENT,
                        "mask has shape %s; expected the sizes of self's %s from axis %d on",
                        OSM_SHAPE_TEXT(mask), OSM_SHAPE_TEXT(self), call->length_axis);
    OSM_TRY(osm_describe_spliced(&call->results[OUT], self, call->length_axis, mask->rank, 1,
                                 &call->input_extents[MASK].count));
    return osm_infer_count(call, COUNT, OSM_INT64, call->input_extents[MASK].count);
}

static osm_status deliver(osm_call *call, const osm_selection *selection) {
    if (!call->outputs[OUT])
        return OSM_OK;
    OSM_TRY(osm_reserve_output(call, OUT, selection->count));
    return osm_pack_rows(call, selection, call->inputs[SELF], call->outputs[OUT]);
}

static osm_status run(osm_call *call) {
    osm_selection selection;
    OSM_TRY(osm_build_row_selection(call, &selection));
    return osm_finish_selection(call, &selection, COUNT, deliver(call, &selection));
}

static osm_status backward(const osm_gradient *gradient) {
    return osm_unpack_rows(gradient->call, "grad", gradient->grad, &osm_zero, gradient->out);
}

const osm_op osm_op_compress = {
    .name = "compress",
    .summary = "The whole rows of self where mask is true: NumPy's self[mask], at any axis.",
    .details = "mask has the shape of self's axes from dim on, as many as it has, and they become one axis. "
               "Capacity works as in masked_select, along that axis. osm_compress_many does this to several "
               "tensors with one pass over the mask.",
    .traits = OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_INPUT, "mask", "Non-zero is true.", OSM_SET_INTEGRAL, OSM_PARAM_MASK},
            {OSM_ROLE_ATTRIBUTE, "dim", "The first axis that mask covers.", .kind = OSM_VALUE_INT,
             .flags = OSM_PARAM_OPTIONAL | OSM_PARAM_LENGTH_AXIS, .fallback = {OSM_VALUE_INT}},
            {OSM_ROLE_OUTPUT, "out", "Of self's dtype.", OSM_SET_ALL,
             OSM_PARAM_VARIABLE_LENGTH | OSM_PARAM_OPTIONAL},
            {OSM_ROLE_OUTPUT, "count", "How many were selected.", OSM_SET_INDEX,
             OSM_PARAM_COUNT | OSM_PARAM_CONVERTS},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
