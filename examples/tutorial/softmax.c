/* aclnnSoftmax along the last axis of fp32 tensors, with two mistakes that docs/tutorial.md finds. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "acl/acl.h"
#include "aclnn/acl_meta.h"

enum {
    MAX_RANK = 8,
    LANES = 8
};

static void softmax_row(const float *x, int64_t x_step, float *y, int64_t y_step, int64_t count) {
    const int64_t vectors = count / LANES;
    float shift = 0;
    double sum = 0;
    for (int64_t v = 0; v < vectors; v++)
        for (int64_t i = v * LANES; i < (v + 1) * LANES && i < count; i++)
            sum += expf(x[i * x_step] - shift);
    for (int64_t i = 0; i < count; i++)
        y[i * y_step] = (float)(expf(x[i * x_step] - shift) / sum);
}

typedef struct view {
    float *first;
    uint64_t rank;
    int64_t shape[MAX_RANK], strides[MAX_RANK];
} view;

static bool read_view(const aclTensor *tensor, view *v) {
    int64_t *shape = NULL, *strides = NULL, offset = 0;
    aclDataType dtype = ACL_DT_UNDEFINED;
    void *base = NULL;
    const bool read = aclGetViewShape(tensor, &shape, &v->rank) == 0 &&
                      aclGetViewStrides(tensor, &strides, &v->rank) == 0 &&
                      aclGetViewOffset(tensor, &offset) == 0 && aclGetDataType(tensor, &dtype) == 0 &&
                      aclGetRawTensorAddr(tensor, &base) == 0 && dtype == ACL_FLOAT && v->rank >= 1 &&
                      v->rank <= MAX_RANK;
    if (read) {
        memcpy(v->shape, shape, v->rank * sizeof *shape);
        memcpy(v->strides, strides, v->rank * sizeof *strides);
        v->first = (float *)base + offset;
    }
    osmAclFreeDims(shape);
    osmAclFreeDims(strides);
    return read;
}

typedef struct job {
    view self, out;
} job;

/* The case's inputs in their order, and then the output. */
aclnnStatus aclnnSoftmaxGetWorkspaceSize(const aclTensor *self, int64_t dim, aclTensor *out,
                                         uint64_t *workspaceSize, aclOpExecutor **executor) {
    job wanted = {0};
    if (!read_view(self, &wanted.self) || !read_view(out, &wanted.out) || dim != -1)
        return ACLNN_ERR_PARAM_INVALID;
    job *kept = malloc(sizeof *kept);
    if (!kept)
        return ACLNN_ERR_RUNTIME_ERROR;
    *kept = wanted;
    *workspaceSize = 0;
    *executor = (aclOpExecutor *)kept;
    return ACLNN_SUCCESS;
}

static void softmax_rows(const job *work, uint64_t axis, const float *x, float *y) {
    const int64_t size = work->self.shape[axis], x_step = work->self.strides[axis],
                  y_step = work->out.strides[axis];
    if (axis + 1 == work->self.rank)
        softmax_row(x, x_step, y, y_step, size);
    else
        for (int64_t i = 0; i < size; i++)
            softmax_rows(work, axis + 1, x + i * x_step, y + i * y_step);
}

aclnnStatus aclnnSoftmax(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                         aclrtStream stream) {
    (void)workspace, (void)workspaceSize, (void)stream;
    job *work = (job *)executor;
    softmax_rows(work, 0, work->self.first, work->out.first);
    free(work);
    return ACLNN_SUCCESS;
}
