#include "aclnnop/aclnn_masked_select.h"
#include "meta/entry.h"

static const osm_acl_entry entry = {"aclnnMaskedSelect", "masked_select"};

aclnnStatus aclnnMaskedSelectGetWorkspaceSize(const aclTensor *self, const aclTensor *mask, aclTensor *out,
                                              uint64_t *workspaceSize, aclOpExecutor **executor) {
    const osm_acl_argument arguments[] = {{"self", self}, {"mask", mask}, {"out", out}, {0}};
    return osm_acl_prepare(&entry, arguments, workspaceSize, executor);
}

aclnnStatus aclnnMaskedSelect(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                              aclrtStream stream) {
    return osm_acl_launch(&entry, workspace, workspaceSize, executor, stream);
}
