#include "ops/call/gradient.h"
#include "ops/call/indexed.h"

enum {
    SELF,
    INDEX,
    SOURCE
};

static osm_status run(osm_call *call) {
    OSM_TRY(osm_keep_out_apart(call));
    return osm_move_indexed(call, (osm_indexing){OSM_INDEX_FOLD, .may_spoil = osm_is_out_provided(call)},
                            call->inputs[INDEX], call->outputs[0], call->inputs[SOURCE], call->inputs[SELF]);
}

static osm_status backward(const osm_gradient *gradient) {
    return gradient->input == SELF
               ? osm_broadcast_gradient(gradient, NULL, true)
               : osm_move_indexed(gradient->call, (osm_indexing){OSM_INDEX_TAKE},
                                  gradient->call->inputs[INDEX], gradient->grad, gradient->out, NULL);
}

const osm_op osm_op_index_add = {
    .name = "index_add",
    .summary = "self, with source's entries along dim added to those that index lists.",
    .details =
        "Terms are added in the order of the indices, whatever the threads. fp16 and bf16 are summed in fp32 "
        "and rounded once, and other dtypes in themselves, so integers wrap. An index outside [0, size) is "
        "refused. A self or source of rank 0 is taken as one element. out may be self.",
    .traits = OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The first terms.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_ATTRIBUTE, "dim", "The axis to index.", .kind = OSM_VALUE_INT},
            {OSM_ROLE_INPUT, "index", "Of rank 0 or 1.", OSM_SET_INDEX},
            {OSM_ROLE_INPUT, "source", "Like self, but as long as index along dim.", OSM_SET_ALL,
             OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_OUTPUT, "out", "Like self.", OSM_SET_ALL, OSM_PARAM_IN_PLACE},
        },
    .infer = osm_infer_from_source,
    .run = run,
    .backward = backward,
};
