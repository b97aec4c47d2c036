#include "ops/pointwise/pointwise.h"

#include "ops/call/shapes.h"

osm_status osm_infer_pointwise(osm_call *call, osm_dtype dtype) {
    static const uint64_t from_kind[] = {OSM_SET_ALL, OSM_SET_NUMERIC, OSM_SET_INEXACT, OSM_SET_COMPLEX};
    const osm_tensor *out = osm_given_output(call, 0);
    const uint64_t outs = from_kind[osm_kind_of(dtype)] & call->output_params[0]->dtypes;
    if (out && !osm_dtype_in(out->dtype, outs))
        return osm_refuse_dtype("out", out->dtype, outs);
    int model = 0;
    for (int i = 1; i < call->input_count; i++)
        model =
            call->inputs[i] && call->input_extents[i].count > call->input_extents[model].count ? i : model;
    OSM_TRY(osm_infer_broadcast(call, call->input_count, model));
    call->results[0].dtype = dtype;
    return OSM_OK;
}

osm_status osm_infer_truth(osm_call *call) {
    return osm_infer_pointwise(call, OSM_BOOL);
}

osm_status osm_infer_promoted(osm_call *call) {
    osm_dtype dtype = OSM_NO_DTYPE;
    OSM_TRY(osm_promote(osm_rules(call), (size_t)call->input_count, call->inputs, &dtype));
    return osm_infer_pointwise(call, dtype);
}

void osm_begin_result(osm_operands *operands, const osm_call *call, osm_function function, osm_dtype dtype) {
    osm_begin_formula(operands, &call->results[0], function, dtype);
    operands->formula.rounding = call->results[0].dtype;
}

osm_status osm_run_function(const osm_call *call, osm_function function, osm_dtype dtype) {
    osm_operands operands;
    osm_begin_result(&operands, call, function, dtype);
    for (int i = 0; i < call->input_count; i++)
        osm_add_operand(&operands, call->inputs[i]);
    return osm_map_to(call, &operands, call->outputs[0]);
}
