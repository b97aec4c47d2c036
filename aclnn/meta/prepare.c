/* Phase 1, for every operator: the library validates the call without its data. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "meta/executor.h"

enum {
    /* No operator needs a workspace. Asking for one shows up a client that would not pass it. */
    STRICT_WORKSPACE_BYTES = 512
};

static aclnnStatus plan(const char *call, const aclOpExecutor *executor, osm_tensor *const *outputs) {
    return osm_acl_status_for(call, osm_op_plan(executor->op, executor->inputs, executor->input_count,
                                                executor->attributes, executor->attribute_count, outputs,
                                                executor->output_count));
}

/* The library takes any capacity that turns out to be enough. A device cannot wait to see. */
static aclnnStatus check_capacity(const char *call, const aclOpExecutor *executor, const osm_acl_slot *slot) {
    osm_tensor largest = {0}, *outputs[OSM_MAX_OPERANDS] = {0};
    for (size_t i = 0; i < executor->output_count; i++)
        outputs[i] = executor->outputs[i] == &slot->layout ? &largest : executor->outputs[i];
    OSM_ACL_TRY(plan(call, executor, outputs));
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
    OSM_ACL_TRY(osm_acl_bind(call, executor, arguments));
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
    *workspaceSize = made->workspace_bytes = osm_acl_is_strict() ? STRICT_WORKSPACE_BYTES : 0;
    const aclnnStatus status = validate(call, made, arguments);
    if (status == ACLNN_SUCCESS)
        *executor = made;
    else
        aclDestroyAclOpExecutor(made);
    return status;
}
