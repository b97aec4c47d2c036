#include "ops/call/operands.h"

void osm_begin_formula(osm_operands *operands, const osm_tensor *shaped, osm_function function,
                       osm_dtype dtype) {
    operands->formula = (osm_formula){function, dtype};
    operands->shaped = shaped;
    operands->count = 0;
}

void osm_add_operand(osm_operands *operands, const osm_tensor *tensor) {
    const int next = operands->count++;
    osm_view *view = operands->formula.operands[next] = &operands->views[next];
    osm_view_broadcast(view, tensor, operands->shaped->rank, operands->shaped->shape);
    if (!view->is_constant)
        return;
    view->dtype =
        osm_resolve(osm_signatures[operands->formula.function].takes[next], operands->formula.dtype);
    view->width = osm_width(view->dtype);
    view->data = operands->constants[next].bytes;
    operands->constants[next] = osm_element_cast(tensor->data, tensor->dtype, view->dtype);
}

void osm_add_constant(osm_operands *operands, const void *value, osm_dtype dtype) {
    osm_tensor number; /* of rank 0, so most of it is never read */
    number.data = (void *)value;
    number.dtype = dtype;
    number.device = (osm_device){OSM_DEVICE_NONE};
    number.rank = 0;
    osm_add_operand(operands, &number);
}

osm_status osm_map_to(const osm_call *call, const osm_operands *operands, const osm_tensor *out) {
    osm_view dst;
    osm_view_broadcast(&dst, out, operands->shaped->rank, operands->shaped->shape);
    return call->engines->map(call->context, &operands->formula, &dst);
}
