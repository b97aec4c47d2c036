#include "ops/call/gradient.h"
#include "ops/call/shapes.h"

enum {
    DIM,
    START,
    LENGTH
};

static osm_status infer(osm_call *call) {
    const osm_tensor *self = call->inputs[0];
    const int64_t start = call->attributes[START].as.i, length = call->attributes[LENGTH].as.i;
    int axis = 0;
    OSM_TRY(osm_find_axis("dim", call->attributes[DIM].as.i, self->rank, self, &axis));
    const int64_t size = self->shape[axis];
    if (start < -size || start > size)
        return OSM_FAIL(OSM_ERR_INDEX,
                        "start is %" PRId64 "; expected one within the size %" PRId64 " of axis %d", start,
                        size, axis);
    const int64_t first = start < 0 ? start + size : start;
    if (length < 0 || length > size - first)
        return OSM_FAIL(OSM_ERR_ARGUMENT,
                        "length is %" PRId64 "; expected 0 to the %" PRId64 " that are left from start",
                        length, size - first);
    osm_tensor_assign(&call->results[0], self);
    call->results[0].shape[axis] = length;
    osm_advance_view(call, axis, first, &call->results[0]);
    return OSM_OK;
}

const osm_op osm_op_narrow = {
    .name = "narrow",
    .summary = "The length entries of self from start along dim, as a view.",
    .details = "No data moves. A negative dim or start counts from the end.",
    .traits = OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The tensor to look into.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_ATTRIBUTE, "dim", "The axis to shorten.", .kind = OSM_VALUE_INT},
            {OSM_ROLE_ATTRIBUTE, "start", "The first entry.", .kind = OSM_VALUE_INT},
            {OSM_ROLE_ATTRIBUTE, "length", "How many.", .kind = OSM_VALUE_INT},
            {OSM_ROLE_OUTPUT, "view", "Shares self's memory.", OSM_SET_ALL, OSM_PARAM_VIEW},
        },
    .infer = infer,
    .backward = osm_view_gradient,
};
