#include "aclnnop/aclnn_index_select.h"
#include "meta/entry.h"

static const osm_acl_entry entry = {"aclnnIndexSelect", "index_select"};

aclnnStatus aclnnIndexSelectGetWorkspaceSize(const aclTensor *self, int64_t dim, const aclTensor *index,
                                             aclTensor *out, uint64_t *workspaceSize,
                                             aclOpExecutor **executor) {
    const osm_acl_argument arguments[] = {
        {"self", self}, {"dim", .value = {OSM_VALUE_INT, .as.i = dim}}, {"index", index}, {"out", out}, {0}};
    return osm_acl_prepare(&entry, arguments, workspaceSize, executor);
}

aclnnStatus aclnnIndexSelect(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                             aclrtStream stream) {
    return osm_acl_launch(&entry, workspace, workspaceSize, executor, stream);
}
