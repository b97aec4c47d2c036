#include "ops/call/shapes.h"
#include "ops/pointwise/pointwise.h"

enum {
    CONDITION,
    SELF,
    OTHER
};

/* PyTorch gives two such numbers the dtype that holds them. */
static bool is_past_int64(const osm_tensor *input) {
    return osm_is_number(input) && input->dtype == OSM_UINT64 && osm_value_of(input).as.u > INT64_MAX;
}

static osm_status infer(osm_call *call) {
    const osm_tensor *self = call->inputs[SELF], *other = call->inputs[OTHER];
    osm_dtype dtype = OSM_NO_DTYPE;
    OSM_TRY(osm_promote(osm_rules(call), 2, &call->inputs[SELF], &dtype));
    if (is_past_int64(self) && is_past_int64(other))
        dtype = OSM_UINT64;
    osm_element unused;
    for (int i = SELF; i <= OTHER; i++)
        if (osm_is_number(call->inputs[i]))
            OSM_TRY(
                osm_element_from(call->input_params[i]->name, osm_value_of(call->inputs[i]), dtype, &unused));
    OSM_TRY(osm_infer_broadcast(call, 3, SELF));
    call->results[0].dtype = dtype;
    return OSM_OK;
}

static osm_status run(osm_call *call) {
    return osm_run_function(call, OSM_FUNCTION_CHOOSE, call->results[0].dtype);
}

static osm_status backward(const osm_gradient *gradient) {
    return osm_broadcast_gradient(gradient, gradient->call->inputs[CONDITION], gradient->input == SELF);
}

const osm_op osm_op_where = {
    .name = "where",
    .summary = "self where condition is true, and other elsewhere.",
    .details = "All three broadcast against each other. Elements keep their bits, unless they are promoted. "
               "A number that the result's dtype cannot hold is refused.",
    .traits = OSM_OP_POINTWISE | OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "condition", "Non-zero is true.", OSM_SET_INTEGRAL, OSM_PARAM_MASK},
            {OSM_ROLE_INPUT, "self", "For true.", OSM_SET_ALL, OSM_OPERAND},
            {OSM_ROLE_INPUT, "other", "For false.", OSM_SET_ALL, OSM_OPERAND},
            {OSM_ROLE_OUTPUT, "out", "Of the broadcast shape and the promoted dtype.", OSM_SET_ALL,
             OSM_PARAM_IN_PLACE},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
