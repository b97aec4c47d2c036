#include "ops/order/ranking.h"

enum {
    SEQUENCE,
    SELF
};

static osm_status infer(osm_call *call) {
    const osm_tensor *sequence = call->inputs[SEQUENCE], *self = call->inputs[SELF];
    bool matches = sequence->rank == 1 || (sequence->rank > 1 && sequence->rank == self->rank);
    for (int axis = 0; matches && axis < sequence->rank - 1; axis++)
        matches = sequence->shape[axis] == self->shape[axis];
    if (!matches)
        return OSM_FAIL(OSM_ERR_ARGUMENT,
                        "sorted_sequence has shape %s; expected rank 1, or self's %s but for the last axis",
                        OSM_SHAPE_TEXT(sequence), OSM_SHAPE_TEXT(self));
    osm_describe_dense(&call->results[0], OSM_INT64, self->rank, self->shape);
    return OSM_OK;
}

static osm_dtype compared_as(const osm_call *call) {
    const osm_tensor *self = call->inputs[SELF];
    const osm_dtype own = call->inputs[SEQUENCE]->dtype, both = osm_holding_both(own, self->dtype);
    if (osm_is_number(self) && osm_dtype_in(own, OSM_SET_FLOAT) && osm_rules(call) != OSM_PROMOTE_NUMPY)
        return own;
    return both == OSM_NO_DTYPE ? OSM_FP64 : both;
}

static osm_status run(osm_call *call) {
    osm_view sequence, sought, places;
    osm_view_of(&sequence, call->inputs[SEQUENCE]);
    osm_view_of(&sought, call->inputs[SELF]);
    osm_view_of(&places, call->outputs[0]);
    return call->engines->search(call->context, &(osm_search){&sequence, &sought, &places, compared_as(call),
                                                              call->attributes[0].as.i});
}

const osm_op osm_op_searchsorted = {
    .name = "searchsorted",
    .summary = "Where each element of self belongs in a sorted sequence.",
    .details =
        "The order is that of sort, so NaN is last. Two dtypes are compared in the least that holds both, or "
        "else in fp64, as in NumPy. A number is first rounded to a floating sequence's dtype, except by "
        "NumPy's rules. An unsorted sequence gives some index from 0 to its length.",
    .params =
        {
            {OSM_ROLE_INPUT, "sorted_sequence", "Ascending along its last axis. Any other axes are self's.",
             OSM_SET_REAL},
            {OSM_ROLE_INPUT, "self", "The values to look for.", OSM_SET_REAL, OSM_PARAM_NUMBER},
            OSM_FLAG_PARAM("right", "Whether the place is after any equal elements, and not before them.", 0),
            {OSM_ROLE_OUTPUT, "out", "Of self's shape.", 1 << OSM_INT64},
        },
    .infer = infer,
    .run = run,
};
