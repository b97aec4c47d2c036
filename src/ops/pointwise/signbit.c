#include "ops/call/number.h"

static osm_status infer(osm_call *call) {
    osm_describe_like(&call->results[0], OSM_BOOL, call->inputs[0]);
    return OSM_OK;
}

static osm_status run(osm_call *call) {
    osm_view self, out;
    osm_view_of(&self, call->inputs[0]);
    osm_view_of(&out, call->outputs[0]);
    if (osm_dtype_in(self.dtype, OSM_SET_SIGNED | OSM_SET_FLOAT))
        return call->engines->map(call->context, OSM_FUNCTION_SIGNBIT, OSM_BOOL, &self, &out);
    osm_view_constant(&self, &osm_zero, &out);
    return call->engines->copy(call->context, &self, &out);
}

const osm_op osm_op_signbit = {
    .name = "signbit",
    .summary = "Whether the sign bit of each element is set.",
    .details = "So it is true for -0, and for a NaN with that bit. Unsigned integers and bool give false.",
    .traits = OSM_OP_POINTWISE,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values.", OSM_SET_INTEGRAL | OSM_SET_FLOAT},
            {OSM_ROLE_OUTPUT, "out", "Of self's shape.", OSM_SET_BOOL, OSM_PARAM_IN_PLACE},
        },
    .infer = infer,
    .run = run,
};
