#include "aclnnop/aclnn_fill_scalar.h"
#include "meta/entry.h"

static const osm_acl_entry entry = {"aclnnInplaceFillScalar", "fill_"};

aclnnStatus aclnnInplaceFillScalarGetWorkspaceSize(aclTensor *self, const aclScalar *value,
                                                   uint64_t *workspaceSize, aclOpExecutor **executor) {
    const osm_acl_argument arguments[] = {{"self", self}, {"value", .scalar = value}, {0}};
    return osm_acl_prepare(&entry, arguments, workspaceSize, executor);
}

aclnnStatus aclnnInplaceFillScalar(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                   aclrtStream stream) {
    return osm_acl_launch(&entry, workspace, workspaceSize, executor, stream);
}
