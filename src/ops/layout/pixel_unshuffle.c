#include "ops/call/gradient.h"
#include "ops/call/shapes.h"
#include "ops/layout/pixels.h"

static osm_status infer(osm_call *call) {
    OSM_TRY(osm_check_pixel_arguments(call, "downscale_factor"));
    const osm_tensor *self = call->inputs[0];
    const int64_t factor = call->attributes[0].as.i, *given = self->shape + self->rank - 3;
    int64_t sizes[] = {0, given[1] / factor, given[2] / factor};
    if (given[1] % factor != 0 || given[2] % factor != 0 ||
        __builtin_mul_overflow(given[0], factor * factor, &sizes[0]))
        return OSM_FAIL(OSM_ERR_ARGUMENT,
                        "downscale_factor is %" PRId64
                        "; expected one that divides the last two sizes of shape %s, without overflow",
                        factor, OSM_SHAPE_TEXT(self));
    return osm_describe_spliced(&call->results[0], self, self->rank - 3, 3, 3, sizes);
}

static osm_status run(osm_call *call) {
    return osm_move_pixels(call, call->outputs[0], call->inputs[0], false);
}

static osm_status backward(const osm_gradient *gradient) {
    return osm_move_pixels(gradient->call, gradient->grad, gradient->out, true);
}

const osm_op osm_op_pixel_unshuffle = {
    .name = "pixel_unshuffle",
    .summary = "Rearranges (..., C, H * r, W * r) as (..., C * r * r, H, W).",
    .details = "It is the inverse of pixel_shuffle.",
    .traits = OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "Of rank 3 or more.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_ATTRIBUTE, "downscale_factor", "r.", .kind = OSM_VALUE_INT},
            {OSM_ROLE_OUTPUT, "out", "Of self's dtype.", OSM_SET_ALL},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
