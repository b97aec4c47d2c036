#include "aclnnop/aclnn_channel_shuffle.h"
#include "meta/entry.h"

static const osm_acl_entry entry = {"aclnnChannelShuffle", "channel_shuffle", .max_rank = 7};

aclnnStatus aclnnChannelShuffleGetWorkspaceSize(const aclTensor *self, int64_t groups, aclTensor *out,
                                                uint64_t *workspaceSize, aclOpExecutor **executor) {
    const osm_acl_argument arguments[] = {
        {"self", self}, {"groups", .value = {OSM_VALUE_INT, .as.i = groups}}, {"out", out}, {0}};
    return osm_acl_prepare(&entry, arguments, workspaceSize, executor);
}

aclnnStatus aclnnChannelShuffle(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                aclrtStream stream) {
    return osm_acl_launch(&entry, workspace, workspaceSize, executor, stream);
}
