#include "ops/pointwise/pointwise.h"

#include "ops/call/shapes.h"

osm_status osm_infer_pointwise(osm_call *call, osm_dtype dtype) {
    OSM_TRY(osm_check_out_kind(call, dtype));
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

osm_status osm_check_integers(const osm_call *call) {
    const osm_dtype dtype = call->results[0].dtype;
    if (osm_rules(call) != OSM_PROMOTE_NUMPY || osm_kind_of(dtype) != OSM_KIND_INTEGER)
        return OSM_OK;
    osm_element unused;
    for (int i = 0; i < call->input_count; i++)
        if (osm_is_number(call->inputs[i]))
            OSM_TRY(
                osm_element_from(call->input_params[i]->name, osm_value_of(call->inputs[i]), dtype, &unused));
    return OSM_OK;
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
