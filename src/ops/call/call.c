/* The path that every call takes: bind, infer, check, find memory, run. */
#include "core/fpmode.h"
#include "ops/call/arguments.h"

static bool is_blank(const osm_call *call, int index) {
    return call->outputs[index] && call->outputs[index]->dtype == OSM_NO_DTYPE;
}

static void publish_result(osm_call *call, int index) {
    call->results[index].device = call->device;
    osm_tensor_assign(call->outputs[index], &call->results[index]);
}

static osm_status provide_output(osm_call *call, int index) {
    const char *name = call->output_params[index]->name;
    osm_tensor *result = &call->results[index];
    const osm_extent extent = {.count = osm_element_count(result->rank, result->shape)};
    if (extent.count > OSM_MAX_SPAN / OSM_MAX_WIDTH)
        return OSM_FAIL(OSM_ERR_NO_MEMORY, "no memory for %s, of shape %s", name, OSM_SHAPE_TEXT(result));
    const size_t bytes = (size_t)extent.count * (size_t)osm_width(result->dtype);
    result->device = call->device;
    result->data = call->provide(call->provide_user, (size_t)index, result, bytes);
    if (!result->data && bytes > 0)
        return OSM_FAIL(OSM_ERR_NO_MEMORY, "no memory for the %zu bytes of %s", bytes, name);
    OSM_TRY(osm_tensor_check_data(name, result, &extent));
    publish_result(call, index);
    return OSM_OK;
}

osm_status osm_reserve_output(osm_call *call, int index, int64_t length) {
    const int axis = osm_length_axis(call, index);
    if (is_blank(call, index)) {
        osm_tensor *result = &call->results[index];
        result->shape[axis] = length;
        osm_describe_dense(result, result->dtype, result->rank, result->shape);
        return provide_output(call, index);
    }
    const osm_tensor *output = call->outputs[index];
    if (output->shape[axis] < length)
        return OSM_FAIL(OSM_ERR_CAPACITY, "%s has room for %" PRId64 " %s; the result needs %" PRId64,
                        call->output_params[index]->name, output->shape[axis],
                        output->rank > 1 ? "rows" : "elements", length);
    return OSM_OK;
}

static osm_status plan(osm_call *call, const osm_arguments *arguments) {
    OSM_TRY(osm_bind_arguments(call, arguments));
    OSM_TRY(call->op->infer(call));
    OSM_TRY(osm_check_outputs(call, false));
    for (int i = 0; i < call->output_count; i++) {
        call->results[i].data = NULL;
        if (is_blank(call, i) || osm_output_is(call, i, OSM_PARAM_VIEW))
            publish_result(call, i);
    }
    return OSM_OK;
}

osm_status osm_begin_call(osm_call *call, const osm_arguments *arguments) {
    OSM_TRY(osm_bind_arguments(call, arguments));
    OSM_TRY(call->op->infer(call));
    OSM_TRY(osm_check_outputs(call, true));
    if (!call->op->run)
        return OSM_OK;
    OSM_TRY(osm_engines_for(call->device_owner, call->device, &call->engines));
    for (int i = 0; i < call->output_count; i++) {
        if (!is_blank(call, i))
            continue;
        if (!call->provide)
            return osm_refuse_dtype(call->output_params[i]->name, OSM_NO_DTYPE,
                                    (uint64_t)1 << call->results[i].dtype);
        if (!osm_output_is(call, i, OSM_PARAM_VARIABLE_LENGTH))
            OSM_TRY(provide_output(call, i));
    }
    return OSM_OK;
}

static osm_status execute(osm_call *call, const osm_arguments *arguments) {
    OSM_TRY(osm_begin_call(call, arguments));
    if (call->op->run)
        return call->op->run(call);
    publish_result(call, 0);
    return OSM_OK;
}

/* An osm_call is large and mostly unused, so it is not zeroed. */
OSM_INLINE osm_status perform(osm_status (*action)(osm_call *, const osm_arguments *),
                              const osm_context *context, const osm_op *op, const osm_arguments *arguments,
                              osm_provide_fn *provide, void *user) {
    if (!op)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "op is NULL; expected an operator from the registry");
    osm_call call;
    call.op = op;
    call.context = context;
    call.provide = provide;
    call.provide_user = user;
    const osm_fpmode mode = osm_fpmode_enter();
    const osm_status status = action(&call, arguments);
    osm_fpmode_leave(mode);
    if (status != OSM_OK)
        osm_prefix_error(op->name);
    return status;
}

osm_status osm_op_plan_in(const osm_context *context, const osm_op *op, const osm_tensor *const *inputs,
                          size_t input_count, const osm_value *attributes, size_t attribute_count,
                          osm_tensor *const *outputs, size_t output_count) {
    const osm_arguments arguments = {inputs, input_count, attributes, attribute_count, outputs, output_count};
    return perform(plan, context, op, &arguments, NULL, NULL);
}

osm_status osm_op_plan(const osm_op *op, const osm_tensor *const *inputs, size_t input_count,
                       const osm_value *attributes, size_t attribute_count, osm_tensor *const *outputs,
                       size_t output_count) {
    return osm_op_plan_in(NULL, op, inputs, input_count, attributes, attribute_count, outputs, output_count);
}

osm_status osm_op_call_providing(const osm_context *context, const osm_op *op,
                                 const osm_tensor *const *inputs, size_t input_count,
                                 const osm_value *attributes, size_t attribute_count,
                                 osm_tensor *const *outputs, size_t output_count, osm_provide_fn *provide,
                                 void *user) {
    const osm_arguments arguments = {inputs, input_count, attributes, attribute_count, outputs, output_count};
    return perform(execute, context, op, &arguments, provide, user);
}

osm_status osm_op_call(const osm_context *context, const osm_op *op, const osm_tensor *const *inputs,
                       size_t input_count, const osm_value *attributes, size_t attribute_count,
                       osm_tensor *const *outputs, size_t output_count) {
    return osm_op_call_providing(context, op, inputs, input_count, attributes, attribute_count, outputs,
                                 output_count, NULL, NULL);
}
