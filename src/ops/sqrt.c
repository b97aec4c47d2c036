#include "ops/op.h"

static osm_status infer(osm_call *call) {
    const osm_tensor *self = call->inputs[0], *out = osm_given_output(call, 0);
    if (out && osm_dtype_in(self->dtype, OSM_SET_COMPLEX) && !osm_dtype_in(out->dtype, OSM_SET_COMPLEX))
        return osm_refuse_dtype("out", out->dtype, OSM_SET_COMPLEX);
    osm_describe_like(&call->results[0], osm_dtype_in(self->dtype, OSM_SET_INTEGRAL) ? OSM_FP32 : self->dtype,
                      self);
    return OSM_OK;
}

static osm_status run(osm_call *call) {
    osm_view self, out;
    osm_view_of(&self, call->inputs[0]);
    osm_view_of(&out, call->outputs[0]);
    return call->engines->map(call->context, OSM_FUNCTION_SQRT, call->results[0].dtype, &self, &out);
}

const osm_op osm_op_sqrt = {
    .name = "sqrt",
    .summary = "The square root of each element.",
    .details =
        "Correctly rounded for fp16, bf16, fp32 and fp64. A negative gives NaN, -0 gives -0 and inf gives "
        "inf. "
        "Integers and bool are converted to fp32, and give fp32. Complex roots follow C's Annex G on the "
        "branch cut and for non-finite values, never overflow in between, and are within 2 ULP per part. An "
        "out of another dtype receives that result, converted; a complex result needs a complex out.",
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values.", OSM_SET_ALL},
            {OSM_ROLE_OUTPUT, "out", "Of self's shape.", OSM_SET_FLOAT | OSM_SET_COMPLEX,
             OSM_PARAM_IN_PLACE | OSM_PARAM_CONVERTS},
        },
    .infer = infer,
    .run = run,
};

osm_status osm_sqrt(const osm_context *context, const osm_tensor *self, const osm_tensor *out) {
    osm_tensor *const output = (osm_tensor *)out;
    return osm_op_call(context, &osm_op_sqrt, &self, 1, NULL, 0, &output, 1);
}
