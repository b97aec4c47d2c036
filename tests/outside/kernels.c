/* Operators that Opsmith does not have, on fp32 rows. The argument `fault` chooses a mistake. */
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "acl/acl.h"
#include "aclnn/acl_meta.h"

enum {
    MAX_RANK = 8,
    LANES = 8
};

static bool is(const char *fault, const char *name) {
    return strcmp(fault, name) == 0;
}

/* Python calls this too. */
void softmax_row(float *x, int64_t x_step, float *y, int64_t y_step, int64_t count, const char *fault) {
    if (is(fault, "crash"))
        raise(SIGSEGV);
    while (is(fault, "hang"))
        pause();
    x_step = is(fault, "ignores strides") ? 1 : x_step;
    double most = is(fault, "no max") ? 0 : -INFINITY, sum = 0;
    for (int64_t i = 0; i < count && !is(fault, "no max"); i++)
        most = fmax(most, x[i * x_step]);
    const int64_t summed = is(fault, "tail") && count > LANES ? count / LANES * LANES : count;
    for (int64_t i = 0; i < summed; i++)
        sum += expf((float)(x[i * x_step] - most));
    for (int64_t i = 0; i < count - is(fault, "unwritten"); i++)
        y[i * y_step] =
            (float)(expf((float)(x[i * x_step] - most)) / sum * (is(fault, "rough") ? 1.0005 : 1));
    static int calls;
    if (is(fault, "drifts") && ++calls % 2)
        y[0] = nextafterf(y[0], 1);
    FILE *log = is(fault, "logs") ? fopen("calls", "a") : NULL;
    if (log) {
        fputc('.', log);
        fclose(log);
    }
    if (is(fault, "overrun"))
        y[count * y_step] = 0;
    if (is(fault, "changes input"))
        x[0] = 7;
}

typedef struct view {
    void *first;
    aclDataType dtype;
    int64_t rank, rows, count, step, shape[MAX_RANK], strides[MAX_RANK];
} view;

static view view_of(const aclTensor *tensor) {
    view v = {.rows = 1, .count = 1};
    int64_t *shape = NULL, *strides = NULL, offset = 0;
    uint64_t rank = 0;
    aclGetViewShape(tensor, &shape, &rank);
    aclGetViewStrides(tensor, &strides, &rank);
    aclGetViewOffset(tensor, &offset);
    aclGetDataType(tensor, &v.dtype);
    aclGetRawTensorAddr(tensor, &v.first);
    v.first = (char *)v.first + offset * (v.dtype == ACL_FLOAT ? 4 : 0);
    for (; v.rank < (int64_t)rank; v.rank++) {
        v.rows *= v.count;
        v.count = v.shape[v.rank] = shape[v.rank];
        v.step = v.strides[v.rank] = strides[v.rank];
    }
    osmAclFreeDims(shape);
    osmAclFreeDims(strides);
    return v;
}

static float *row_of(const view *v, int64_t row) {
    float *first = v->first;
    for (int64_t axis = v->rank - 2; axis >= 0; row /= v->shape[axis--])
        first += row % v->shape[axis] * v->strides[axis];
    return first;
}

/* All work is done in the first phase. */
#define OPERATOR(name, ...)                                                                                  \
    aclnnStatus aclnn##name(void) {                                                                          \
        return 0;                                                                                            \
    }                                                                                                        \
    aclnnStatus aclnn##name##GetWorkspaceSize(__VA_ARGS__)

OPERATOR(RowSoftmax, const aclTensor *self, const char *fault, const aclTensor *out) {
    const view x = view_of(self), y = view_of(out);
    if (x.dtype != ACL_FLOAT || y.dtype != ACL_FLOAT || is(fault, "refuses"))
        return ACLNN_ERR_PARAM_INVALID;
    for (int64_t row = 0; row < x.rows && x.count > 0; row++)
        softmax_row(row_of(&x, row), x.step, row_of(&y, row), y.step, x.count, fault);
    return is(fault, "refuses late") ? ACLNN_ERR_PARAM_INVALID : 0;
}

OPERATOR(InplaceRowSoftmax, const aclTensor *self, const char *fault) {
    return aclnnRowSoftmaxGetWorkspaceSize(self, fault, self);
}

/* Right only for the last axis. */
OPERATOR(Softmax, const aclTensor *self, int64_t dim, const aclTensor *out) {
    (void)dim;
    return aclnnRowSoftmaxGetWorkspaceSize(self, "", out);
}

/* For one row. It also counts its calls in an input, as a norm keeps its running mean. */
OPERATOR(Peak, const aclTensor *self, const aclTensor *calls, const char *fault, const aclTensor *value,
         const aclTensor *index) {
    const view x = view_of(self);
    const float *row = x.first;
    int64_t best = 0;
    for (int64_t i = 0; i < x.count; i++)
        best = row[i * x.step] > row[best * x.step] ? i : best;
    *(float *)view_of(value).first = row[best * x.step];
    *(int64_t *)view_of(index).first = best + is(fault, "second output");
    if (calls)
        ++*(float *)view_of(calls).first;
    return 0;
}

/* An e5m2 is the upper byte of an fp16. */
OPERATOR(Widen, const aclTensor *self, const aclTensor *out) {
    const view x = view_of(self), y = view_of(out);
    for (int64_t i = 0; i < x.count; i++)
        ((uint16_t *)y.first)[i] = (uint16_t)(((const uint8_t *)x.first)[i] << 8);
    return x.dtype == ACL_FLOAT8_E5M2 && y.dtype == ACL_FLOAT16 ? 0 : ACLNN_ERR_PARAM_INVALID;
}

/* The runtime's lists cannot be read from outside. One ends with NULL here. */
aclTensorList *aclCreateTensorList(const aclTensor *const *tensors, uint64_t count) {
    void *list = calloc(count + 1, sizeof *tensors);
    return list ? memcpy(list, (const void *)tensors, count * sizeof *tensors) : NULL;
}

aclnnStatus aclDestroyTensorList(const aclTensorList *list) {
    for (const aclTensor *const *each = (const void *)list; *each; each++)
        aclDestroyTensor(*each);
    free((void *)list);
    return 0;
}

/* Of vectors. It takes the size of the first for that of all. */
OPERATOR(Cat, const aclTensor *const *tensors, int64_t dim, const aclTensor *out) {
    const view y = view_of(out);
    const int64_t size = view_of(tensors[0]).count;
    for (int64_t done = 0; *tensors; tensors++) {
        const view x = view_of(*tensors);
        for (int64_t i = 0; i < x.count && i < size; i++)
            row_of(&y, 0)[(done + i) * y.step] = row_of(&x, 0)[i * x.step];
        done += x.count;
    }
    return dim == 0 ? 0 : ACLNN_ERR_PARAM_INVALID;
}

/* For one row. An index is an int32, or not wanted, and `mode` is nothing to PyTorch. */
OPERATOR(MaxDim, const aclTensor *self, int64_t dim, bool keepdim, const aclTensor *value,
         const aclTensor *index, int8_t mode) {
    const view x = view_of(self);
    const float *row = x.first;
    int32_t best = 0;
    (void)dim, (void)keepdim;
    for (int32_t i = 0; i < x.count; i++)
        best = row[i * x.step] > row[best * x.step] ? i : best;
    *(float *)view_of(value).first = row[best * x.step];
    if (index)
        *(int32_t *)view_of(index).first = best + mode;
    return 0;
}
