/* Phase 2, for every entry point. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "meta/executor.h"
#include "runtime/extents.h"
#include "runtime/memory.h"
#include "runtime/streams.h"

/* An executor, with the addresses that it had when it was launched. */
typedef struct launch {
    osm_acl_work work; /* in the device model. Its uses follow the operands: theirs, then the workspace */
    aclOpExecutor *executor;
    char *workspace;
    osm_acl_operand operands[];
} launch;

static aclnnStatus find_workspace(launch *job, const void *workspace, uint64_t bytes, int device) {
    const char *call = job->work.call;
    const uint64_t needed = job->executor->workspace_bytes;
    if (bytes < needed)
        return OSM_ACL_FAIL(ACLNN_ERR_PARAM_INVALID, call,
                            "workspaceSize is %" PRIu64 "; phase 1 asked for %" PRIu64, bytes, needed);
    if (needed == 0)
        return ACLNN_SUCCESS;
    OSM_ACL_TRY(osm_aclnn_require(call, "workspace", workspace));
    job->workspace = osm_acl_check_extent(call, (osm_acl_extent){"workspace", workspace, 0, (int64_t)needed},
                                          OSM_ACL_ON_DEVICE, device);
    return job->workspace ? ACLNN_SUCCESS : ACLNN_ERR_PARAM_INVALID;
}

/* The rows are the tensor's innermost dense run, repeated along the next axes for as long as they keep one
 * pitch. Few views have more to them than that. */
static osm_acl_use use_of(const osm_acl_slot *slot, const osm_acl_operand *operand, char *base) {
    const osm_tensor *layout = &operand->layout;
    size_t width = 1, height = 1, pitch = 0;
    for (unsigned taken = 0;;) {
        int next = -1;
        for (int axis = 0; axis < layout->rank; axis++)
            if (!(taken >> axis & 1) &&
                (next < 0 || llabs(layout->strides[axis]) < llabs(layout->strides[next])))
                next = axis;
        if (next < 0)
            break;
        taken |= 1U << next;
        const size_t stride = (size_t)llabs(layout->strides[next]), length = (size_t)layout->shape[next];
        if (height == 1 && stride <= width) {
            width += (length - 1) * stride;
        } else if (height == 1 || stride == height * pitch) {
            pitch = height == 1 ? stride : pitch;
            height *= length;
        }
    }
    const size_t halves = operand->is_int4 ? 1 : 2 * aclDataTypeSize(slot->descriptor->dtype);
    return (osm_acl_use){slot->parameter->name,       slot->parameter->flags & OSM_ACL_WRITTEN,
                         .start = base + slot->low,   .span = (size_t)(slot->high - slot->low),
                         .width = width * halves / 2, .height = pitch * halves % 2 == 0 ? height : 1,
                         .pitch = pitch * halves / 2};
}

static aclnnStatus find_data(launch *job, int device) {
    const aclOpExecutor *executor = job->executor;
    for (size_t i = 0; i < executor->slot_count; i++) {
        const osm_acl_slot *slot = &executor->slots[i];
        osm_acl_operand *operand = &job->operands[i];
        char *base = NULL;
        OSM_ACL_TRY(osm_acl_locate(job->work.call, slot, device, &base));
        *operand = executor->operands[i];
        if (base)
            operand->layout.data =
                base + (operand->is_int4 ? slot->offset >> 1
                                         : slot->offset * (int64_t)aclDataTypeSize(slot->descriptor->dtype));
        if (base && job->work.uses)
            job->work.uses[job->work.use_count++] = use_of(slot, operand, base);
    }
    return ACLNN_SUCCESS;
}

static aclnnStatus run(launch *job) {
    const aclOpExecutor *executor = job->executor;
    const osm_acl_entry *entry = executor->entry;
    osm_acl_pass pass = {entry->signature->name, entry->signature, executor->arguments, job->operands, true};
    OSM_ACL_TRY(entry->take(entry->steps, &pass));
    for (size_t i = 0; i < executor->slot_count; i++)
        if (executor->slots[i].parameter->flags & OSM_ACL_GETS_LENGTH)
            osm_acl_set_lengths(executor->slots[i].descriptor, job->operands[i].layout.shape);
    return ACLNN_SUCCESS;
}

static aclError run_queued(osm_acl_work *work) {
    launch *job = (launch *)work;
    const aclnnStatus status = run(job);
    memset(job->workspace, OSM_ACL_POISON, job->executor->workspace_bytes);
    osm_acl_release_executor(job->executor);
    free(job);
    return status;
}

/* If it succeeds, the job is the queue's. */
static aclnnStatus enqueue(launch *job, osm_acl_stream *stream) {
    osm_acl_work *work = &job->work;
    aclOpExecutor *executor = job->executor;
    const size_t bytes = executor->workspace_bytes;
    const osm_acl_use workspace = {"workspace", true, false, job->workspace, bytes, bytes, 1};
    for (size_t i = 0; i < work->use_count; i++)
        if (osm_acl_rows_meet(&workspace, &work->uses[i]))
            return OSM_ACL_FAIL(ACLNN_ERR_PARAM_INVALID, work->call, "workspace overlaps %s",
                                work->uses[i].name);
    work->uses[work->use_count++] = workspace;
    executor->references++;
    if (osm_acl_enqueue(stream, work))
        return ACLNN_SUCCESS;
    executor->references--;
    return ACLNN_ERR_PARAM_INVALID;
}

static bool gives_length(const aclOpExecutor *executor) {
    for (size_t i = 0; i < executor->slot_count; i++)
        if (executor->slots[i].parameter->flags & OSM_ACL_GETS_LENGTH)
            return true;
    return false;
}

static aclnnStatus start(const char *call, aclOpExecutor *executor, const void *workspace, uint64_t bytes,
                         aclrtStream handle) {
    osm_acl_stream *stream = NULL;
    const aclError opened = osm_acl_open_stream(call, handle, &stream);
    if (opened != ACL_SUCCESS)
        return opened == ACL_ERROR_RT_INVALID_HANDLE ? ACLNN_ERR_PARAM_INVALID : opened;
    const bool defers = osm_acl_models_device();
    const size_t count = executor->slot_count;
    launch *job = malloc(sizeof *job + count * sizeof(osm_acl_operand) +
                         (defers ? count + 1 : 0) * sizeof(osm_acl_use));
    if (!job)
        return OSM_ACL_FAIL(ACLNN_ERR_RUNTIME_ERROR, call, "no memory");
    *job = (launch){{call, run_queued, defers ? (osm_acl_use *)(job->operands + count) : NULL}, executor};
    aclnnStatus status = find_workspace(job, workspace, bytes, stream->device);
    if (status == ACLNN_SUCCESS)
        status = find_data(job, stream->device);
    if (status == ACLNN_SUCCESS)
        status = defers ? enqueue(job, stream) : run(job);
    if (status == ACLNN_SUCCESS && defers)
        return gives_length(executor) ? osm_acl_wait_for_stream(call, stream) : ACLNN_SUCCESS;
    free(job);
    return status;
}

aclnnStatus osm_acl_launch(const osm_acl_entry *entry, void *workspace, uint64_t workspaceSize,
                           aclOpExecutor *executor, aclrtStream stream) {
    const char *call = entry->signature->name;
    OSM_ACL_TRY(osm_aclnn_require_live(call, "executor", OSM_ACL_EXECUTOR, executor));
    if (executor->entry != entry)
        return OSM_ACL_FAIL(ACLNN_ERR_PARAM_INVALID, call, "executor was made for %s",
                            executor->entry->signature->name);
    const aclnnStatus status = start(call, executor, workspace, workspaceSize, stream);
    if (!executor->repeatable)
        aclDestroyAclOpExecutor(executor);
    return status;
}
