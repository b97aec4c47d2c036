#include "ops/pointwise/bounds.h"

static bool may_be_beyond(const osm_call *call, const osm_tensor *input) {
    return input && osm_is_number(input) && input->data &&
           osm_dtype_in(call->results[0].dtype, OSM_SET_INTEGRAL);
}

osm_status osm_check_bound(const osm_call *call, int input, bool is_upper) {
    const osm_tensor *bound = call->inputs[input];
    if (!may_be_beyond(call, bound) || (osm_exactly(bound->data, bound->dtype) > 0) == is_upper)
        return OSM_OK;
    osm_element unused;
    return osm_element_from(call->input_params[input]->name, osm_value_of(bound), call->results[0].dtype,
                            &unused);
}

osm_status osm_infer_bounded(osm_call *call, bool are_upper) {
    OSM_TRY(osm_infer_promoted(call));
    OSM_TRY(osm_check_integers(call));
    OSM_TRY(osm_check_bound(call, 0, are_upper));
    OSM_TRY(osm_check_bound(call, 1, are_upper));
    const bool are_numbers =
        osm_is_number(call->inputs[0]) && osm_is_number(call->inputs[1]); /* one is the result */
    return !are_numbers || osm_check_bound(call, 0, !are_upper) == OSM_OK
               ? OSM_OK
               : osm_check_bound(call, 1, !are_upper);
}

osm_status osm_run_bounded(const osm_call *call, osm_function function) {
    const osm_dtype dtype = call->results[0].dtype;
    osm_operands operands;
    osm_begin_result(&operands, call, function, dtype);
    for (int i = 0; i < call->input_count; i++) {
        const osm_tensor *input = call->inputs[i];
        if (may_be_beyond(call, input)) {
            const osm_element nearest = osm_saturated(osm_exactly(input->data, input->dtype), dtype);
            osm_add_constant(&operands, &nearest, dtype);
        } else if (input) {
            osm_add_operand(&operands, input);
        }
    }
    return osm_map_to(call, &operands, call->outputs[0]);
}

osm_status osm_bounded_gradient(const osm_gradient *gradient, osm_function function, int count,
                                const int *inputs) {
    const osm_call *call = gradient->call;
    osm_operands operands;
    osm_begin_gradient(&operands, gradient, function, call->results[0].dtype);
    for (int i = 0; i < count; i++)
        osm_add_operand(&operands, call->inputs[inputs[i]]);
    return osm_finish_gradient(gradient, &operands);
}

osm_status osm_extreme_gradient(const osm_gradient *gradient, bool is_minimum, int a, int b) {
    const bool a_leads = (gradient->input == (size_t)a) != is_minimum;
    return osm_bounded_gradient(gradient, OSM_FUNCTION_SHARE, 2, (int[]){a_leads ? a : b, a_leads ? b : a});
}
