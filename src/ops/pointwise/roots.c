#include "ops/pointwise/roots.h"

osm_status osm_infer_root(osm_call *call) {
    const osm_tensor *self = call->inputs[0], *out = osm_given_output(call, 0);
    if (out && osm_dtype_in(self->dtype, OSM_SET_COMPLEX) && !osm_dtype_in(out->dtype, OSM_SET_COMPLEX))
        return osm_refuse_dtype("out", out->dtype, OSM_SET_COMPLEX);
    osm_describe_like(&call->results[0], osm_dtype_in(self->dtype, OSM_SET_INTEGRAL) ? OSM_FP32 : self->dtype,
                      self);
    return OSM_OK;
}

osm_status osm_run_root(osm_call *call, osm_function function) {
    osm_view self, out;
    osm_view_of(&self, call->inputs[0]);
    osm_view_of(&out, call->outputs[0]);
    return call->engines->map(call->context, function, call->results[0].dtype, &self, &out);
}

osm_status osm_root_gradient(const osm_gradient *gradient, osm_function function) {
    osm_view grad, result, out;
    osm_view_of(&grad, gradient->grad);
    osm_view_of(&result, gradient->result);
    osm_view_of(&out, gradient->out);
    return gradient->call->engines->derive(gradient->call->context, function, &grad, &result, &out);
}
