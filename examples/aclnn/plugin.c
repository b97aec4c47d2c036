/* An operator library of one's own: aclnnChannelShuffle as a plain CPU kernel. It links to libnnopbase for
 * the descriptors and the runtime, and `opsmith run --target aclnn:` can test it. */
#include <stdlib.h>
#include <string.h>

#include "aclnnop/aclnn_channel_shuffle.h"

enum {
    MAX_RANK = 7
};

typedef struct view {
    char *first;
    aclDataType dtype;
    uint64_t rank;
    int64_t shape[MAX_RANK], strides[MAX_RANK];
} view;

/* The executor is opaque to clients, so a library may keep what it likes behind it. */
typedef struct job {
    view self, out;
    int64_t groups;
} job;

static bool read_view(const aclTensor *tensor, view *v) {
    int64_t *shape = NULL, *strides = NULL, offset = 0;
    void *base = NULL;
    const bool read = aclGetViewShape(tensor, &shape, &v->rank) == 0 &&
                      aclGetViewStrides(tensor, &strides, &v->rank) == 0 &&
                      aclGetViewOffset(tensor, &offset) == 0 && aclGetDataType(tensor, &v->dtype) == 0 &&
                      aclGetRawTensorAddr(tensor, &base) == 0 && v->rank >= 3 && v->rank <= MAX_RANK;
    if (read) {
        memcpy(v->shape, shape, v->rank * sizeof *shape);
        memcpy(v->strides, strides, v->rank * sizeof *strides);
        v->first = (char *)base + offset * (int64_t)aclDataTypeSize(v->dtype);
    }
    osmAclFreeDims(shape);
    osmAclFreeDims(strides);
    return read;
}

aclnnStatus aclnnChannelShuffleGetWorkspaceSize(const aclTensor *self, int64_t groups, aclTensor *out,
                                                uint64_t *workspaceSize, aclOpExecutor **executor) {
    job wanted = {.groups = groups};
    if (!self || !out || !workspaceSize || !executor)
        return ACLNN_ERR_PARAM_NULLPTR;
    if (!read_view(self, &wanted.self) || !read_view(out, &wanted.out) ||
        wanted.self.dtype != wanted.out.dtype || wanted.self.rank != wanted.out.rank ||
        memcmp(wanted.self.shape, wanted.out.shape, sizeof wanted.out.shape) != 0 || groups <= 0 ||
        wanted.self.shape[1] % groups != 0)
        return ACLNN_ERR_PARAM_INVALID;
    job *kept = malloc(sizeof *kept);
    if (!kept)
        return ACLNN_ERR_RUNTIME_ERROR;
    *kept = wanted;
    *workspaceSize = 0;
    *executor = (aclOpExecutor *)kept;
    return ACLNN_SUCCESS;
}

/* Copies everything from `axis` on. */
static void shuffle(const job *work, uint64_t axis, const char *src, char *dst) {
    const int64_t width = (int64_t)aclDataTypeSize(work->self.dtype);
    if (axis == work->self.rank) {
        memcpy(dst, src, (size_t)width);
        return;
    }
    const int64_t size = work->self.shape[axis], groups = work->groups;
    for (int64_t i = 0; i < size; i++) {
        const int64_t from = axis == 1 ? i % groups * (size / groups) + i / groups : i;
        shuffle(work, axis + 1, src + from * work->self.strides[axis] * width,
                dst + i * work->out.strides[axis] * width);
    }
}

aclnnStatus aclnnChannelShuffle(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                aclrtStream stream) {
    (void)workspace, (void)workspaceSize, (void)stream;
    job *work = (job *)executor;
    shuffle(work, 0, work->self.first, work->out.first);
    free(work);
    return ACLNN_SUCCESS;
}
