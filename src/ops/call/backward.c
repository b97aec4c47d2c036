/* The path that every gradient takes: plan the forward call, check the three tensors against it, run. */
#include "core/fpmode.h"
#include "core/overlap.h"
#include "ops/call/arguments.h"
#include "ops/call/gradient.h"

static osm_status check_tensor(const osm_call *call, const char *name, const osm_tensor *tensor,
                               uint64_t dtypes, osm_extent *extent) {
    if (!tensor)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "%s is NULL; expected a tensor", name);
    if (!osm_dtype_in(tensor->dtype, dtypes))
        return osm_refuse_dtype(name, tensor->dtype, dtypes);
    OSM_TRY(osm_check_device(call, name, tensor));
    OSM_TRY(osm_tensor_measure(name, tensor, extent));
    return osm_tensor_check_data(name, tensor, extent);
}

static osm_status keep_apart(const osm_gradient *gradient, const osm_extent *extent, const char *name,
                             const osm_tensor *other, const osm_extent *other_extent) {
    return osm_tensors_overlap(gradient->out, extent, other, other_extent)
               ? OSM_FAIL(OSM_ERR_ARGUMENT, "grad_input overlaps %s; expected separate memory", name)
               : OSM_OK;
}

static osm_status check_out(const osm_gradient *gradient, osm_extent *extent) {
    const osm_call *call = gradient->call;
    const int declared = (int)osm_min((int64_t)gradient->input, call->input_count - 1);
    const osm_tensor *input = (call->input_params[declared]->flags & OSM_PARAM_LIST)
                                  ? call->list[gradient->input - (size_t)declared]
                                  : call->inputs[declared];
    const char *name = call->input_params[declared]->name;
    if ((call->input_params[declared]->flags & OSM_PARAM_DIFFERENTIABLE) == 0 || !input ||
        osm_is_number(input))
        return OSM_FAIL(OSM_ERR_ARGUMENT, "%s has no gradient", name);
    if (!osm_dtype_in(input->dtype, OSM_SET_INEXACT))
        return osm_refuse_dtype(name, input->dtype, OSM_SET_INEXACT);
    OSM_TRY(check_tensor(call, "grad_input", gradient->out, (uint64_t)1 << input->dtype, extent));
    if (!osm_same_shape(gradient->out, input))
        return OSM_FAIL(OSM_ERR_ARGUMENT, "grad_input has shape %s; expected %s's, %s",
                        OSM_SHAPE_TEXT(gradient->out), name, OSM_SHAPE_TEXT(input));
    if (osm_overlaps_itself(gradient->out, extent))
        return OSM_FAIL(OSM_ERR_ARGUMENT,
                        "grad_input overlaps itself; expected a separate place for each element");
    for (int i = 0; i < call->input_count; i++) {
        const uint32_t flags = call->input_params[i]->flags;
        if (!call->inputs[i] ||
            (flags & (OSM_PARAM_DIFFERENTIABLE | OSM_PARAM_SAVED)) == OSM_PARAM_DIFFERENTIABLE)
            continue;
        OSM_TRY(osm_tensor_check_data(call->input_params[i]->name, call->inputs[i], &call->input_extents[i]));
        OSM_TRY(keep_apart(gradient, extent, call->input_params[i]->name, call->inputs[i],
                           &call->input_extents[i]));
    }
    return OSM_OK;
}

/* grad stands where the forward call had its output, so it may be whatever that may be. */
static osm_status check_grad(const osm_gradient *gradient, const osm_extent *out_extent) {
    osm_call *call = gradient->call;
    osm_extent extent = {0};
    OSM_TRY(check_tensor(call, "grad", gradient->grad, OSM_SET_INEXACT, &extent));
    OSM_TRY(keep_apart(gradient, out_extent, "grad", gradient->grad, &extent));
    osm_tensor_assign(call->outputs[0], gradient->grad);
    OSM_TRY(call->op->infer(call));
    OSM_TRY(osm_check_like_result(call, 0, "grad", gradient->grad));
    for (int i = 0; i < call->output_count; i++) {
        if (!osm_output_is(call, i, OSM_PARAM_SAVED))
            continue;
        const osm_dtype dtype = i == 0 ? gradient->grad->dtype : call->results[i].dtype;
        OSM_TRY(check_tensor(call, "result", gradient->result, (uint64_t)1 << dtype, &extent));
        OSM_TRY(keep_apart(gradient, out_extent, "result", gradient->result, &extent));
        OSM_TRY(osm_check_like_result(call, i, "result", gradient->result));
    }
    return OSM_OK;
}

static osm_status differentiate(osm_gradient *gradient, osm_arguments *arguments) {
    osm_call *call = gradient->call;
    osm_tensor blanks[OSM_MAX_OPERANDS], *outputs[OSM_MAX_OPERANDS];
    arguments->outputs = outputs;
    for (const osm_param *param = call->op->params; param->name; param++) {
        if (param->role != OSM_ROLE_OUTPUT)
            continue;
        blanks[arguments->output_count].dtype = OSM_NO_DTYPE;
        outputs[arguments->output_count] = &blanks[arguments->output_count];
        arguments->output_count++;
    }
    OSM_TRY(osm_bind_arguments(call, arguments));
    const size_t inputs = call->list_length > 0 ? arguments->input_count : (size_t)call->input_count;
    if (gradient->input >= inputs)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "input is %zu; expected one below %zu", gradient->input, inputs);
    osm_extent extent = {0};
    OSM_TRY(check_out(gradient, &extent));
    OSM_TRY(check_grad(gradient, &extent));
    OSM_TRY(osm_engines_for(call->device_owner, call->device, &call->engines));
    return call->op->backward(gradient);
}

osm_status osm_op_backward(const osm_context *context, const osm_op *op, const osm_tensor *const *inputs,
                           size_t input_count, const osm_value *attributes, size_t attribute_count,
                           const osm_tensor *result, const osm_tensor *grad, size_t input,
                           const osm_tensor *grad_input) {
    if (!op)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "op is NULL; expected an operator from the registry");
    osm_call call = {op, context};
    const osm_fpmode mode = osm_fpmode_enter();
    const osm_status status =
        differentiate(&(osm_gradient){&call, input, result, grad, grad_input},
                      &(osm_arguments){inputs, input_count, attributes, attribute_count});
    osm_fpmode_leave(mode);
    if (status != OSM_OK)
        osm_prefix_error(op->name);
    return status;
}
