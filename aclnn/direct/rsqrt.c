#include "aclnnop/aclnn_rsqrt.h"
#include "meta/entry.h"

static const osm_acl_entry entry = {"aclnnRsqrt", "rsqrt"};
static const osm_acl_entry in_place = {"aclnnInplaceRsqrt", "rsqrt"};

aclnnStatus aclnnRsqrtGetWorkspaceSize(const aclTensor *self, aclTensor *out, uint64_t *workspaceSize,
                                       aclOpExecutor **executor) {
    const osm_acl_argument arguments[] = {{"self", self}, {"out", out}, {0}};
    return osm_acl_prepare(&entry, arguments, workspaceSize, executor);
}

aclnnStatus aclnnRsqrt(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor, aclrtStream stream) {
    return osm_acl_launch(&entry, workspace, workspaceSize, executor, stream);
}

aclnnStatus aclnnInplaceRsqrtGetWorkspaceSize(aclTensor *self, uint64_t *workspaceSize,
                                              aclOpExecutor **executor) {
    const osm_acl_argument arguments[] = {{"self", self}, {0}};
    return osm_acl_prepare(&in_place, arguments, workspaceSize, executor);
}

aclnnStatus aclnnInplaceRsqrt(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                              aclrtStream stream) {
    return osm_acl_launch(&in_place, workspace, workspaceSize, executor, stream);
}
