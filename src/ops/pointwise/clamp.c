#include "ops/pointwise/bounds.h"

enum {
    SELF,
    MIN,
    MAX
};

/* PyTorch's bounds are both tensors or both numbers, so it reads one of rank 0 as a number if the other is
 * one. Returns that bound, or SELF if there is none. */
static int bound_read_as_number(const osm_call *call) {
    const osm_tensor *min = call->inputs[MIN], *max = call->inputs[MAX];
    if (osm_rules(call) == OSM_PROMOTE_NUMPY || !min || !max || min->rank > 0 || max->rank > 0 ||
        osm_is_number(min) == osm_is_number(max))
        return SELF;
    return osm_is_number(min) ? MAX : MIN;
}

static osm_status check_bounds(const osm_call *call) {
    OSM_TRY(osm_check_bound(call, MIN, false));
    return osm_check_bound(call, MAX, true);
}

static osm_status infer(osm_call *call) {
    if (!call->inputs[MIN] && !call->inputs[MAX])
        return OSM_FAIL(OSM_ERR_ARGUMENT, "min and max are both absent; expected at least one");
    const osm_tensor *operands[] = {call->inputs[SELF], call->inputs[MIN], call->inputs[MAX]};
    const int bound = bound_read_as_number(call);
    osm_tensor number;
    if (bound != SELF) {
        number = osm_number(NULL, operands[bound]->dtype);
        operands[bound] = &number;
    }
    osm_dtype dtype = OSM_NO_DTYPE;
    OSM_TRY(osm_promote(osm_rules(call), OSM_LENGTH(operands), operands, &dtype));
    OSM_TRY(osm_infer_pointwise(call, dtype));
    return check_bounds(call);
}

/* A bound on a device is converted without being looked at, so it would wrap where a number saturates. */
static osm_status check_fits_unread(const osm_call *call, int bound) {
    const osm_dtype own = call->inputs[bound]->dtype, dtype = call->results[0].dtype;
    if (!osm_dtype_in(dtype, OSM_SET_INTEGRAL) || osm_holding_both(own, dtype) == dtype)
        return OSM_OK;
    return OSM_FAIL(OSM_ERR_UNSUPPORTED,
                    "the CUDA back end does not cover a bound of rank 0 and dtype %s beside a number; "
                    "expected one that %s can hold",
                    osm_dtype_name(own), osm_dtype_name(dtype));
}

static osm_status run(osm_call *call) {
    const int bound = bound_read_as_number(call);
    const bool is_on_host = call->device.type == OSM_DEVICE_CPU; /* where a number must lie */
    if (bound != SELF && !is_on_host)
        OSM_TRY(check_fits_unread(call, bound));
    if (bound == SELF || !is_on_host)
        return osm_run_bounded(call, !call->inputs[MIN]   ? OSM_FUNCTION_MINIMUM
                                     : !call->inputs[MAX] ? OSM_FUNCTION_MAXIMUM
                                                          : OSM_FUNCTION_CLAMP);
    const osm_tensor number = osm_number(call->inputs[bound]->data, call->inputs[bound]->dtype);
    osm_call with_numbers = *call;
    with_numbers.inputs[bound] = &number;
    OSM_TRY(check_bounds(&with_numbers));
    return osm_run_bounded(&with_numbers, OSM_FUNCTION_CLAMP);
}

static osm_status backward(const osm_gradient *gradient) {
    const osm_tensor *min = gradient->call->inputs[MIN], *max = gradient->call->inputs[MAX];
    if ((!min || osm_is_number(min)) && (!max || osm_is_number(max)))
        return min && max
                   ? osm_bounded_gradient(gradient, OSM_FUNCTION_IF_ASCENDING, 3, (int[]){MIN, SELF, MAX})
                   : osm_bounded_gradient(gradient, OSM_FUNCTION_IF_LESS, 2,
                                          min ? (int[]){MIN, SELF} : (int[]){SELF, MAX});
    if (!min || !max)
        return osm_extreme_gradient(gradient, !min, SELF, min ? MIN : MAX);
    return osm_bounded_gradient(
        gradient, gradient->input == MAX ? OSM_FUNCTION_OUTER_SHARE : OSM_FUNCTION_INNER_SHARE, 3,
        gradient->input == MIN ? (int[]){MIN, SELF, MAX} : (int[]){SELF, MIN, MAX});
}

const osm_op osm_op_clamp = {
    .name = "clamp",
    .summary = "self, raised to min and then lowered to max.",
    .details = "It is minimum(maximum(self, min), max), and so are its gradients; but if no bound is a "
               "tensor, self gets its gradient only strictly between the bounds. One bound may be absent. By "
               "PyTorch's rules, a bound of rank 0 beside a number is promoted as a number.",
    .traits = OSM_OP_POINTWISE,
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values.", OSM_SET_REAL, OSM_PARAM_DIFFERENTIABLE | OSM_PARAM_SAVED},
            {OSM_ROLE_INPUT, "min", "The lower bound.", OSM_SET_REAL,
             OSM_OPERAND | OSM_PARAM_SAVED | OSM_PARAM_OPTIONAL},
            {OSM_ROLE_INPUT, "max", "The upper bound.", OSM_SET_REAL,
             OSM_OPERAND | OSM_PARAM_SAVED | OSM_PARAM_OPTIONAL},
            {OSM_ROLE_OUTPUT, "out", "Of the broadcast shape.", OSM_SET_ALL, OSM_POINTWISE_OUT},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
