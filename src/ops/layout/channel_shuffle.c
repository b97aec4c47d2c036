#include "ops/call/gradient.h"

enum {
    CHANNEL_AXIS = 1
};

static osm_status infer(osm_call *call) {
    const osm_tensor *self = call->inputs[0];
    const int64_t groups = call->attributes[0].as.i;
    if (self->rank < 3)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "self has shape %s; expected rank 3 or more", OSM_SHAPE_TEXT(self));
    if (groups <= 0 || self->shape[CHANNEL_AXIS] % groups != 0)
        return OSM_FAIL(OSM_ERR_ARGUMENT,
                        "groups is %" PRId64 "; expected a positive divisor of the %" PRId64 " channels",
                        groups, self->shape[CHANNEL_AXIS]);
    osm_describe_like(&call->results[0], self->dtype, self);
    return OSM_OK;
}

/* The way back is the same pair of views, copied in the other direction. */
static osm_status shuffle(const osm_call *call, const osm_tensor *grouped, const osm_tensor *mixed,
                          bool is_backward) {
    const int64_t groups = call->attributes[0].as.i;
    osm_view self, out;
    if (call->input_extents[0].count == 0)
        return OSM_OK;
    osm_view_of(&self, grouped);
    osm_view_split_axis(&self, CHANNEL_AXIS, self.shape[CHANNEL_AXIS] / groups);
    osm_view_swap_axes(&self, CHANNEL_AXIS, CHANNEL_AXIS + 1);
    osm_view_of(&out, mixed);
    osm_view_split_axis(&out, CHANNEL_AXIS, groups);
    return call->engines->copy(call->context, is_backward ? &out : &self, is_backward ? &self : &out);
}

static osm_status run(osm_call *call) {
    return shuffle(call, call->inputs[0], call->outputs[0], false);
}

static osm_status backward(const osm_gradient *gradient) {
    return shuffle(gradient->call, gradient->out, gradient->grad, true);
}

const osm_op osm_op_channel_shuffle = {
    .name = "channel_shuffle",
    .summary = "Reads axis 1, of size C, as (groups, C / groups) and swaps the two.",
    .details =
        "For C = 6 and groups = 2, out has the channels 0, 3, 1, 4, 2, 5. A planned or provided output keeps "
        "self's order of axes in memory, so channels-last stays channels-last.",
    .traits = OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "Of rank 3 or more.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_ATTRIBUTE, "groups", "A positive divisor of C.", .kind = OSM_VALUE_INT},
            {OSM_ROLE_OUTPUT, "out", "Of self's shape and dtype.", OSM_SET_ALL},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
