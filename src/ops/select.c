#include "ops/op.h"

enum {
    DIM,
    INDEX
};

static osm_status infer(osm_call *call) {
    const osm_tensor *self = call->inputs[0];
    const int64_t dim = call->attributes[DIM].as.i, index = call->attributes[INDEX].as.i;
    if (self->rank == 0)
        return OSM_FAIL(OSM_ERR_INDEX, "self has rank 0; expected an axis to select along");
    if (dim < -self->rank || dim >= self->rank)
        return OSM_FAIL(OSM_ERR_INDEX, "dim is %" PRId64 "; expected %d to %d for shape %s", dim, -self->rank,
                        self->rank - 1, OSM_SHAPE_TEXT(self));
    const int dropped = (int)(dim < 0 ? dim + self->rank : dim);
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
    if (self->data && call->input_extents[0].count > 0)
        view->data = (char *)self->data +
                     (index < 0 ? index + size : index) * self->strides[dropped] * osm_width(self->dtype);
    return OSM_OK;
}

const osm_op osm_op_select = {
    .name = "select",
    .summary = "The slice of self at index along dim, as a view without that axis.",
    .details = "No data moves. A negative dim or index counts from the end. Rank 0 is an error.",
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The tensor to look into.", OSM_SET_ALL},
            {OSM_ROLE_ATTRIBUTE, "dim", "The axis to drop.", .kind = OSM_VALUE_INT},
            {OSM_ROLE_ATTRIBUTE, "index", "The place along it.", .kind = OSM_VALUE_INT},
            {OSM_ROLE_OUTPUT, "view", "Shares self's memory.", OSM_SET_ALL, OSM_PARAM_VIEW},
        },
    .infer = infer,
};

osm_status osm_select(const osm_context *context, const osm_tensor *self, int64_t dim, int64_t index,
                      osm_tensor *view) {
    const osm_value attributes[] = {{OSM_VALUE_INT, .as.i = dim}, {OSM_VALUE_INT, .as.i = index}};
    return osm_op_call(context, &osm_op_select, &self, 1, attributes, 2, &view, 1);
}
