#include "aclnnop/aclnn_masked_fill_scalar.h"
#include "meta/entry.h"

static const osm_acl_entry entry = {"aclnnInplaceMaskedFillScalar", "masked_fill"};

aclnnStatus aclnnInplaceMaskedFillScalarGetWorkspaceSize(aclTensor *self, const aclTensor *mask,
                                                         const aclScalar *value, uint64_t *workspaceSize,
                                                         aclOpExecutor **executor) {
    const osm_acl_argument arguments[] = {{"self", self}, {"mask", mask}, {"value", .scalar = value}, {0}};
    return osm_acl_prepare(&entry, arguments, workspaceSize, executor);
}

aclnnStatus aclnnInplaceMaskedFillScalar(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                         aclrtStream stream) {
    return osm_acl_launch(&entry, workspace, workspaceSize, executor, stream);
}
