#include "ops/call/gradient.h"
#include "ops/call/indexed.h"

enum {
    SELF,
    INDEX
};

static osm_status infer(osm_call *call) {
    const osm_tensor *index = call->inputs[INDEX];
    OSM_TRY(osm_infer_indexed_elements(call));
    osm_describe_dense(&call->results[0], call->inputs[SELF]->dtype, index->rank, index->shape);
    return OSM_OK;
}

static osm_status run(osm_call *call) {
    return osm_move_indexed(
        call, (osm_indexing){OSM_INDEX_TAKE, .is_by_element = true, .may_spoil = osm_is_out_provided(call)},
        call->inputs[INDEX], call->inputs[SELF], call->outputs[0], NULL);
}

static osm_status backward(const osm_gradient *gradient) {
    return osm_move_indexed(gradient->call, (osm_indexing){OSM_INDEX_FOLD, .is_by_element = true},
                            gradient->call->inputs[INDEX], gradient->out, gradient->grad, NULL);
}

const osm_op osm_op_gather = {
    .name = "gather",
    .summary = "For each element of index, the one of self that has that index along dim, and its own along "
               "the others.",
    .details = "An index outside [0, size) is refused. A tensor of rank 0 is taken as one element.",
    .traits = OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_ATTRIBUTE, "dim", "The axis to index.", .kind = OSM_VALUE_INT},
            {OSM_ROLE_INPUT, "index", "Of self's rank, and no larger but along dim.", OSM_SET_INDEX},
            {OSM_ROLE_OUTPUT, "out", "Of self's dtype and index's shape.", OSM_SET_ALL},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
