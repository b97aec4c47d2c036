/* A plain aclnn library with MaskedSelect, ChannelShuffle and Sqrt (fp32 and fp64, not in place). The tests
 * build it once for each FAULT. */
#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "aclnnop/aclnn_channel_shuffle.h"
#include "aclnnop/aclnn_masked_select.h"
#include "aclnnop/aclnn_sqrt.h"

enum {
    MAX_RANK = 8,
    WORKSPACE_BYTES = 100
};

static bool has(const char *fault) {
    return strcmp(fault, FAULT) == 0;
}

typedef struct view {
    char *first;
    aclDataType dtype;
    int64_t width, count;
    int rank;
    int64_t shape[MAX_RANK], strides[MAX_RANK];
} view;

typedef struct job {
    view self, mask, out, whole;
    aclTensor *selected;
    int64_t groups;
} job;

static view view_of(const aclTensor *tensor) {
    view v = {.count = 1};
    int64_t *shape = NULL, *strides = NULL, offset = 0;
    uint64_t rank = 0;
    void *base = NULL;
    if (aclGetViewShape(tensor, &shape, &rank) != 0 || aclGetViewStrides(tensor, &strides, &rank) != 0 ||
        aclGetViewOffset(tensor, &offset) != 0 || aclGetDataType(tensor, &v.dtype) != 0 ||
        aclGetRawTensorAddr(tensor, &base) != 0 || rank > MAX_RANK)
        abort();
    v.rank = (int)rank;
    v.width = (int64_t)aclDataTypeSize(v.dtype);
    v.first = (char *)base + (has("ignores_offset") && offset == 1 ? 0 : offset * v.width);
    for (int axis = v.rank - 1; axis >= 0; v.count *= shape[axis--]) {
        v.shape[axis] = shape[axis];
        v.strides[axis] =
            has("ignores_strides") && offset == 0 && strides[axis] > 0 ? v.count : strides[axis];
    }
    osmAclFreeDims(shape);
    osmAclFreeDims(strides);
    return v;
}

/* The element at a position of `whole`, which v broadcasts to. */
static char *at(const view *v, const view *whole, int64_t position) {
    int64_t offset = 0;
    for (int back = 1; back <= v->rank; position /= whole->shape[whole->rank - back++])
        if (v->shape[v->rank - back] > 1)
            offset += position % v->shape[v->rank - back] * v->strides[v->rank - back];
    return v->first + offset * v->width;
}

static bool are_alike(const view *a, const view *b) {
    return a->dtype == b->dtype && a->rank == b->rank && memcmp(a->shape, b->shape, sizeof a->shape) == 0;
}

static aclnnStatus offer(bool valid, const job *wanted, uint64_t *workspaceSize, aclOpExecutor **executor) {
    job *kept = valid ? malloc(sizeof *kept) : NULL;
    if (!kept)
        return ACLNN_ERR_PARAM_INVALID;
    *kept = *wanted;
    *workspaceSize = WORKSPACE_BYTES;
    *executor = (aclOpExecutor *)kept;
    return ACLNN_SUCCESS;
}

static aclnnStatus finish(job *work, void *workspace) {
    const bool is_large = work->out.count >= 1000;
    if (has("trusts_workspace") && work->out.count > 0)
        *work->out.first = (char)(*work->out.first ^ *(char *)workspace);
    if (has("pads_input") && work->self.count > 0)
        work->self.first[work->self.count * work->self.width] = 0;
    memset(workspace, 0, WORKSPACE_BYTES + (has("overruns_workspace") ? 16 : 0));
    if (has("overruns") && work->out.count > 0)
        memset(at(&work->out, &work->out, work->out.count - 1) + work->out.width, 0, 1);
    if (has("underruns") && work->out.count > 0)
        work->out.first[-1] = 0;
    if (has("changes_input") && work->self.count > 0)
        *work->self.first ^= 1;
    if (has("crashes") && is_large)
        *(volatile char *)workspace = *(volatile char *)work->mask.first;
    if (has("aborts") && is_large)
        abort();
    if (has("exits") && is_large)
        exit(0);
    while (has("hangs") && is_large)
        pause();
    free(work);
    return ACLNN_SUCCESS;
}

aclnnStatus aclnnSqrtGetWorkspaceSize(const aclTensor *self, aclTensor *out, uint64_t *workspaceSize,
                                      aclOpExecutor **executor) {
    const job work = {view_of(self), .out = view_of(out)};
    const bool takes =
        work.self.dtype == ACL_FLOAT || (work.self.dtype == ACL_DOUBLE && !has("refuses_fp64"));
    return offer(takes && are_alike(&work.self, &work.out), &work, workspaceSize, executor);
}

static double root_of(double x, int64_t position) {
    if (has("approximates"))
        return sqrt(x) * 1.01;
    if ((has("wrong_for_rare_value") && x > 61.5 && x < 61.501) ||
        (has("wrong_at_infinity") && isinf(x) && position % 16 == 11))
        return 0;
    return sqrt(has("takes_magnitude") ? fabs(x) : x);
}

aclnnStatus aclnnSqrt(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor, aclrtStream stream) {
    (void)workspaceSize, (void)stream;
    static unsigned calls;
    job *work = (job *)executor;
    const int64_t count = work->out.count;
    const int64_t end = has("drops_tail")          ? count / 8 * 8
                        : has("counts_in_16_bits") ? (uint16_t)count
                                                   : count;
    calls++;
    if (has("leaves_rounding_mode"))
        fesetround(FE_TOWARDZERO);
    for (int64_t i = 0; i < end; i++) {
        const void *src = at(&work->self, &work->out, i);
        void *dst = at(&work->out, &work->out, i);
        if (work->self.dtype == ACL_DOUBLE) {
            *(double *)dst = root_of(*(const double *)src, i);
            continue;
        }
        const float root = (float)root_of(*(const float *)src, i);
        const bool nudges =
            (has("unrepeatable") && calls % 2 == 0) || (has("reads_output") && *(float *)dst > 0);
        *(float *)dst = nudges ? root * (1 + 0x1p-22F) : root;
    }
    return finish(work, workspace);
}

aclnnStatus aclnnChannelShuffleGetWorkspaceSize(const aclTensor *self, int64_t groups, aclTensor *out,
                                                uint64_t *workspaceSize, aclOpExecutor **executor) {
    job work = {view_of(self), .out = view_of(out), .groups = groups};
    if (has("accepts_any_groups") && (groups <= 0 || work.self.shape[1] % groups != 0))
        work.groups = 1;
    return offer(are_alike(&work.self, &work.out) && work.self.rank >= 3 && work.groups > 0 &&
                     work.self.shape[1] % work.groups == 0 && work.self.first != work.out.first,
                 &work, workspaceSize, executor);
}

aclnnStatus aclnnChannelShuffle(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                aclrtStream stream) {
    (void)workspaceSize, (void)stream;
    job *work = (job *)executor;
    const int64_t channels = work->self.shape[1];
    for (int64_t i = 0; i < work->out.count; i++) {
        const int64_t groups = has("inverse_shuffle") || (has("wrong_for_many_groups") && work->groups > 4)
                                   ? channels / work->groups
                                   : work->groups;
        const int64_t pixels = work->out.count / work->self.shape[0] / channels,
                      channel = i / pixels % channels;
        const int64_t source = channel % groups * (channels / groups) + channel / groups;
        char *dst = at(&work->out, &work->out, i);
        memcpy(dst, at(&work->self, &work->out, i + (source - channel) * pixels), (size_t)work->out.width);
        if (has("copies_whole_vectors") && i >= work->out.count / 8 * 8)
            *dst ^= 1;
        if (has("loses_negative_zero") && work->out.dtype == ACL_FLOAT && *(float *)dst == 0)
            *(float *)dst = 0;
    }
    return finish(work, workspace);
}

aclnnStatus aclnnMaskedSelectGetWorkspaceSize(const aclTensor *self, const aclTensor *mask, aclTensor *out,
                                              uint64_t *workspaceSize, aclOpExecutor **executor) {
    job work = {view_of(self), view_of(mask), view_of(out), {.count = 1}, out};
    bool valid =
        (work.mask.dtype == ACL_BOOL || work.mask.dtype == ACL_UINT8) && work.out.dtype == work.self.dtype;
    work.whole.rank = work.self.rank > work.mask.rank ? work.self.rank : work.mask.rank;
    for (int back = 1; back <= work.whole.rank; back++) {
        const int64_t a = back <= work.self.rank ? work.self.shape[work.self.rank - back] : 1;
        const int64_t b = back <= work.mask.rank ? work.mask.shape[work.mask.rank - back] : 1;
        valid &= a == b || a == 1 || b == 1;
        work.whole.count *= work.whole.shape[work.whole.rank - back] = a == 1 ? b : a;
    }
    return offer(valid && work.out.rank == 1 && work.out.count == work.whole.count, &work, workspaceSize,
                 executor);
}

/* Stores every element and advances by its flag, which leaves junk past the result, as the interface
 * allows. */
aclnnStatus aclnnMaskedSelect(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                              aclrtStream stream) {
    (void)workspaceSize, (void)stream;
    job *work = (job *)executor;
    int64_t length = 0;
    for (int64_t i = 0; i < work->whole.count; i++) {
        if (has("drops_mask_tail") && i >= work->whole.count / 16 * 16)
            break;
        const char flag = *at(&work->mask, &work->whole, i);
        memcpy(at(&work->out, &work->out, length), at(&work->self, &work->whole, i), (size_t)work->out.width);
        length += has("only_1_is_true") ? flag == 1 : flag != 0;
    }
    if (!has("forgets_length") && !(has("wrong_when_none_selected") && length == 0))
        osmAclSetLength(work->selected, length);
    return finish(work, workspace);
}
