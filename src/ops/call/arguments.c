#include "ops/call/arguments.h"

#include <stdio.h>

#include "core/overlap.h"

osm_status osm_check_device(const osm_call *call, const char *name, const osm_tensor *tensor) {
    const osm_device own = tensor->device, first = call->device;
    if (own.type == first.type && (own.type == OSM_DEVICE_CPU || own.index == first.index))
        return OSM_OK;
    return OSM_FAIL(OSM_ERR_ARGUMENT, "%s is on device {%d, %d}; expected %s's device, {%d, %d}", name,
                    (int)own.type, own.index, call->device_owner, (int)first.type, first.index);
}

/* It counts as a tensor on the CPU. */
static osm_status check_subset(osm_call *call, const osm_param *param, const osm_tensor *tensor,
                               osm_extent *extent) {
    const osm_selection *selection = tensor->data;
    OSM_TRY(osm_tensor_measure(param->name, tensor, extent));
    if ((param->flags & OSM_PARAM_MASK) == 0 || !selection || tensor->dtype != OSM_BOOL || extent->low < 0 ||
        extent->high > selection->split.total)
        return OSM_FAIL(OSM_ERR_ARGUMENT,
                        "%s is a subset; expected one only for a mask, as osm_subset_as_mask gave it",
                        param->name);
    call->device_owner = call->device_owner ? call->device_owner : param->name;
    return osm_check_device(call, param->name, &(osm_tensor){.device = {OSM_DEVICE_CPU}});
}

OSM_INLINE osm_status check_input(osm_call *call, const osm_param *param, const char *name,
                                  const osm_tensor *tensor, osm_extent *extent) {
    if (!tensor)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "%s is NULL; expected a tensor", name);
    if (!osm_dtype_in(tensor->dtype, param->dtypes))
        return osm_refuse_dtype(name, tensor->dtype, param->dtypes);
    if (tensor->device.type == OSM_DEVICE_SUBSET)
        return check_subset(call, param, tensor, extent);
    if (osm_is_number(tensor)) {
        if ((param->flags & OSM_PARAM_NUMBER) == 0 || tensor->rank != 0)
            return OSM_FAIL(OSM_ERR_ARGUMENT, "%s is on no device, like a number; expected a tensor%s", name,
                            param->flags & OSM_PARAM_NUMBER ? ", or rank 0" : "");
    } else if (call->device_owner) {
        OSM_TRY(osm_check_device(call, name, tensor));
    } else {
        call->device = tensor->device;
        call->device_owner = param->name;
    }
    return osm_tensor_measure(name, tensor, extent);
}

osm_entry_name osm_name_entry(const osm_call *call, size_t entry) {
    osm_entry_name name;
    snprintf(name.text, sizeof name.text, "%s[%zu]", call->input_params[call->input_count - 1]->name, entry);
    return name;
}

/* A long list would spend its time on names, so an entry gets one only once it has failed. */
static osm_status bind_list(osm_call *call, const osm_param *param, const osm_tensor *const *list,
                            size_t length) {
    osm_extent extent;
    call->list = list;
    call->list_length = length;
    if (length == 0)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "%s is empty; expected at least one tensor", param->name);
    for (size_t i = 0; i < length; i++)
        if (check_input(call, param, param->name, list[i], &extent) != OSM_OK)
            return check_input(call, param, osm_name_entry(call, i).text, list[i], &extent);
    return OSM_OK;
}

static osm_status bind_input(osm_call *call, const osm_param *param, const osm_arguments *given) {
    const int index = call->input_count++;
    const size_t left =
        given->inputs && (size_t)index < given->input_count ? given->input_count - (size_t)index : 0;
    call->input_params[index] = param;
    call->inputs[index] = left > 0 ? given->inputs[index] : NULL;
    if (param->flags & OSM_PARAM_LIST)
        OSM_TRY(bind_list(call, param, left > 0 ? given->inputs + index : NULL, left));
    if (!call->inputs[index] && (param->flags & OSM_PARAM_OPTIONAL))
        return OSM_OK;
    return check_input(call, param, param->name, call->inputs[index], &call->input_extents[index]);
}

static const char *kind_name(osm_value_kind kind) {
    static const char *const names[] = {[OSM_VALUE_NONE] = "missing",
                                        [OSM_VALUE_INT] = "an int64",
                                        [OSM_VALUE_UINT] = "a uint64",
                                        [OSM_VALUE_REAL] = "a real number",
                                        [OSM_VALUE_COMPLEX] = "a complex number",
                                        [OSM_VALUE_STRING] = "a string",
                                        [OSM_VALUE_DTYPE] = "a dtype",
                                        [OSM_VALUE_INTS] = "a list of integers"};
    return (unsigned)kind < OSM_LENGTH(names) ? names[kind] : "of no valid kind";
}

/* The value as `kind`, if it is a number that can stand for one. */
static osm_value coerce(osm_value value, osm_value_kind kind) {
    if (value.kind == OSM_VALUE_UINT && kind == OSM_VALUE_INT && value.as.u <= INT64_MAX)
        value.kind = OSM_VALUE_INT;
    return value;
}

/* By its members: the caller has just stored them one by one, and a wider load would have to wait for
 * that. */
static void copy_value(osm_value *to, const osm_value *from) {
    to->kind = from->kind;
    if (from->kind == OSM_VALUE_DTYPE)
        to->as.dtype = from->as.dtype;
    else if (from->kind == OSM_VALUE_COMPLEX || from->kind == OSM_VALUE_INTS)
        to->as = from->as;
    else
        to->as.u = from->as.u;
}

static osm_status bind_attribute(const osm_param *param, const osm_value *given, osm_value *value) {
    if (given && given->kind == param->kind)
        copy_value(value, given);
    else
        *value = given && given->kind != OSM_VALUE_NONE ? coerce(*given, param->kind) : param->fallback;
    const bool takes_narrower = param->kind == OSM_VALUE_REAL || param->kind == OSM_VALUE_NUMBER;
    if ((takes_narrower && value->kind >= OSM_VALUE_INT && value->kind <= param->kind) ||
        (value->kind == OSM_VALUE_NONE && (param->flags & OSM_PARAM_OPTIONAL)))
        return OSM_OK;
    if (value->kind != param->kind)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "%s is %s; expected %s", param->name, kind_name(value->kind),
                        param->kind == OSM_VALUE_NUMBER ? "a number" : kind_name(param->kind));
    if ((param->flags & OSM_PARAM_BOOLEAN) && value->as.u > 1)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "%s is %" PRId64 "; expected 0 or 1", param->name, value->as.i);
    if (value->kind == OSM_VALUE_INTS && !value->as.ints.items && value->as.ints.count > 0)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "%s is NULL; expected a list", param->name);
    if (value->kind == OSM_VALUE_STRING && !value->as.string)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "%s is NULL; expected a string", param->name);
    if (value->kind == OSM_VALUE_DTYPE && !osm_dtype_in(value->as.dtype, param->dtypes))
        return osm_refuse_dtype(param->name, value->as.dtype, param->dtypes);
    return OSM_OK;
}

static osm_status bind_output(osm_call *call, const osm_param *param, osm_tensor *tensor) {
    const int index = call->output_count++;
    call->output_params[index] = param;
    call->outputs[index] = tensor;
    call->results[index].data = NULL;
    if (!tensor && (param->flags & OSM_PARAM_OPTIONAL) == 0)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "%s is NULL; expected a tensor", param->name);
    return OSM_OK;
}

static osm_status check_count(const char *what, size_t given, size_t declared) {
    return given <= declared
               ? OSM_OK
               : OSM_FAIL(OSM_ERR_ARGUMENT, "%zu %s were given; expected %zu", given, what, declared);
}

osm_status osm_bind_arguments(osm_call *call, const osm_arguments *given) {
    size_t attributes = 0, outputs = 0;
    call->input_count = call->output_count = call->length_axis = 0;
    call->list_length = 0;
    call->device = (osm_device){OSM_DEVICE_CPU};
    call->device_owner = NULL;
    for (const osm_param *param = call->op->params; param->name; param++) {
        if (param->role == OSM_ROLE_INPUT) {
            OSM_TRY(bind_input(call, param, given));
        } else if (param->role == OSM_ROLE_ATTRIBUTE) {
            const bool present = given->attributes && attributes < given->attribute_count;
            OSM_TRY(bind_attribute(param, present ? &given->attributes[attributes] : NULL,
                                   &call->attributes[attributes]));
            attributes++;
        } else {
            OSM_TRY(bind_output(call, param,
                                given->outputs && outputs < given->output_count ? given->outputs[outputs]
                                                                                : NULL));
            outputs++;
        }
    }
    call->device_owner = call->device_owner ? call->device_owner : call->input_params[0]->name;
    if (call->list_length == 0)
        OSM_TRY(check_count("inputs", given->input_count, (size_t)call->input_count));
    OSM_TRY(check_count("attributes", given->attribute_count, attributes));
    return check_count("outputs", given->output_count, outputs);
}

OSM_INLINE osm_status check_result_dtype(const osm_call *call, int index, const char *name,
                                         const osm_tensor *tensor) {
    const uint64_t dtypes = osm_output_is(call, index, OSM_PARAM_CONVERTS)
                                ? call->output_params[index]->dtypes
                                : (uint64_t)1 << call->results[index].dtype;
    return osm_dtype_in(tensor->dtype, dtypes) ? OSM_OK : osm_refuse_dtype(name, tensor->dtype, dtypes);
}

OSM_INLINE osm_status check_result_shape(const osm_call *call, int index, const char *name,
                                         const osm_tensor *tensor) {
    const osm_tensor *result = &call->results[index];
    const int free_axis =
        osm_output_is(call, index, OSM_PARAM_VARIABLE_LENGTH) ? osm_length_axis(call, index) : -1;
    if (free_axis >= 0 && tensor->rank != result->rank)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "%s has shape %s; expected rank %d", name, OSM_SHAPE_TEXT(tensor),
                        result->rank);
    bool matches = tensor->rank == result->rank;
    for (int axis = 0; matches && axis < tensor->rank; axis++)
        matches = tensor->shape[axis] == result->shape[axis] || axis == free_axis;
    if (!matches)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "%s has shape %s; expected %s%s", name, OSM_SHAPE_TEXT(tensor),
                        OSM_SHAPE_TEXT(result), free_axis >= 0 ? ", but for the number of rows" : "");
    return OSM_OK;
}

osm_status osm_check_like_result(const osm_call *call, int index, const char *name,
                                 const osm_tensor *tensor) {
    OSM_TRY(check_result_dtype(call, index, name, tensor));
    return check_result_shape(call, index, name, tensor);
}

static osm_status check_output_layout(const osm_call *call, int index, osm_extent *extent) {
    const osm_param *param = call->output_params[index];
    const osm_tensor *output = call->outputs[index];
    OSM_TRY(check_result_dtype(call, index, param->name, output));
    OSM_TRY(osm_check_device(call, param->name, output));
    OSM_TRY(osm_tensor_measure(param->name, output, extent));
    OSM_TRY(check_result_shape(call, index, param->name, output));
    if (osm_overlaps_itself(output, extent))
        return OSM_FAIL(
            OSM_ERR_ARGUMENT,
            "%s overlaps itself, with shape %s and strides %s; expected a separate place for each element",
            param->name, OSM_SHAPE_TEXT(output), OSM_STRIDES_TEXT(output));
    return OSM_OK;
}

static bool is_written(const osm_call *call, int index) {
    return !osm_output_is(call, index, OSM_PARAM_VIEW) && osm_given_output(call, index);
}

/* For the entries of a list after its first. */
static osm_status check_list_data(const osm_call *call, const char *name, const osm_tensor *output,
                                  const osm_extent *output_extent) {
    for (size_t i = 1; i < call->list_length; i++) {
        osm_extent extent;
        OSM_TRY(osm_tensor_measure("", call->list[i], &extent));
        if (osm_tensor_check_data("", call->list[i], &extent) != OSM_OK)
            return osm_refuse_data(osm_name_entry(call, i).text, call->list[i]);
        if (output && osm_tensors_overlap(output, output_extent, call->list[i], &extent))
            return OSM_FAIL(OSM_ERR_ARGUMENT, "%s overlaps %s; expected separate memory", name,
                            osm_name_entry(call, i).text);
    }
    return OSM_OK;
}

static osm_status check_output_data(const osm_call *call, int index, const osm_extent *extents) {
    const char *name = call->output_params[index]->name;
    const osm_tensor *output = call->outputs[index];
    const bool in_place = osm_output_is(call, index, OSM_PARAM_IN_PLACE);
    OSM_TRY(osm_tensor_check_data(name, output, &extents[index]));
    for (int i = 0; i < call->input_count; i++) {
        if (!call->inputs[i] || (in_place && osm_same_elements(output, call->inputs[i])))
            continue;
        if (osm_tensors_overlap(output, &extents[index], call->inputs[i], &call->input_extents[i]))
            return OSM_FAIL(OSM_ERR_ARGUMENT, "%s overlaps %s; expected separate memory%s", name,
                            call->input_params[i]->name, in_place ? ", or exactly the same elements" : "");
    }
    for (int i = 0; i < index; i++)
        if (is_written(call, i) &&
            osm_tensors_overlap(output, &extents[index], call->outputs[i], &extents[i]))
            return OSM_FAIL(OSM_ERR_ARGUMENT, "%s overlaps %s; expected separate memory", name,
                            call->output_params[i]->name);
    return call->list_length > 0 ? check_list_data(call, name, output, &extents[index]) : OSM_OK;
}

osm_status osm_check_outputs(const osm_call *call, bool with_data) {
    osm_extent extents[OSM_MAX_OPERANDS] = {0};
    for (int i = 0; with_data && i < call->input_count; i++)
        if (call->inputs[i])
            OSM_TRY(
                osm_tensor_check_data(call->input_params[i]->name, call->inputs[i], &call->input_extents[i]));
    if (with_data && call->list_length > 0)
        OSM_TRY(check_list_data(call, NULL, NULL, NULL));
    for (int i = 0; i < call->output_count; i++) {
        if (!is_written(call, i))
            continue;
        OSM_TRY(check_output_layout(call, i, &extents[i]));
        if (with_data)
            OSM_TRY(check_output_data(call, i, extents));
    }
    return OSM_OK;
}
