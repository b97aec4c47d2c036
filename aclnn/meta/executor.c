/* An executor's life after phase 1: new addresses, and its end. */
#include "meta/executor.h"

#include "runtime/extents.h"

#include <stdlib.h>

aclnnStatus osm_acl_locate(const char *call, const osm_acl_slot *slot, int device, char **base) {
    const char *name = slot->parameter->name;
    const bool own = slot->has_own_address && slot->moves_seen == slot->descriptor->moves;
    const void *address = own ? slot->own_address : slot->descriptor->data;
    *base = NULL;
    if (slot->low == slot->high)
        return ACLNN_SUCCESS;
    if (!address)
        return OSM_ACL_FAIL(ACLNN_ERR_PARAM_NULLPTR, call,
                            "%s has a NULL address; give it one with aclSetTensorAddr", name);
    *base = osm_acl_check_extent(call, (osm_acl_extent){name, address, slot->low, slot->high},
                                 OSM_ACL_ON_DEVICE, device);
    return *base ? ACLNN_SUCCESS : ACLNN_ERR_PARAM_INVALID;
}

void osm_acl_release_executor(aclOpExecutor *executor) {
    if (--executor->references > 0)
        return;
    for (size_t i = 0; i < executor->slot_count; i++)
        osm_acl_release(executor->slots[i].descriptor);
    free(executor);
}

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor *executor) {
    OSM_ACL_TRY(osm_aclnn_require_live(__func__, "executor", OSM_ACL_EXECUTOR, executor));
    executor->repeatable = true;
    return ACLNN_SUCCESS;
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor *executor) {
    OSM_ACL_TRY(osm_aclnn_require(__func__, "executor", executor));
    if (!osm_acl_unregister(__func__, "executor", OSM_ACL_EXECUTOR, executor))
        return ACLNN_ERR_PARAM_INVALID;
    osm_acl_release_executor(executor);
    return ACLNN_SUCCESS;
}

static bool could_stand_in(const aclTensor *tensor, const osm_acl_slot *slot, const osm_tensor *layout) {
    const bool gets_length = slot->parameter->flags & OSM_ACL_GETS_LENGTH;
    bool alike = tensor->dtype == slot->descriptor->dtype && tensor->rank == (uint64_t)layout->rank &&
                 tensor->offset == slot->offset;
    for (int axis = 0; alike && axis < layout->rank; axis++)
        alike = (gets_length ? tensor->dims : tensor->lengths)[axis] == layout->shape[axis] &&
                (layout->shape[axis] == 1 ||
                 (gets_length ? tensor->strides : tensor->steps)[axis] == layout->strides[axis]);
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
                            "index is %zu, and %s has %zu tensor parameters", index,
                            executor->entry->signature->name, executor->slot_count);
    osm_acl_slot *slot = &executor->slots[index];
    if (!could_stand_in(tensor, slot, &executor->operands[index].layout))
        return OSM_ACL_FAIL(ACLNN_ERR_PARAM_INVALID, __func__,
                            "index %zu is %s, whose dtype or layout in phase 1 was not this tensor's", index,
                            slot->parameter->name);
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
