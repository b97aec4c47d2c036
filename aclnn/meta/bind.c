/* Matches an entry point's arguments to the declaration, and keeps copies of them in the executor. */
#include <inttypes.h>
#include <string.h>

#include "dtypes.h"
#include "meta/executor.h"

enum {
    USUAL_MAX_RANK = 8
};

static bool has(const osm_param *param, osm_param_flag flag) {
    return (osm_param_flags(param) & flag) != 0;
}

static aclnnStatus refuse(const char *call, const char *name, const char *reason) {
    return OSM_ACL_FAIL(ACLNN_ERR_PARAM_INVALID, call, "%s %s", name, reason);
}

static aclnnStatus read_dtype(const char *call, const char *name, aclDataType number, osm_dtype *dtype) {
    *dtype = osm_from_acl_dtype(number);
    return *dtype != OSM_NO_DTYPE
               ? ACLNN_SUCCESS
               : OSM_ACL_FAIL(ACLNN_ERR_PARAM_INVALID, call,
                              "%s has the aclDataType %d, which no operator here takes", name, (int)number);
}

static bool is_plain(aclFormat format) {
    switch (format) {
    case ACL_FORMAT_UNDEFINED:
    case ACL_FORMAT_ND:
    case ACL_FORMAT_NC:
    case ACL_FORMAT_NCL:
    case ACL_FORMAT_NCHW:
    case ACL_FORMAT_NHWC:
    case ACL_FORMAT_HWCN:
    case ACL_FORMAT_NCDHW:
    case ACL_FORMAT_NDHWC: return true;
    default: return false;
    }
}

static aclnnStatus add_slot(const char *call, aclOpExecutor *executor, const osm_param *param,
                            const aclTensor *tensor, osm_tensor **layout) {
    const char *name = osm_param_name(param);
    const int max_rank = executor->entry->max_rank > 0 ? executor->entry->max_rank : USUAL_MAX_RANK;
    OSM_ACL_TRY(osm_aclnn_require_live(call, name, OSM_ACL_TENSOR, tensor));
    if (tensor->rank > (uint64_t)max_rank)
        return OSM_ACL_FAIL(ACLNN_ERR_PARAM_INVALID, call, "%s has rank %" PRIu64 "; expected at most %d",
                            name, tensor->rank, max_rank);
    if (!is_plain(tensor->format))
        return OSM_ACL_FAIL(ACLNN_ERR_PARAM_INVALID, call,
                            "%s has the format %d; expected one that is not blocked, such as ACL_FORMAT_ND",
                            name, (int)tensor->format);
    osm_dtype dtype = OSM_NO_DTYPE;
    OSM_ACL_TRY(read_dtype(call, name, tensor->dtype, &dtype));
    if (tensor->offset >> 55 != 0)
        return OSM_ACL_FAIL(ACLNN_ERR_PARAM_INVALID, call,
                            "%s has the offset %" PRId64 "; expected one within its storage", name,
                            tensor->offset);

    osm_acl_slot *slot = &executor->slots[executor->slot_count++];
    *slot = (osm_acl_slot){name,
                           osm_acl_retain(tensor),
                           {.dtype = dtype, .rank = (int32_t)tensor->rank},
                           tensor->offset,
                           .receives_length = has(param, OSM_PARAM_VARIABLE_LENGTH),
                           .has_own_address = tensor->data != NULL,
                           .own_address = tensor->data,
                           .moves_seen = tensor->moves};
    memcpy(slot->layout.shape, tensor->dims, tensor->rank * sizeof(int64_t));
    memcpy(slot->layout.strides, tensor->strides, tensor->rank * sizeof(int64_t));
    if (!slot->receives_length)
        slot->layout.shape[0] = tensor->length;
    *layout = &slot->layout;
    return ACLNN_SUCCESS;
}

/* Widens a scalar, exactly, to the value of its kind. */
static aclnnStatus read_number(const char *call, const char *name, const aclScalar *scalar,
                               osm_value *value) {
    osm_dtype dtype = OSM_NO_DTYPE;
    OSM_ACL_TRY(osm_aclnn_require_live(call, name, OSM_ACL_SCALAR, scalar));
    OSM_ACL_TRY(read_dtype(call, name, scalar->dtype, &dtype));
    static const osm_dtype widest[] = {[OSM_VALUE_INT] = OSM_INT64,
                                       [OSM_VALUE_UINT] = OSM_UINT64,
                                       [OSM_VALUE_REAL] = OSM_FP64,
                                       [OSM_VALUE_COMPLEX] = OSM_COMPLEX128};
    value->kind = dtype == OSM_UINT64     ? OSM_VALUE_UINT
                  : dtype < OSM_FP16      ? OSM_VALUE_INT
                  : dtype < OSM_COMPLEX64 ? OSM_VALUE_REAL
                                          : OSM_VALUE_COMPLEX;
    const osm_tensor given = osm_scalar(scalar->bytes, dtype),
                     kept = osm_scalar(&value->as, widest[value->kind]);
    return osm_acl_status_for(call, osm_cast(NULL, &given, kept.dtype, &kept));
}

/* The library checks that the value's kind is one that the attribute takes. */
static aclnnStatus bind_attribute(const char *call, aclOpExecutor *executor, const osm_param *param,
                                  size_t index, const osm_acl_argument *argument) {
    const char *name = argument->name;
    osm_value *value = &executor->attributes[index];
    osm_acl_attribute_data *data = &executor->attribute_data[index];
    *value = argument->value;
    if (argument->tensor)
        return refuse(call, name, "is a tensor; expected an attribute");
    if (argument->scalar)
        OSM_ACL_TRY(read_number(call, name, argument->scalar, value));
    if (argument->array) {
        OSM_ACL_TRY(osm_aclnn_require_live(call, name, OSM_ACL_INT_ARRAY, argument->array));
        *value = (osm_value){OSM_VALUE_INTS, .as.ints = {argument->array->values, argument->array->count}};
    }
    if (value->kind == OSM_VALUE_INTS && value->as.ints.items) {
        if (value->as.ints.count > OSM_MAX_RANK)
            return refuse(call, name, "has more entries than a tensor has axes");
        value->as.ints.items =
            memcpy(data->items, value->as.ints.items, value->as.ints.count * sizeof(int64_t));
    }
    if (value->kind == OSM_VALUE_STRING) {
        OSM_ACL_TRY(osm_aclnn_require(call, name, value->as.string));
        if (strlen(value->as.string) >= sizeof data->text)
            return refuse(call, name, "is too long");
        value->as.string = memcpy(data->text, value->as.string, strlen(value->as.string) + 1);
    }
    if (has(param, OSM_PARAM_LENGTH_AXIS) && value->as.i != 0)
        return refuse(call, name, "must be 0, since only a descriptor's first dim can take a length");
    return ACLNN_SUCCESS;
}

static aclnnStatus bind_input(const char *call, aclOpExecutor *executor, const osm_param *param, size_t index,
                              const osm_acl_argument *argument) {
    const char *name = argument->name;
    osm_tensor *input = NULL;
    if (argument->tensor) {
        OSM_ACL_TRY(add_slot(call, executor, param, argument->tensor, &input));
    } else if (argument->scalar && has(param, OSM_PARAM_NUMBER)) {
        osm_acl_number *number = &executor->numbers[index];
        osm_dtype dtype = OSM_NO_DTYPE;
        OSM_ACL_TRY(osm_aclnn_require_live(call, name, OSM_ACL_SCALAR, argument->scalar));
        OSM_ACL_TRY(read_dtype(call, name, argument->scalar->dtype, &dtype));
        *number = (osm_acl_number){*argument->scalar, osm_number(number->scalar.bytes, dtype)};
        input = &number->layout;
    } else {
        return refuse(call, name, "must be a tensor");
    }
    executor->inputs[index] = input;
    return ACLNN_SUCCESS;
}

static aclnnStatus bind_output(const char *call, aclOpExecutor *executor, const osm_param *param,
                               size_t index, const osm_acl_argument *argument) {
    if (has(param, OSM_PARAM_COUNT))
        return refuse(call, argument->name, "cannot be an argument, since descriptors receive the length");
    if (!argument->tensor)
        return refuse(call, argument->name, "must be a tensor");
    OSM_ACL_TRY(add_slot(call, executor, param, argument->tensor, &executor->outputs[index]));
    if (has(param, OSM_PARAM_VIEW)) {
        executor->view_copy = executor->outputs[index];
        executor->outputs[index] = &executor->view;
    }
    return ACLNN_SUCCESS;
}

/* Also gives its place among the parameters of its role. */
static const osm_param *param_named(const osm_op *op, const char *name, size_t *index) {
    size_t seen[OSM_ROLE_OUTPUT + 1] = {0};
    const osm_param *param = NULL;
    for (size_t p = 0; (param = osm_op_param(op, p)); p++) {
        *index = seen[osm_param_role(param)]++;
        if (strcmp(osm_param_name(param), name) == 0)
            break;
    }
    return param;
}

static aclnnStatus bind_argument(const char *call, aclOpExecutor *executor,
                                 const osm_acl_argument *argument) {
    size_t index = 0;
    const osm_param *param = param_named(executor->op, argument->name, &index);
    if (!param)
        return refuse(call, argument->name, "is not a parameter of the operator");
    if (!argument->tensor && !argument->scalar && !argument->array &&
        argument->value.kind == OSM_VALUE_NONE) {
        const bool may_be_null = has(param, OSM_PARAM_OPTIONAL) && osm_param_role(param) != OSM_ROLE_OUTPUT &&
                                 osm_param_default(param).kind == OSM_VALUE_NONE;
        return may_be_null ? ACLNN_SUCCESS : osm_aclnn_require(call, argument->name, NULL);
    }
    if (osm_param_role(param) == OSM_ROLE_ATTRIBUTE)
        return bind_attribute(call, executor, param, index, argument);
    return (osm_param_role(param) == OSM_ROLE_INPUT ? bind_input : bind_output)(call, executor, param, index,
                                                                                argument);
}

/* Counts the parameters, and supplies the outputs that no argument stands for. The library refuses whatever
 * is still missing. */
static void complete(aclOpExecutor *executor) {
    executor->count = osm_scalar(&executor->length, OSM_INT64);
    const osm_param *param = NULL;
    for (size_t p = 0; (param = osm_op_param(executor->op, p)); p++) {
        executor->input_count += osm_param_role(param) == OSM_ROLE_INPUT;
        executor->attribute_count += osm_param_role(param) == OSM_ROLE_ATTRIBUTE;
        if (osm_param_role(param) != OSM_ROLE_OUTPUT)
            continue;
        osm_tensor **output = &executor->outputs[executor->output_count++];
        if (has(param, OSM_PARAM_COUNT))
            *output = &executor->count;
        else if (!*output && has(param, OSM_PARAM_IN_PLACE) && executor->slot_count > 0)
            *output = &executor->slots[0].layout;
    }
}

aclnnStatus osm_acl_bind(const char *call, aclOpExecutor *executor, const osm_acl_argument *arguments) {
    executor->op = osm_op_find(executor->entry->op);
    if (!executor->op)
        return refuse(call, executor->entry->op, "is not an operator");
    for (const osm_acl_argument *argument = arguments; argument->name; argument++) {
        for (const osm_acl_argument *earlier = arguments; earlier < argument; earlier++)
            if (strcmp(earlier->name, argument->name) == 0)
                return refuse(call, argument->name, "is given twice");
        OSM_ACL_TRY(bind_argument(call, executor, argument));
    }
    complete(executor);
    return ACLNN_SUCCESS;
}
