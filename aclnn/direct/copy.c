#include "aclnnop/aclnn_copy.h"
#include "meta/entry.h"

static const osm_acl_entry entry = {"aclnnInplaceCopy", "copy"};

aclnnStatus aclnnInplaceCopyGetWorkspaceSize(aclTensor *self, const aclTensor *src, uint64_t *workspaceSize,
                                             aclOpExecutor **executor) {
    const osm_acl_argument arguments[] = {{"out", self}, {"self", src}, {0}};
    return osm_acl_prepare(&entry, arguments, workspaceSize, executor);
}

aclnnStatus aclnnInplaceCopy(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                             aclrtStream stream) {
    return osm_acl_launch(&entry, workspace, workspaceSize, executor, stream);
}
