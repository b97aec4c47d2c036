#include "ops/select/selection.h"

enum {
    OUT,
    COUNT
};

static osm_status infer(osm_call *call) {
    const int64_t most = call->input_extents[0].count;
    osm_describe_dense(&call->results[OUT], OSM_INT64, 2, (int64_t[]){most, call->inputs[0]->rank});
    return osm_infer_count(call, COUNT, OSM_INT64, most);
}

static osm_status deliver(osm_call *call, const osm_selection *selection) {
    if (!call->outputs[OUT])
        return OSM_OK;
    OSM_TRY(osm_reserve_output(call, OUT, selection->count));
    osm_view self, out;
    osm_view_of(&self, call->inputs[0]);
    osm_view_broadcast(&out, call->outputs[OUT], 2, (int64_t[]){selection->count, self.rank});
    return call->engines->list_coordinates(call->context, selection, &self, &out);
}

static osm_status run(osm_call *call) {
    osm_view self;
    osm_selection selection;
    osm_view_of(&self, call->inputs[0]);
    OSM_TRY(call->engines->build_selection(call->context, NULL, &self, &osm_not_zero,
                                           call->outputs[OUT] ? 4 * self.rank + 1 : 0, &selection));
    return osm_finish_selection(call, &selection, COUNT, deliver(call, &selection));
}

const osm_op osm_op_nonzero = {
    .name = "nonzero",
    .summary = "The indices of the elements that are not zero, as int64 of shape (count, rank).",
    .details =
        "They come in row-major order. NaN is not zero, and -0 is. Capacity works as in masked_select, in"
        " rows.",
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values.", OSM_SET_ALL, OSM_PARAM_MASK},
            {OSM_ROLE_OUTPUT, "out", "A row for each.", 1 << OSM_INT64,
             OSM_PARAM_VARIABLE_LENGTH | OSM_PARAM_OPTIONAL},
            {OSM_ROLE_OUTPUT, "count", "How many were selected.", OSM_SET_INDEX,
             OSM_PARAM_COUNT | OSM_PARAM_CONVERTS},
        },
    .infer = infer,
    .run = run,
};
