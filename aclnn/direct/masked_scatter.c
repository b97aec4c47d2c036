#include "aclnnop/aclnn_masked_scatter.h"
#include "meta/entry.h"

static const osm_acl_entry entry = {"aclnnInplaceMaskedScatter", "masked_scatter"};

aclnnStatus aclnnInplaceMaskedScatterGetWorkspaceSize(aclTensor *self, const aclTensor *mask,
                                                      const aclTensor *source, uint64_t *workspaceSize,
                                                      aclOpExecutor **executor) {
    const osm_acl_argument arguments[] = {{"self", self}, {"mask", mask}, {"source", source}, {0}};
    return osm_acl_prepare(&entry, arguments, workspaceSize, executor);
}

aclnnStatus aclnnInplaceMaskedScatter(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                      aclrtStream stream) {
    return osm_acl_launch(&entry, workspace, workspaceSize, executor, stream);
}
