#include "aclnnop/aclnn_permute.h"
#include "meta/entry.h"

static const osm_acl_entry entry = {"aclnnPermute", "permute"};

aclnnStatus aclnnPermuteGetWorkspaceSize(const aclTensor *self, const aclIntArray *dims, aclTensor *out,
                                         uint64_t *workspaceSize, aclOpExecutor **executor) {
    const osm_acl_argument arguments[] = {{"self", self}, {"dims", .array = dims}, {"view", out}, {0}};
    return osm_acl_prepare(&entry, arguments, workspaceSize, executor);
}

aclnnStatus aclnnPermute(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                         aclrtStream stream) {
    return osm_acl_launch(&entry, workspace, workspaceSize, executor, stream);
}
