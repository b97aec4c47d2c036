/* Phase 2, for every entry point. */
#include <inttypes.h>
#include <stdlib.h>

#include "meta/executor.h"

/* An executor, with the addresses that it had when it was launched. */
typedef struct launch {
    aclOpExecutor *executor;
    osm_acl_operand operands[];
} launch;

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

static aclnnStatus find_data(const char *call, launch *job) {
    const aclOpExecutor *executor = job->executor;
    for (size_t i = 0; i < executor->slot_count; i++) {
        const osm_acl_slot *slot = &executor->slots[i];
        osm_acl_operand *operand = &job->operands[i];
        char *base = NULL;
        OSM_ACL_TRY(osm_acl_locate(call, slot, &base));
        *operand = executor->operands[i];
        if (base)
            operand->layout.data =
                base + (operand->is_int4 ? slot->offset >> 1
                                         : slot->offset * (int64_t)aclDataTypeSize(slot->descriptor->dtype));
    }
    return ACLNN_SUCCESS;
}

static aclnnStatus run(const launch *job) {
    const aclOpExecutor *executor = job->executor;
    const osm_acl_entry *entry = executor->entry;
    osm_acl_pass pass = {entry->signature->name, entry->signature, executor->arguments, job->operands, true};
    OSM_ACL_TRY(entry->take(entry->steps, &pass));
    for (size_t i = 0; i < executor->slot_count; i++)
        if (executor->slots[i].parameter->flags & OSM_ACL_GETS_LENGTH)
            executor->slots[i].descriptor->length = pass.length;
    return ACLNN_SUCCESS;
}

static aclnnStatus start(const char *call, aclOpExecutor *executor, const void *workspace, uint64_t bytes,
                         aclrtStream stream) {
    if (!osm_acl_is_stream(call, stream))
        return ACLNN_ERR_PARAM_INVALID;
    OSM_ACL_TRY(check_workspace(call, executor, workspace, bytes));
    launch *job = malloc(sizeof *job + executor->slot_count * sizeof(osm_acl_operand));
    if (!job)
        return OSM_ACL_FAIL(ACLNN_ERR_RUNTIME_ERROR, call, "no memory");
    job->executor = executor;
    aclnnStatus status = find_data(call, job);
    if (status == ACLNN_SUCCESS)
        status = run(job);
    free(job);
    return status;
}

aclnnStatus osm_acl_launch(const osm_acl_entry *entry, void *workspace, uint64_t workspaceSize,
                           aclOpExecutor *executor, aclrtStream stream) {
    const char *call = entry->signature->name;
    OSM_ACL_TRY(osm_aclnn_require_live(call, "executor", OSM_ACL_EXECUTOR, executor));
    if (executor->entry != entry)
        return OSM_ACL_FAIL(ACLNN_ERR_PARAM_INVALID, call, "executor was made for %s",
                            executor->entry->signature->name);
    const aclnnStatus status = start(call, executor, workspace, workspaceSize, stream);
    if (!executor->repeatable)
        aclDestroyAclOpExecutor(executor);
    return status;
}
