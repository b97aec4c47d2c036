#include "ops/pointwise/roots.h"

osm_status osm_infer_root(osm_call *call) {
    return osm_infer_pointwise(call, osm_resolve(OSM_FLOATING, call->inputs[0]->dtype));
}

osm_status osm_root_gradient(const osm_gradient *gradient, osm_function function) {
    /* Values are rounded once, so they are computed as out's dtype only if nothing has to be cast to it. */
    const osm_dtype dtype = gradient->out->dtype;
    osm_operands operands;
    osm_begin_gradient(&operands, gradient, function,
                       dtype == osm_part_dtype(gradient->grad->dtype) ? dtype : osm_resolve(OSM_WIDE, dtype));
    osm_add_operand(&operands, gradient->result);
    return osm_finish_gradient(gradient, &operands);
}
