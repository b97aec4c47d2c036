#include "ops/call/gradient.h"
#include "ops/call/indexed.h"
#include "ops/call/shapes.h"

enum {
    SELF,
    INDEX
};

static osm_status infer(osm_call *call) {
    const osm_tensor *self = call->inputs[SELF];
    const int64_t count = call->input_extents[INDEX].count;
    OSM_TRY(osm_infer_indexed(call));
    if (self->rank == 0 && count != 1)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "index has %" PRId64 " elements; expected 1, since self has rank 0",
                        count);
    return osm_describe_spliced(&call->results[0], self, call->length_axis, self->rank > 0, self->rank > 0,
                                &count);
}

static osm_status run(osm_call *call) {
    return osm_move_indexed(call, (osm_indexing){OSM_INDEX_TAKE}, call->inputs[INDEX], call->inputs[SELF],
                            call->outputs[0], NULL);
}

static osm_status backward(const osm_gradient *gradient) {
    return osm_move_indexed(gradient->call, (osm_indexing){OSM_INDEX_FOLD}, gradient->call->inputs[INDEX],
                            gradient->out, gradient->grad, NULL);
}

const osm_op osm_op_index_select = {
    .name = "index_select",
    .summary = "The entries of self along dim that index lists.",
    .details =
        "An index outside [0, size) is refused, even if the result is empty. A self of rank 0 is taken as"
        " one element.",
    .traits = OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_ATTRIBUTE, "dim", "The axis to index.", .kind = OSM_VALUE_INT},
            {OSM_ROLE_INPUT, "index", "Of rank 0 or 1.", OSM_SET_INDEX},
            {OSM_ROLE_OUTPUT, "out", "Like self, but as long as index along dim.", OSM_SET_ALL},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
