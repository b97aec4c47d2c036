#include "ops/call/gradient.h"
#include "ops/call/shapes.h"

static osm_status infer(osm_call *call) {
    const osm_tensor *self = call->inputs[0];
    const osm_value *dims = &call->attributes[0];
    unsigned listed = ~0U;
    if (dims->kind != OSM_VALUE_NONE)
        OSM_TRY(osm_find_axes(dims, self, &listed));
    osm_tensor *view = &call->results[0];
    osm_tensor_assign(view, self);
    view->rank = 0;
    for (int axis = 0; axis < self->rank; axis++) {
        if (self->shape[axis] == 1 && listed >> axis & 1)
            continue;
        view->shape[view->rank] = self->shape[axis];
        view->strides[view->rank++] = self->strides[axis];
    }
    return OSM_OK;
}

const osm_op osm_op_squeeze = {
    .name = "squeeze",
    .summary = "self without axes of size 1, as a view.",
    .details = "No data moves. With dim, only the axes that it lists are dropped, and those of another size "
               "stay.",
    .traits = OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The tensor to look into.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_ATTRIBUTE, "dim", "The axes to drop. The default is all.", .kind = OSM_VALUE_INTS,
             .flags = OSM_PARAM_OPTIONAL},
            {OSM_ROLE_OUTPUT, "view", "Shares self's memory.", OSM_SET_ALL, OSM_PARAM_VIEW},
        },
    .infer = infer,
    .backward = osm_view_gradient,
};
