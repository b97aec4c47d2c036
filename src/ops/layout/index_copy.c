#include "ops/call/gradient.h"
#include "ops/call/indexed.h"

enum {
    SELF,
    INDEX,
    SOURCE
};

static osm_status run(osm_call *call) {
    OSM_TRY(osm_keep_out_apart(call));
    return osm_move_indexed(call, (osm_indexing){OSM_INDEX_PUT}, call->inputs[INDEX], call->outputs[0],
                            call->inputs[SOURCE], call->inputs[SELF]);
}

static osm_status backward(const osm_gradient *gradient) {
    const osm_call *call = gradient->call;
    const osm_tensor zero = osm_number(&osm_zero, gradient->grad->dtype), *index = call->inputs[INDEX];
    return gradient->input == SELF ? osm_move_indexed(call, (osm_indexing){OSM_INDEX_PUT}, index,
                                                      gradient->out, &zero, gradient->grad)
                                   : osm_move_indexed(call, (osm_indexing){OSM_INDEX_TAKE_LAST}, index,
                                                      gradient->grad, gradient->out, NULL);
}

const osm_op osm_op_index_copy = {
    .name = "index_copy",
    .summary = "self, with the entries along dim that index lists replaced by source's.",
    .details =
        "Where an index repeats, the last wins, and only that entry of source gets a gradient. An index "
        "outside [0, size) is refused. A self or source of rank 0 is taken as one element. out may be self.",
    .traits = OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values that stay.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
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
