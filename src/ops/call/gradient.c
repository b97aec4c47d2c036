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

osm_terms osm_terms_over(const osm_view *shape, osm_view *values) {
    osm_terms terms = {values, .shape.rank = shape->rank};
    for (int axis = 0; axis < shape->rank; axis++)
        terms.shape.sizes[axis] = shape->shape[axis];
    return terms;
}

osm_status osm_broadcast_gradient(const osm_gradient *gradient, const osm_tensor *mask, bool wanted) {
    const osm_call *call = gradient->call;
    const osm_tensor *whole = gradient->grad;
    osm_view grad, out, flags, zero;
    osm_view_of(&grad, whole);
    osm_view_of(&out, gradient->out);
    if (mask)
        osm_view_broadcast(&flags, mask, whole->rank, whole->shape);
    if (out.count == grad.count && out.count > 0) { /* nothing to sum */
        osm_view_broadcast(&out, gradient->out, whole->rank, whole->shape);
        osm_view_constant(&zero, &osm_zero, &out);
        return mask ? call->engines->blend(call->context, &flags, wanted ? &grad : &zero,
                                           wanted ? &zero : &grad, &out)
                    : osm_copy_converting(call, &grad, &out);
    }
    osm_terms terms = osm_terms_over(&grad, &grad);
    osm_selection selection;
    if (!mask)
        return call->engines->sum(call->context, &terms, &out);
    OSM_TRY(
        call->engines->scan(call->context, NULL, &flags, &(osm_predicate){.negate = wanted}, 1, &selection));
    terms.selection = &selection;
    const osm_status status = call->engines->sum(call->context, &terms, &out);
    call->engines->release(call->context, &selection);
    return status;
}
