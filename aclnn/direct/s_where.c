#include "aclnnop/aclnn_s_where.h"
#include "meta/entry.h"

static const osm_acl_entry entry = {"aclnnSWhere", "where"};

aclnnStatus aclnnSWhereGetWorkspaceSize(const aclTensor *condition, const aclTensor *self,
                                        const aclTensor *other, aclTensor *out, uint64_t *workspaceSize,
                                        aclOpExecutor **executor) {
    const osm_acl_argument arguments[] = {
        {"condition", condition}, {"self", self}, {"other", other}, {"out", out}, {0}};
    return osm_acl_prepare(&entry, arguments, workspaceSize, executor);
}

aclnnStatus aclnnSWhere(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                        aclrtStream stream) {
    return osm_acl_launch(&entry, workspace, workspaceSize, executor, stream);
}
