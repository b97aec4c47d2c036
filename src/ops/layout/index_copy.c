#include "core/overlap.h"
#include "ops/call/gradient.h"
#include "ops/layout/indexed.h"

enum {
    SELF,
    INDEX,
    SOURCE
};

static osm_status infer(osm_call *call) {
    const osm_tensor *self = call->inputs[SELF], *source = call->inputs[SOURCE];
    const int64_t count = call->input_extents[INDEX].count;
    OSM_TRY(osm_infer_indexed(call));
    if (source->dtype != self->dtype)
        return osm_refuse_dtype("source", source->dtype, (uint64_t)1 << self->dtype);
    bool matches = osm_max(source->rank, 1) == osm_max(self->rank, 1);
    for (int axis = 0; matches && axis < source->rank; axis++)
        matches = axis == call->length_axis || source->shape[axis] == self->shape[axis];
    if (!matches)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "source has shape %s; expected self's %s, but for axis %d",
                        OSM_SHAPE_TEXT(source), OSM_SHAPE_TEXT(self), call->length_axis);
    if (count != (source->rank > 0 ? source->shape[call->length_axis] : 1))
        return OSM_FAIL(OSM_ERR_INDEX,
                        "index has %" PRId64
                        " elements; expected one for each entry of source's %s along axis %d",
                        count, OSM_SHAPE_TEXT(source), call->length_axis);
    osm_describe_like(&call->results[0], self->dtype, self);
    return OSM_OK;
}

static osm_status run(osm_call *call) {
    for (int i = INDEX; i <= SOURCE; i++)
        if (call->input_extents[i].count > 0 && osm_same_elements(call->outputs[0], call->inputs[i]))
            return OSM_FAIL(OSM_ERR_ARGUMENT, "out overlaps %s; expected separate memory",
                            call->input_params[i]->name);
    return osm_move_indexed(call, OSM_INDEX_PUT, call->outputs[0], call->inputs[SOURCE], call->inputs[SELF]);
}

static osm_status backward(const osm_gradient *gradient) {
    const osm_tensor zero = osm_number(&osm_zero, gradient->grad->dtype);
    return gradient->input == SELF
               ? osm_move_indexed(gradient->call, OSM_INDEX_PUT, gradient->out, &zero, gradient->grad)
               : osm_move_indexed(gradient->call, OSM_INDEX_TAKE_LAST, gradient->grad, gradient->out, NULL);
}

const osm_op osm_op_index_copy = {
    .name = "index_copy",
    .summary = "self, with the entries along dim that index lists replaced by source's.",
    .details =
        "Where an index repeats, the last wins, and only that entry of source gets a gradient. An index "
        "outside [0, size) is refused. A self or source of rank 0 is taken as one element. out may be self.",
    .traits = OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values that stay.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_ATTRIBUTE, "dim", "The axis to index.", .kind = OSM_VALUE_INT},
            {OSM_ROLE_INPUT, "index", "Of rank 0 or 1.", OSM_SET_INDEX},
            {OSM_ROLE_INPUT, "source", "Like self, but as long as index along dim.", OSM_SET_ALL,
             OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_OUTPUT, "out", "Like self.", OSM_SET_ALL, OSM_PARAM_IN_PLACE},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
