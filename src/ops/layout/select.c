#include "ops/call/gradient.h"
#include "ops/call/shapes.h"

enum {
    DIM,
    INDEX
};

static osm_status infer(osm_call *call) {
    const osm_tensor *self = call->inputs[0];
    const int64_t dim = call->attributes[DIM].as.i, index = call->attributes[INDEX].as.i;
    if (self->rank == 0)
        return OSM_FAIL(OSM_ERR_INDEX, "self has rank 0; expected an axis to select along");
    int dropped = 0;
    OSM_TRY(osm_find_axis("dim", dim, self->rank, self, &dropped));
    const int64_t size = self->shape[dropped];
    if (index < -size || index >= size)
        return OSM_FAIL(OSM_ERR_INDEX,
                        "index is %" PRId64 "; expected one within the size %" PRId64 " of axis %d", index,
                        size, dropped);

    osm_tensor *view = &call->results[0];
    osm_tensor_assign(view, self);
    view->rank--;
    for (int axis = dropped; axis < view->rank; axis++) {
        view->shape[axis] = self->shape[axis + 1];
        view->strides[axis] = self->strides[axis + 1];
    }
    osm_advance_view(call, dropped, index < 0 ? index + size : index, view);
    return OSM_OK;
}

const osm_op osm_op_select = {
    .name = "select",
    .summary = "The slice of self at index along dim, as a view without that axis.",
    .details = "No data moves. A negative dim or index counts from the end. Rank 0 is an error.",
    .traits = OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The tensor to look into.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_ATTRIBUTE, "dim", "The axis to drop.", .kind = OSM_VALUE_INT},
            {OSM_ROLE_ATTRIBUTE, "index", "The place along it.", .kind = OSM_VALUE_INT},
            {OSM_ROLE_OUTPUT, "view", "Shares self's memory.", OSM_SET_ALL, OSM_PARAM_VIEW},
        },
    .infer = infer,
    .backward = osm_view_gradient,
};
