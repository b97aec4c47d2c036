#include "ops/call/gradient.h"
#include "ops/call/shapes.h"

enum {
    SELF,
    INDEX
};

static osm_status infer(osm_call *call) {
    const osm_tensor *self = call->inputs[SELF], *index = call->inputs[INDEX];
    const int64_t count = call->input_extents[INDEX].count;
    OSM_TRY(osm_find_axis("dim", call->attributes[0].as.i, (int)osm_max(self->rank, 1), self,
                          &call->length_axis));
    if (index->rank > 1)
        return OSM_FAIL(OSM_ERR_INDEX, "index has shape %s; expected rank 0 or 1", OSM_SHAPE_TEXT(index));
    if (self->rank == 0 && count != 1)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "index has %" PRId64 " elements; expected 1, since self has rank 0",
                        count);
    return osm_describe_spliced(&call->results[0], self, call->length_axis, self->rank > 0, self->rank > 0,
                                &count);
}

/* `whole` has self's shape, and `taken` the result's. */
static osm_status move(const osm_call *call, const osm_tensor *whole, const osm_tensor *taken,
                       bool is_backward) {
    static const int64_t one = 1; /* rank 0 is taken as one element */
    const int axis = call->length_axis;
    osm_view index, all, some;
    osm_view_broadcast(&all, whole, (int)osm_max(whole->rank, 1), whole->rank > 0 ? whole->shape : &one);
    osm_view_broadcast(&some, taken, all.rank, taken->rank > 0 ? taken->shape : &one);
    osm_view_of(&index, call->inputs[INDEX]);
    OSM_TRY(call->engines->check_indices(call->context, &index, all.shape[axis]));
    return is_backward ? call->engines->add_rows(call->context, &some, axis, &index, &all)
                       : call->engines->take(call->context, &all, axis, &index, &some);
}

static osm_status run(osm_call *call) {
    return move(call, call->inputs[SELF], call->outputs[0], false);
}

static osm_status backward(const osm_gradient *gradient) {
    return move(gradient->call, gradient->out, gradient->grad, true);
}

const osm_op osm_op_index_select = {
    .name = "index_select",
    .summary = "The entries of self along dim that index lists.",
    .details =
        "An index outside [0, size) is refused, even if the result is empty. A self of rank 0 is taken as"
        " one element.",
    .traits = OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_ATTRIBUTE, "dim", "The axis to index.", .kind = OSM_VALUE_INT},
            {OSM_ROLE_INPUT, "index", "Of rank 0 or 1.", OSM_SET_INDEX},
            {OSM_ROLE_OUTPUT, "out", "Like self, but as long as index along dim.", OSM_SET_ALL},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
