/* Phase 1, for every operator: the declaration says what each argument is, and the library validates. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "dtypes.h"
#include "meta/executor.h"

enum {
    USUAL_MAX_RANK = 8,
    /* No operator needs a workspace. Asking for one shows up a client that would not pass it. */
    STRICT_WORKSPACE_BYTES = 512
};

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
                            const aclTensor *tensor) {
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
    const osm_dtype dtype = osm_from_acl_dtype(tensor->dtype);
    if (dtype == OSM_NO_DTYPE)
        return OSM_ACL_FAIL(ACLNN_ERR_PARAM_INVALID, call,
                            "%s has the aclDataType %d, which no operator here takes", name,
                            (int)tensor->dtype);
    if (tensor->offset >> 55 != 0)
        return OSM_ACL_FAIL(ACLNN_ERR_PARAM_INVALID, call,
                            "%s has the offset %" PRId64 "; expected one within its storage", name,
                            tensor->offset);

    osm_acl_slot *slot = &executor->slots[executor->slot_count++];
    *slot = (osm_acl_slot){name,
                           osm_acl_retain(tensor),
                           {.dtype = dtype, .rank = (int32_t)tensor->rank},
                           tensor->offset,
                           .receives_length = (osm_param_flags(param) & OSM_PARAM_VARIABLE_LENGTH) != 0,
                           .has_own_address = tensor->data != NULL,
                           .own_address = tensor->data,
                           .moves_seen = tensor->moves};
    memcpy(slot->layout.shape, tensor->dims, tensor->rank * sizeof(int64_t));
    memcpy(slot->layout.strides, tensor->strides, tensor->rank * sizeof(int64_t));
    if (!slot->receives_length)
        slot->layout.shape[0] = tensor->length;
    return ACLNN_SUCCESS;
}

static aclnnStatus read_number(const char *call, const char *name, const aclScalar *scalar,
                               osm_value *value) {
    OSM_ACL_TRY(osm_aclnn_require_live(call, name, OSM_ACL_SCALAR, scalar));
    const osm_dtype dtype = osm_from_acl_dtype(scalar->dtype), wide = dtype == OSM_UINT64 ? dtype
                                                                      : dtype < OSM_FP16  ? OSM_INT64
                                                                      : dtype < OSM_COMPLEX64
                                                                          ? OSM_FP64
                                                                          : OSM_COMPLEX128;
    value->kind = wide == OSM_UINT64  ? OSM_VALUE_UINT
                  : wide == OSM_INT64 ? OSM_VALUE_INT
                  : wide == OSM_FP64  ? OSM_VALUE_REAL
                                      : OSM_VALUE_COMPLEX;
    const osm_tensor given = osm_scalar(scalar->bytes, dtype), kept = osm_scalar(&value->as, wide);
    return osm_cast(NULL, &given, wide, &kept) == OSM_OK
               ? ACLNN_SUCCESS
               : OSM_ACL_FAIL(ACLNN_ERR_PARAM_INVALID, call,
                              "%s has the aclDataType %d, which no operator here takes", name,
                              (int)scalar->dtype);
}

static aclnnStatus add_attribute(const char *call, aclOpExecutor *executor, const osm_param *param,
                                 const osm_acl_argument *argument) {
    osm_value *value = &executor->attributes[executor->attribute_count++];
    value->kind = osm_param_kind(param);
    switch (value->kind) {
    case OSM_VALUE_COMPLEX: return read_number(call, argument->name, argument->scalar, value);
    case OSM_VALUE_DTYPE: value->as.dtype = osm_from_acl_dtype((aclDataType)argument->integer); break;
    case OSM_VALUE_INTS:
        OSM_ACL_TRY(osm_aclnn_require_live(call, argument->name, OSM_ACL_INT_ARRAY, argument->array));
        if (argument->array->count > OSM_MAX_RANK)
            return OSM_ACL_FAIL(ACLNN_ERR_PARAM_INVALID, call, "%s has more entries than a tensor has axes",
                                argument->name);
        value->as.ints.count = argument->array->count;
        value->as.ints.items =
            memcpy(executor->list, argument->array->values, argument->array->count * sizeof(int64_t));
        break;
    default: value->as.i = argument->integer;
    }
    return ACLNN_SUCCESS;
}

static const osm_param *param_named(const osm_op *op, const char *name) {
    const osm_param *param = NULL;
    for (size_t p = 0; (param = osm_op_param(op, p)) && strcmp(osm_param_name(param), name) != 0;)
        p++;
    return param;
}

static osm_tensor *tensor_for(aclOpExecutor *executor, const osm_param *param) {
    if (osm_param_flags(param) & OSM_PARAM_COUNT)
        return &executor->count;
    if (osm_param_flags(param) & OSM_PARAM_VIEW) {
        executor->view_copy = &executor->slots[executor->slot_count - 1].layout;
        return &executor->view;
    }
    for (size_t i = 1; i < executor->slot_count; i++)
        if (strcmp(executor->slots[i].name, osm_param_name(param)) == 0)
            return &executor->slots[i].layout;
    return &executor->slots[0].layout;
}

static aclnnStatus bind(const char *call, aclOpExecutor *executor, const osm_acl_argument *arguments) {
    for (; arguments->name; arguments++) {
        const osm_param *param = param_named(executor->op, arguments->name);
        if (osm_param_role(param) == OSM_ROLE_ATTRIBUTE)
            OSM_ACL_TRY(add_attribute(call, executor, param, arguments));
        else
            OSM_ACL_TRY(add_slot(call, executor, param, arguments->tensor));
    }
    executor->count = osm_scalar(&executor->length, OSM_INT64);
    const osm_param *param = NULL;
    for (size_t p = 0; (param = osm_op_param(executor->op, p)); p++) {
        if (osm_param_role(param) == OSM_ROLE_INPUT)
            executor->inputs[executor->input_count++] = tensor_for(executor, param);
        else if (osm_param_role(param) == OSM_ROLE_OUTPUT)
            executor->outputs[executor->output_count++] = tensor_for(executor, param);
    }
    return ACLNN_SUCCESS;
}

static aclnnStatus plan(const char *call, const aclOpExecutor *executor, osm_tensor *const *outputs) {
    return osm_acl_status_for(call, osm_op_plan(executor->op, executor->inputs, executor->input_count,
                                                executor->attributes, executor->attribute_count, outputs,
                                                executor->output_count));
}

/* The library takes any capacity that turns out to be enough. A device cannot wait to see. */
static aclnnStatus check_capacity(const char *call, const aclOpExecutor *executor, const osm_acl_slot *slot) {
    osm_tensor largest = {0}, count = {0};
    OSM_ACL_TRY(plan(call, executor, (osm_tensor *const[]){&largest, &count}));
    return slot->layout.shape[0] >= largest.shape[0]
               ? ACLNN_SUCCESS
               : OSM_ACL_FAIL(ACLNN_ERR_PARAM_INVALID, call,
                              "%s has length %" PRId64 "; expected %" PRId64
                              ", which is room for every element",
                              slot->name, slot->layout.shape[0], largest.shape[0]);
}

static aclnnStatus check_view_copy(const char *call, const osm_tensor *view, const osm_tensor *out) {
    if (view->dtype != out->dtype || view->rank != out->rank ||
        memcmp(view->shape, out->shape, (size_t)view->rank * sizeof(int64_t)) != 0)
        return OSM_ACL_FAIL(ACLNN_ERR_PARAM_INVALID, call, "out has another dtype or shape than the result");
    return osm_acl_status_for(
        call, osm_op_plan(osm_op_find("copy"), &view, 1, NULL, 0, (osm_tensor *const *)&out, 1));
}

static aclnnStatus validate(const char *call, aclOpExecutor *executor, const osm_acl_argument *arguments) {
    OSM_ACL_TRY(bind(call, executor, arguments));
    OSM_ACL_TRY(plan(call, executor, executor->outputs));
    if (executor->view_copy)
        OSM_ACL_TRY(check_view_copy(call, &executor->view, executor->view_copy));
    for (size_t i = 0; i < executor->slot_count; i++) {
        osm_acl_slot *slot = &executor->slots[i];
        if (slot->receives_length)
            OSM_ACL_TRY(check_capacity(call, executor, slot));
        if (slot->descriptor->data) /* or else it comes through aclSetTensorAddr */
            OSM_ACL_TRY(osm_acl_locate(call, slot));
    }
    return ACLNN_SUCCESS;
}

aclnnStatus osm_acl_prepare(const osm_acl_entry *entry, const osm_acl_argument *arguments,
                            uint64_t *workspaceSize, aclOpExecutor **executor) {
    char call[100];
    snprintf(call, sizeof call, "%sGetWorkspaceSize", entry->name);
    OSM_ACL_TRY(osm_aclnn_require(call, "executor", executor));
    *executor = NULL;
    OSM_ACL_TRY(osm_aclnn_require(call, "workspaceSize", workspaceSize));
    aclOpExecutor *made = osm_acl_create(call, OSM_ACL_EXECUTOR, sizeof *made);
    if (!made)
        return ACLNN_ERR_RUNTIME_ERROR;
    made->entry = entry;
    made->op = osm_op_find(entry->op);
    *workspaceSize = made->workspace_bytes = osm_acl_is_strict() ? STRICT_WORKSPACE_BYTES : 0;
    const aclnnStatus status = validate(call, made, arguments);
    if (status == ACLNN_SUCCESS)
        *executor = made;
    else
        aclDestroyAclOpExecutor(made);
    return status;
}
