/* An executor's life after phase 1: new addresses, launches, and its end. */
#include "meta/executor.h"

#include <inttypes.h>
#include <stdlib.h>

aclnnStatus osm_acl_status_for(const char *call, osm_status status) {
    if (status == OSM_OK)
        return ACLNN_SUCCESS;
    const bool is_the_arguments = status <= OSM_ERR_CAPACITY;
    return OSM_ACL_FAIL(is_the_arguments ? ACLNN_ERR_PARAM_INVALID : ACLNN_ERR_RUNTIME_ERROR, call, "%s",
                        osm_last_error());
}

aclnnStatus osm_acl_locate(const char *call, osm_acl_slot *slot) {
    osm_tensor *layout = &slot->layout;
    const bool own = slot->has_own_address && slot->moves_seen == slot->descriptor->moves;
    char *base = own ? slot->own_address : slot->descriptor->data;
    const int64_t width = (int64_t)osm_dtype_size(layout->dtype);
    layout->data = NULL;
    for (int axis = 0; axis < layout->rank; axis++)
        if (layout->shape[axis] == 0)
            return ACLNN_SUCCESS;
    if (!base)
        return OSM_ACL_FAIL(ACLNN_ERR_PARAM_NULLPTR, call,
                            "%s has a NULL address; give it one with aclSetTensorAddr", slot->name);
    int64_t low = slot->offset, high = slot->offset + 1; /* the plan has ruled out overflow */
    for (int axis = 0; axis < layout->rank; axis++)
        *(layout->strides[axis] < 0 ? &low : &high) += (layout->shape[axis] - 1) * layout->strides[axis];
    if (!osm_acl_is_usable(call, slot->name, OSM_ACL_ON_DEVICE, base, low * width, high * width))
        return ACLNN_ERR_PARAM_INVALID;
    layout->data = base + slot->offset * width;
    return ACLNN_SUCCESS;
}

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor *executor) {
    OSM_ACL_TRY(osm_aclnn_require_live(__func__, "executor", OSM_ACL_EXECUTOR, executor));
    executor->repeatable = true;
    return ACLNN_SUCCESS;
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor *executor) {
    OSM_ACL_TRY(osm_aclnn_require(__func__, "executor", executor));
    if (!osm_acl_strike_out(__func__, "executor", OSM_ACL_EXECUTOR, executor))
        return ACLNN_ERR_PARAM_INVALID;
    for (size_t i = 0; i < executor->slot_count; i++)
        osm_acl_release(executor->slots[i].descriptor);
    free(executor);
    return ACLNN_SUCCESS;
}

static bool could_stand_in(const aclTensor *tensor, const osm_acl_slot *slot) {
    const osm_tensor *layout = &slot->layout;
    bool alike = tensor->dtype == slot->descriptor->dtype && tensor->rank == (uint64_t)layout->rank &&
                 tensor->offset == slot->offset;
    for (int axis = 0; alike && axis < layout->rank; axis++)
        alike = (axis == 0 && !slot->receives_length ? tensor->length : tensor->dims[axis]) ==
                    layout->shape[axis] &&
                tensor->strides[axis] == layout->strides[axis];
    return alike || tensor == slot->descriptor;
}

aclnnStatus aclSetTensorAddr(aclOpExecutor *executor, size_t index, aclTensor *tensor, void *data) {
    OSM_ACL_TRY(osm_aclnn_require_live(__func__, "tensor", OSM_ACL_TENSOR, tensor));
    if (!executor) {
        tensor->data = data;
        tensor->moves++;
        return ACLNN_SUCCESS;
    }
    OSM_ACL_TRY(osm_aclnn_require_live(__func__, "executor", OSM_ACL_EXECUTOR, executor));
    if (index >= executor->slot_count)
        return OSM_ACL_FAIL(ACLNN_ERR_PARAM_INVALID, __func__,
                            "index is %zu, and %s has %zu tensor parameters", index, executor->entry->name,
                            executor->slot_count);
    osm_acl_slot *slot = &executor->slots[index];
    if (!could_stand_in(tensor, slot))
        return OSM_ACL_FAIL(ACLNN_ERR_PARAM_INVALID, __func__,
                            "index %zu is %s, whose dtype or layout in phase 1 was not this tensor's", index,
                            slot->name);
    aclTensor *replaced = slot->descriptor;
    slot->descriptor = osm_acl_retain(tensor);
    osm_acl_release(replaced);
    slot->has_own_address = true;
    slot->own_address = tensor->data = data;
    slot->moves_seen = tensor->moves;
    return ACLNN_SUCCESS;
}

aclnnStatus AclSetTensorAddr(aclOpExecutor *executor, size_t index, aclTensor *tensor, void *data) {
    return aclSetTensorAddr(executor, index, tensor, data);
}

static aclnnStatus check_workspace(const char *call, const aclOpExecutor *executor, const void *workspace,
                                   uint64_t bytes) {
    if (bytes < executor->workspace_bytes)
        return OSM_ACL_FAIL(ACLNN_ERR_PARAM_INVALID, call,
                            "workspaceSize is %" PRIu64 "; phase 1 asked for %" PRIu64, bytes,
                            executor->workspace_bytes);
    if (executor->workspace_bytes == 0)
        return ACLNN_SUCCESS;
    OSM_ACL_TRY(osm_aclnn_require(call, "workspace", workspace));
    return osm_acl_is_usable(call, "workspace", OSM_ACL_ON_DEVICE, workspace, 0,
                             (int64_t)executor->workspace_bytes)
               ? ACLNN_SUCCESS
               : ACLNN_ERR_PARAM_INVALID;
}

static aclnnStatus run(const char *call, aclOpExecutor *executor, const void *workspace, uint64_t bytes,
                       aclrtStream stream) {
    if (!osm_acl_is_stream(call, stream))
        return ACLNN_ERR_PARAM_INVALID;
    OSM_ACL_TRY(check_workspace(call, executor, workspace, bytes));
    for (size_t i = 0; i < executor->slot_count; i++)
        OSM_ACL_TRY(osm_acl_locate(call, &executor->slots[i]));
    OSM_ACL_TRY(osm_acl_status_for(
        call, osm_op_call(NULL, executor->op, executor->inputs, executor->input_count, executor->attributes,
                          executor->attribute_count, executor->outputs, executor->output_count)));
    if (executor->view_copy)
        OSM_ACL_TRY(osm_acl_status_for(call, osm_copy(NULL, &executor->view, executor->view_copy)));
    for (size_t i = 0; i < executor->slot_count; i++)
        if (executor->slots[i].receives_length)
            executor->slots[i].descriptor->length = executor->length;
    return ACLNN_SUCCESS;
}

aclnnStatus osm_acl_launch(const osm_acl_entry *entry, void *workspace, uint64_t workspaceSize,
                           aclOpExecutor *executor, aclrtStream stream) {
    OSM_ACL_TRY(osm_aclnn_require_live(entry->name, "executor", OSM_ACL_EXECUTOR, executor));
    if (executor->entry != entry)
        return OSM_ACL_FAIL(ACLNN_ERR_PARAM_INVALID, entry->name, "executor was made for %s",
                            executor->entry->name);
    const aclnnStatus status = run(entry->name, executor, workspace, workspaceSize, stream);
    if (!executor->repeatable)
        aclDestroyAclOpExecutor(executor);
    return status;
}
