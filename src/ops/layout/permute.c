#include "ops/call/gradient.h"
#include "ops/call/shapes.h"

static osm_status infer(osm_call *call) {
    const osm_tensor *self = call->inputs[0];
    const osm_value *dims = &call->attributes[0];
    if (dims->as.ints.count != (size_t)self->rank)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "dims has %zu entries; expected one for each axis of shape %s",
                        dims->as.ints.count, OSM_SHAPE_TEXT(self));
    osm_tensor *view = &call->results[0];
    osm_tensor_assign(view, self);
    unsigned listed = 0;
    for (int place = 0; place < self->rank; place++) {
        int axis = 0;
        OSM_TRY(osm_find_axis("an entry of dims", dims->as.ints.items[place], self->rank, self, &axis));
        if (listed >> axis & 1)
            return OSM_FAIL(OSM_ERR_ARGUMENT, "dims lists axis %d twice; expected each once", axis);
        listed |= 1U << axis;
        view->shape[place] = self->shape[axis];
        view->strides[place] = self->strides[axis];
    }
    return OSM_OK;
}

const osm_op osm_op_permute = {
    .name = "permute",
    .summary = "self with its axes in another order, as a view.",
    .details =
        "No data moves. Axis i of the view is axis dims[i] of self, and a negative one counts from the "
        "end.",
    .traits = OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The tensor to look into.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_ATTRIBUTE, "dims", "Each axis once.", .kind = OSM_VALUE_INTS},
            {OSM_ROLE_OUTPUT, "view", "Shares self's memory.", OSM_SET_ALL, OSM_PARAM_VIEW},
        },
    .infer = infer,
    .backward = osm_view_gradient,
};
