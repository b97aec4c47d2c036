#include "ops/call/gradient.h"

#include "ops/call/number.h"

osm_status osm_zero_gradient(const osm_gradient *gradient) {
    osm_view out, zero;
    osm_view_of(&out, gradient->out);
    osm_view_constant(&zero, &osm_zero, &out);
    return gradient->call->engines->copy(gradient->call->context, &zero, &out);
}

osm_status osm_view_gradient(const osm_gradient *gradient) {
    osm_call *call = gradient->call;
    call->inputs[0] = gradient->out;
    OSM_TRY(call->op->infer(call));
    osm_view grad, part;
    osm_view_of(&grad, gradient->grad);
    osm_view_of(&part, &call->results[0]);
    if (part.count < call->input_extents[0].count)
        OSM_TRY(osm_zero_gradient(gradient));
    return call->engines->copy(call->context, &grad, &part);
}

void osm_begin_gradient(osm_operands *operands, const osm_gradient *gradient, osm_function function,
                        osm_dtype dtype) {
    osm_begin_formula(operands, gradient->grad, function, dtype);
    osm_add_operand(operands, gradient->grad);
}

bool osm_gradient_is_sum(const osm_gradient *gradient) {
    return osm_element_count(gradient->out->rank, gradient->out->shape) !=
           osm_element_count(gradient->grad->rank, gradient->grad->shape);
}

osm_status osm_sum_to_input(const osm_gradient *gradient, osm_reduction *sum) {
    const osm_view *terms = sum->terms.operands[0];
    const osm_tensor *out = gradient->out;
    int64_t shape[OSM_MAX_RANK];
    for (int axis = 0, own = out->rank - terms->rank; axis < terms->rank; axis++, own++) {
        shape[axis] = own >= 0 ? out->shape[own] : 1;
        sum->axes |= (unsigned)(shape[axis] == 1) << axis;
    }
    osm_view dst;
    osm_view_broadcast(&dst, out, terms->rank, shape);
    return gradient->call->engines->reduce(gradient->call->context, sum, &dst);
}

osm_status osm_finish_gradient(const osm_gradient *gradient, const osm_operands *operands) {
    return osm_gradient_is_sum(gradient)
               ? osm_sum_to_input(gradient, &(osm_reduction){OSM_FOLD_SUM, .terms = operands->formula})
               : osm_map_to(gradient->call, operands, gradient->out);
}

osm_status osm_broadcast_gradient(const osm_gradient *gradient, const osm_tensor *mask, bool wanted) {
    const osm_tensor *grad = gradient->grad;
    const osm_tensor zero = osm_number(&osm_zero, grad->dtype);
    osm_operands operands;
    osm_begin_formula(&operands, grad, mask ? OSM_FUNCTION_CHOOSE : OSM_FUNCTION_IDENTITY, grad->dtype);
    osm_add_operand(&operands, mask ? mask : grad);
    if (mask) {
        osm_add_operand(&operands, wanted ? grad : &zero);
        osm_add_operand(&operands, wanted ? &zero : grad);
    } else if (!osm_gradient_is_sum(gradient)) {
        osm_view out;
        osm_view_broadcast(&out, gradient->out, grad->rank, grad->shape);
        return osm_copy_converting(gradient->call, &operands.views[0], &out);
    }
    return osm_finish_gradient(gradient, &operands);
}
