#include "ops/pointwise/arithmetic.h"

/* PyTorch keeps a number, or a tensor of rank 0, that scales fp16 or bf16 in fp32. */
static osm_dtype factor_dtype(const osm_call *call) {
    return osm_resolve(osm_rules(call) == OSM_PROMOTE_NUMPY ? OSM_SAME : OSM_FACTOR, call->results[0].dtype);
}

/* For an integer result. NumPy needs alpha to fit. PyTorch asks that of the factor, which sub has negated,
 * and lets a negative one wrap in an unsigned dtype if its magnitude fits. */
static osm_status check_whole_alpha(const osm_call *call, bool subtracts) {
    const osm_dtype dtype = call->results[0].dtype;
    const osm_value *alpha = &call->attributes[0];
    const long double given = osm_exactly(&alpha->as, osm_dtype_of_value(*alpha));
    const bool negates = osm_rules(call) != OSM_PROMOTE_NUMPY &&
                         (osm_dtype_in(dtype, OSM_SET_UNSIGNED) ? given < 0 : subtracts);
    const long double factor = negates ? -given : given;
    const osm_element nearest = osm_saturated(factor, dtype);
    return osm_exactly(&nearest, dtype) == factor
               ? OSM_OK
               : OSM_FAIL(OSM_ERR_ARGUMENT, "alpha is %.0Lf; expected a value %s %s can hold", given,
                          negates ? "whose negative" : "that", osm_dtype_name(dtype));
}

osm_status osm_infer_sum(osm_call *call, bool subtracts) {
    OSM_TRY(osm_infer_promoted(call));
    const osm_dtype dtype = call->results[0].dtype;
    const osm_kind kind = osm_kind_of(osm_dtype_of_value(call->attributes[0]));
    if (kind > OSM_KIND_INTEGER && kind > osm_kind_of(dtype))
        return OSM_FAIL(OSM_ERR_ARGUMENT, "alpha is a %s number; expected %s, since the result is %s",
                        kind == OSM_KIND_FLOAT ? "real" : "complex",
                        osm_kind_of(dtype) == OSM_KIND_FLOAT ? "a real one" : "an integer",
                        osm_dtype_name(dtype));
    if (osm_kind_of(dtype) != OSM_KIND_INTEGER)
        return OSM_OK;
    OSM_TRY(osm_check_integers(call));
    return check_whole_alpha(call, subtracts);
}

static bool has_alpha(const osm_call *call) {
    const osm_value alpha = call->attributes[0];
    return alpha.kind == OSM_VALUE_COMPLEX ? alpha.as.parts[0] != 1 || alpha.as.parts[1] != 0
                                           : osm_real_from(alpha) != 1;
}

/* In the factor's dtype. */
static osm_element signed_alpha(const osm_call *call, bool negates) {
    const osm_dtype dtype = factor_dtype(call);
    osm_element alpha =
        osm_element_cast(&call->attributes[0].as, osm_dtype_of_value(call->attributes[0]), dtype);
    if (negates)
        osm_store_lane(alpha.bytes, osm_negated(osm_load_lane(alpha.bytes, dtype, dtype)), dtype);
    return alpha;
}

osm_status osm_run_sum(const osm_call *call, bool subtracts) {
    if (!has_alpha(call))
        return osm_run_function(call, subtracts ? OSM_FUNCTION_SUB : OSM_FUNCTION_ADD,
                                call->results[0].dtype);
    const osm_element alpha = signed_alpha(call, subtracts);
    osm_operands operands;
    osm_begin_result(&operands, call, OSM_FUNCTION_ADD_SCALED, call->results[0].dtype);
    osm_add_operand(&operands, call->inputs[0]);
    osm_add_operand(&operands, call->inputs[1]);
    osm_add_constant(&operands, &alpha, factor_dtype(call));
    return osm_map_to(call, &operands, call->outputs[0]);
}

/* Begins grad times or over a conjugate. It is computed wide, unless all is of one dtype and nothing is
 * summed. */
static void begin_scaled(osm_operands *operands, const osm_gradient *gradient, osm_function function,
                         osm_dtype factor) {
    const osm_dtype dtype = gradient->grad->dtype;
    if (osm_dtype_in(dtype, OSM_SET_COMPLEX))
        osm_begin_gradient(operands, gradient,
                           function == OSM_FUNCTION_MUL ? OSM_FUNCTION_TIMES_CONJUGATE
                                                        : OSM_FUNCTION_OVER_CONJUGATE,
                           OSM_COMPLEX128);
    else if (function == OSM_FUNCTION_MUL && factor == dtype && dtype != OSM_FP64 &&
             osm_gradient_is_sum(gradient))
        osm_begin_gradient(operands, gradient, OSM_FUNCTION_WIDE_MUL, dtype);
    else
        osm_begin_gradient(operands, gradient, function,
                           factor == dtype && gradient->out->dtype == dtype && !osm_gradient_is_sum(gradient)
                               ? dtype
                               : OSM_FP64);
}

osm_status osm_sum_gradient(const osm_gradient *gradient, bool subtracts) {
    const osm_call *call = gradient->call;
    osm_operands operands;
    if (gradient->input == 0 || (!subtracts && !has_alpha(call)))
        return osm_broadcast_gradient(gradient, NULL, true);
    if (has_alpha(call)) {
        const osm_element alpha = signed_alpha(call, subtracts);
        begin_scaled(&operands, gradient, OSM_FUNCTION_MUL, factor_dtype(call));
        osm_add_constant(&operands, &alpha, factor_dtype(call));
    } else {
        osm_begin_gradient(&operands, gradient, OSM_FUNCTION_NEG, gradient->grad->dtype);
    }
    return osm_finish_gradient(gradient, &operands);
}

static osm_dtype held_as(const osm_call *call, int input) {
    return !osm_is_number(call->inputs[input]) ? call->inputs[input]->dtype
           : input == 1                        ? factor_dtype(call)
                                               : call->results[0].dtype;
}

void osm_add_factor(osm_operands *operands, const osm_call *call, int input) {
    const osm_tensor *factor = call->inputs[input];
    if (osm_is_number(factor)) {
        const osm_element rounded = osm_element_cast(factor->data, factor->dtype, held_as(call, input));
        osm_add_constant(operands, &rounded, held_as(call, input));
    } else {
        osm_add_operand(operands, factor);
    }
}

osm_status osm_run_scaling(const osm_call *call, osm_function function) {
    const osm_dtype dtype = call->results[0].dtype;
    if (call->inputs[1]->rank == 0 && call->inputs[1]->dtype != dtype && factor_dtype(call) != dtype)
        function = function == OSM_FUNCTION_MUL ? OSM_FUNCTION_TIMES_FACTOR : OSM_FUNCTION_OVER_FACTOR;
    return osm_run_function(call, function, dtype);
}

osm_status osm_scaling_gradient(const osm_gradient *gradient, osm_function function, int factor) {
    osm_operands operands;
    begin_scaled(&operands, gradient, function, held_as(gradient->call, factor));
    osm_add_factor(&operands, gradient->call, factor);
    return osm_finish_gradient(gradient, &operands);
}
