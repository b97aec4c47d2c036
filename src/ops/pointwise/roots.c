#include "ops/pointwise/roots.h"

osm_status osm_infer_root(osm_call *call) {
    return osm_infer_pointwise(call, osm_resolve(OSM_FLOATING, call->inputs[0]->dtype));
}

osm_status osm_root_gradient(const osm_gradient *gradient, osm_function function) {
    const bool is_complex = osm_dtype_in(gradient->out->dtype, OSM_SET_COMPLEX);
    osm_operands operands;
    osm_begin_gradient(&operands, gradient, function,
                       is_complex ? OSM_COMPLEX128 : osm_part_dtype(gradient->grad->dtype));
    osm_add_operand(&operands, gradient->result);
    return osm_finish_gradient(gradient, &operands);
}
