#include "ops/call/gradient.h"
#include "ops/call/number.h"
#include "ops/select/selection.h"

enum {
    SELF,
    MASK
};
enum {
    SIZE,
    FILL_VALUE
};
enum {
    OUT,
    COUNT
};

static osm_status infer(osm_call *call) {
    const int64_t size = call->attributes[SIZE].as.i;
    osm_shape shape;
    osm_element fill;
    OSM_TRY(osm_broadcast_shape("self", call->inputs[SELF], "mask", call->inputs[MASK], &shape));
    if (size < 0)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "size is %" PRId64 "; expected 0 or more", size);
    OSM_TRY(osm_element_from("fill_value", call->attributes[FILL_VALUE], call->inputs[SELF]->dtype, &fill));
    osm_describe_dense(&call->results[OUT], call->inputs[SELF]->dtype, 1, &size);
    return osm_infer_count(call, COUNT, OSM_INT64, osm_element_count(shape.rank, shape.sizes));
}

static osm_status run(osm_call *call) {
    osm_element fill;
    osm_view self, mask, out, padding;
    OSM_TRY(osm_element_from("fill_value", call->attributes[FILL_VALUE], call->inputs[SELF]->dtype, &fill));
    OSM_TRY(osm_view_self_and_mask(call, &self, &mask));
    osm_view_of(&out, call->outputs[OUT]);
    osm_view_constant(&padding, &fill, &out);
    return call->engines->select_into(
        call->context, &self, &mask, &osm_not_zero,
        &(osm_buffers){&out, .padding = &padding, .count = call->outputs[COUNT]});
}

static osm_status backward(const osm_gradient *gradient) {
    osm_view self, mask;
    OSM_TRY(osm_view_self_and_mask(gradient->call, &self, &mask));
    return osm_selection_gradient(gradient, &mask, &osm_not_zero, true);
}

const osm_op osm_op_masked_select_static = {
    .name = "masked_select_static",
    .summary = "masked_select into exactly size elements, padded or cut short, with the true count.",
    .details =
        "Since no shape depends on the data, nothing need wait for the count. It may be more than size. A"
        " value that the dtype cannot hold is refused: one out of range, a fraction for an integer, or an"
        " imaginary part for a real. Floats round, and for bool anything but zero is true.",
    .traits = OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_INPUT, "mask", "Non-zero is true.", OSM_SET_INTEGRAL, OSM_PARAM_MASK},
            {OSM_ROLE_ATTRIBUTE, "size", "The length of out.", .kind = OSM_VALUE_INT},
            {OSM_ROLE_ATTRIBUTE, "fill_value", "For what is left over.", .kind = OSM_VALUE_NUMBER,
             .flags = OSM_PARAM_OPTIONAL, .fallback = {OSM_VALUE_INT}},
            {OSM_ROLE_OUTPUT, "out", "1-D, of self's dtype.", OSM_SET_ALL},
            {OSM_ROLE_OUTPUT, "count", "How many were selected.", OSM_SET_INDEX,
             OSM_PARAM_COUNT | OSM_PARAM_CONVERTS},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
