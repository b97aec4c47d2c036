#include "ops/call/gradient.h"
#include "ops/call/shapes.h"

static osm_status infer(osm_call *call) {
    const osm_tensor *self = call->inputs[0], *out = osm_given_output(call, 0);
    const osm_tensor *shaped = out && (unsigned)out->rank <= OSM_MAX_RANK ? out : self;
    bool broadcasts = shaped->rank >= self->rank;
    for (int back = 1; broadcasts && back <= self->rank; back++)
        broadcasts = self->shape[self->rank - back] == 1 ||
                     self->shape[self->rank - back] == shaped->shape[shaped->rank - back];
    if (!broadcasts)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "out has shape %s; expected one that self's %s broadcasts to",
                        OSM_SHAPE_TEXT(shaped), OSM_SHAPE_TEXT(self));
    osm_describe_dense(&call->results[0], self->dtype, shaped->rank, shaped->shape);
    return OSM_OK;
}

static osm_status run(osm_call *call) {
    osm_view self, out;
    osm_view_as_result(&self, call, call->inputs[0]);
    osm_view_of(&out, call->outputs[0]);
    return osm_copy_converting(call, &self, &out);
}

static osm_status backward(const osm_gradient *gradient) {
    return osm_broadcast_gradient(gradient, NULL, true);
}

const osm_op osm_op_copy = {
    .name = "copy",
    .summary = "The elements of self, in out's layout.",
    .details = "self broadcasts to out, and is converted as by cast if their dtypes differ. A planned or "
               "provided output is row-major.",
    .traits = OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_OUTPUT, "out", "Of any shape that self broadcasts to.", OSM_SET_ALL,
             OSM_PARAM_IN_PLACE | OSM_PARAM_CONVERTS},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
