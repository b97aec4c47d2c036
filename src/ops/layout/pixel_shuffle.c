#include "ops/call/gradient.h"
#include "ops/call/shapes.h"
#include "ops/layout/pixels.h"

static osm_status infer(osm_call *call) {
    OSM_TRY(osm_check_pixel_arguments(call, "upscale_factor"));
    const osm_tensor *self = call->inputs[0];
    const int64_t factor = call->attributes[0].as.i, *given = self->shape + self->rank - 3;
    int64_t sizes[] = {given[0] / (factor * factor), 0, 0};
    if (given[0] % (factor * factor) != 0 || __builtin_mul_overflow(given[1], factor, &sizes[1]) ||
        __builtin_mul_overflow(given[2], factor, &sizes[2]))
        return OSM_FAIL(OSM_ERR_ARGUMENT,
                        "upscale_factor is %" PRId64
                        "; expected one whose square divides the channels of shape %s, without overflow",
                        factor, OSM_SHAPE_TEXT(self));
    return osm_describe_spliced(&call->results[0], self, self->rank - 3, 3, 3, sizes);
}

static osm_status run(osm_call *call) {
    return osm_move_pixels(call, call->inputs[0], call->outputs[0], true);
}

static osm_status backward(const osm_gradient *gradient) {
    return osm_move_pixels(gradient->call, gradient->out, gradient->grad, false);
}

const osm_op osm_op_pixel_shuffle = {
    .name = "pixel_shuffle",
    .summary = "Rearranges (..., C * r * r, H, W) as (..., C, H * r, W * r).",
    .details = "Channel c * r * r + i * r + j gives the pixel at (i, j) of each r by r square of channel c.",
    .traits = OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "Of rank 3 or more.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_ATTRIBUTE, "upscale_factor", "r.", .kind = OSM_VALUE_INT},
            {OSM_ROLE_OUTPUT, "out", "Of self's dtype.", OSM_SET_ALL},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
