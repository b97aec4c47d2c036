#include "aclnnop/aclnn_cast.h"
#include "dtypes.h"
#include "meta/entry.h"

static const osm_acl_entry entry = {"aclnnCast", "cast"};

aclnnStatus aclnnCastGetWorkspaceSize(const aclTensor *self, aclDataType dtype, aclTensor *out,
                                      uint64_t *workspaceSize, aclOpExecutor **executor) {
    const osm_acl_argument arguments[] = {
        {"self", self},
        {"dtype", .value = {OSM_VALUE_DTYPE, .as.dtype = osm_from_acl_dtype(dtype)}},
        {"out", out},
        {0}};
    return osm_acl_prepare(&entry, arguments, workspaceSize, executor);
}

aclnnStatus aclnnCast(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor, aclrtStream stream) {
    return osm_acl_launch(&entry, workspace, workspaceSize, executor, stream);
}
