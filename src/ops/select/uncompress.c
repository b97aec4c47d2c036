#include "ops/call/gradient.h"
#include "ops/call/shapes.h"
#include "ops/select/row_selection.h"

enum {
    VALUES,
    MASK
};
enum {
    DIM,
    FILL_VALUE
};

static osm_status infer(osm_call *call) {
    const osm_tensor *values = call->inputs[VALUES], *mask = call->inputs[MASK];
    osm_element fill;
    OSM_TRY(osm_find_axis("dim", call->attributes[DIM].as.i, values->rank, values, &call->length_axis));
    OSM_TRY(osm_element_from("fill_value", call->attributes[FILL_VALUE], values->dtype, &fill));
    return osm_describe_spliced(&call->results[0], values, call->length_axis, 1, mask->rank, mask->shape);
}

static osm_status run(osm_call *call) {
    osm_element fill;
    OSM_TRY(osm_element_from("fill_value", call->attributes[FILL_VALUE], call->inputs[VALUES]->dtype, &fill));
    return osm_unpack_rows(call, "values", call->inputs[VALUES], &fill, call->outputs[0]);
}

static osm_status backward(const osm_gradient *gradient) {
    return osm_pack_exactly(gradient->call, gradient->grad, "grad_input", gradient->out);
}

const osm_op osm_op_uncompress = {
    .name = "uncompress",
    .summary = "Puts the rows of values back where mask is true, and fill_value elsewhere: the inverse of "
               "compress.",
    .details =
        "Axis dim of values must be exactly as long as mask selects, and is replaced by mask's axes. A "
        "value that the dtype cannot hold is refused: one out of range, a fraction for an integer, or an "
        "imaginary part for a real. Floats round, and for bool anything but zero is true.",
    .traits = OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "values", "The selected rows.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_INPUT, "mask", "Non-zero is true.", OSM_SET_INTEGRAL, OSM_PARAM_MASK},
            {OSM_ROLE_ATTRIBUTE, "dim", "The axis of values that holds them.", .kind = OSM_VALUE_INT,
             .flags = OSM_PARAM_OPTIONAL, .fallback = {OSM_VALUE_INT}},
            {OSM_ROLE_ATTRIBUTE, "fill_value", "For the other rows.", .kind = OSM_VALUE_NUMBER,
             .flags = OSM_PARAM_OPTIONAL, .fallback = {OSM_VALUE_INT}},
            {OSM_ROLE_OUTPUT, "out", "Of values' dtype.", OSM_SET_ALL},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
