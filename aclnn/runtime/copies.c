/* Copying and filling, with both ends held to their blocks. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/device.h"
#include "runtime/extents.h"
#include "runtime/memory.h"
#include "runtime/messages.h"
#include "runtime/overlap.h"
#include "runtime/queue.h"
#include "runtime/registry.h"
#include "runtime/settings.h"
#include "runtime/streams.h"

/* `height` rows of `width` bytes. A plain copy is one row. */
typedef struct rows {
    size_t width, height;
} rows;

/* The stream of a synchronous call. */
static char at_once;

enum {
    DST,
    SRC
};

/* A copy, or without a source a fill. */
typedef struct transfer {
    osm_acl_work work;
    osm_acl_use ends[2];
    int value;
    char *staged;
    struct {
        char *start;
        size_t bytes;
    } protected[2];
} transfer;

static void move_bytes(const transfer *job) {
    const osm_acl_use *dst = &job->ends[DST], *src = &job->ends[SRC];
    for (size_t row = 0; row < dst->height; row++)
        if (src->start)
            memmove(dst->start + row * dst->pitch, src->start + row * src->pitch, dst->width);
        else
            memset(dst->start + row * dst->pitch, job->value, dst->width);
}

static aclError run_queued(osm_acl_work *work) {
    transfer *job = (transfer *)work;
    for (int end = DST; end <= SRC; end++)
        if (job->protected[end].bytes > 0)
            mprotect(job->protected[end].start, job->protected[end].bytes, PROT_READ | PROT_WRITE);
    move_bytes(job);
    free(job->staged);
    free(job);
    return ACL_SUCCESS;
}

/* Makes the host fault on those pages of a pinned block that hold nothing but this end. */
static void protect(transfer *job, const osm_acl_use *end, osm_acl_record block) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), first = (uintptr_t)end->start - block.start;
    const size_t last = first + (end->span == end->width * end->height ? end->span : end->width);
    const size_t from = (first + page - 1) / page * page,
                 to = (last + (last == block.bytes ? page - 1 : 0)) / page * page;
    if (from < to && mprotect(block.data + from, to - from, end->is_written ? PROT_NONE : PROT_READ) == 0) {
        job->protected[end - job->ends].start = block.data + from;
        job->protected[end - job->ends].bytes = to - from;
    }
}

/* A source that is not pinned is the client's again when the call returns. */
static void stage(transfer *job, osm_acl_use *src) {
    const size_t bytes = src->width * src->height;
    job->staged = bytes <= OSM_ACL_MOST_HELD_BYTES ? malloc(bytes) : NULL;
    job->work.held_bytes = job->staged ? bytes : OSM_ACL_MOST_HELD_BYTES + 1; /* which runs it now */
    if (!job->staged)
        return;
    for (size_t row = 0; row < src->height; row++)
        memcpy(job->staged + row * src->width, src->start + row * src->pitch, src->width);
    src->start = job->staged;
    src->pitch = src->width;
    src->span = bytes;
}

static void hold(osm_acl_work *work, osm_acl_use *end) {
    transfer *job = (transfer *)work;
    const osm_acl_record block = osm_acl_find(end->start);
    if (end->is_written && job->ends[SRC].is_on_host)
        return; /* the ends may overlap */
    /* An earlier result, read too soon, could pass for this one. */
    for (size_t row = 0; end->is_written && row < end->height; row++)
        memset(end->start + row * end->pitch, OSM_ACL_POISON, end->width);
    if (block.kind == OSM_ACL_HOST_MEMORY)
        protect(job, end, block);
    else if (!end->is_written)
        stage(job, end);
}

/* Without a stream, it is done now. */
static aclError start(transfer *job, osm_acl_stream *stream) {
    const char *call = job->work.call;
    job->work = (osm_acl_work){call, run_queued, job->ends, job->ends[SRC].start ? 2 : 1, hold};
    if (!stream || !osm_acl_models_device()) {
        if (osm_acl_models_device() && !osm_acl_may_run_now(&job->work))
            return ACL_ERROR_RT_PARAM_INVALID;
        move_bytes(job);
        return ACL_SUCCESS;
    }
    transfer *kept = malloc(sizeof *kept);
    if (!kept)
        return OSM_ACL_FAIL(ACL_ERROR_BAD_ALLOC, call, "no memory");
    *kept = *job;
    kept->work.uses = kept->ends;
    if (osm_acl_enqueue(stream, &kept->work))
        return ACL_SUCCESS;
    free(kept);
    return ACL_ERROR_RT_PARAM_INVALID;
}

static aclError set_end(transfer *job, int end, osm_acl_side side, const void *base, size_t pitch,
                        rows size) {
    const char *call = job->work.call, *name = end == DST ? "dst" : "src";
    int64_t span = 0;
    int device = 0;
    OSM_ACL_TRY(osm_acl_require(call, name, base));
    OSM_ACL_TRY(osm_acl_current_device(call, &device));
    if (__builtin_mul_overflow(size.height - 1, pitch, &span) ||
        __builtin_add_overflow(span, size.width, &span) || span >> 60 != 0)
        return OSM_ACL_FAIL(ACL_ERROR_RT_PARAM_INVALID, call, "%s would span more bytes than any memory has",
                            name);
    char *data = osm_acl_check_extent(call, (osm_acl_extent){name, base, 0, span}, side, device);
    /* The device model keeps device memory, and no other, away from its address. */
    job->ends[end] =
        (osm_acl_use){name, end == DST, data == base, data, (size_t)span, size.width, size.height, pitch};
    return data ? ACL_SUCCESS : ACL_ERROR_RT_PARAM_INVALID;
}

static aclError open_stream(const char *call, aclrtStream handle, osm_acl_stream **stream) {
    return handle == &at_once ? ACL_SUCCESS : osm_acl_open_stream(call, handle, stream);
}

static aclError check_within(const char *call, const char *name, size_t bytes, const char *limit_name,
                             size_t limit) {
    return bytes <= limit
               ? ACL_SUCCESS
               : OSM_ACL_FAIL(ACL_ERROR_RT_PARAM_INVALID, call, "%s is %zu, which is more than %s, %zu", name,
                              bytes, limit_name, limit);
}

static aclError copy_rows(const char *call, void *dst, size_t dpitch, const void *src, size_t spitch,
                          rows size, aclrtMemcpyKind kind, aclrtStream handle) {
    static const struct {
        osm_acl_side from, to;
    } sides[] = {[ACL_MEMCPY_HOST_TO_HOST] = {OSM_ACL_ON_HOST, OSM_ACL_ON_HOST},
                 [ACL_MEMCPY_HOST_TO_DEVICE] = {OSM_ACL_ON_HOST, OSM_ACL_ON_DEVICE},
                 [ACL_MEMCPY_DEVICE_TO_HOST] = {OSM_ACL_ON_DEVICE, OSM_ACL_ON_HOST},
                 [ACL_MEMCPY_DEVICE_TO_DEVICE] = {OSM_ACL_ON_DEVICE, OSM_ACL_ON_DEVICE},
                 [ACL_MEMCPY_DEFAULT] = {OSM_ACL_ON_EITHER, OSM_ACL_ON_EITHER},
                 [ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE] = {OSM_ACL_ON_HOST, OSM_ACL_ON_DEVICE},
                 [ACL_MEMCPY_INNER_DEVICE_TO_DEVICE] = {OSM_ACL_ON_DEVICE, OSM_ACL_ON_DEVICE},
                 [ACL_MEMCPY_INTER_DEVICE_TO_DEVICE] = {OSM_ACL_ON_DEVICE, OSM_ACL_ON_DEVICE}};
    if ((unsigned)kind >= sizeof sides / sizeof *sides)
        return OSM_ACL_FAIL(ACL_ERROR_INVALID_PARAM, call, "kind is %d; expected an aclrtMemcpyKind",
                            (int)kind);
    osm_acl_stream *stream = NULL;
    OSM_ACL_TRY(open_stream(call, handle, &stream));
    if (size.width == 0 || size.height == 0)
        return ACL_SUCCESS;
    transfer job = {{call}};
    OSM_ACL_TRY(set_end(&job, DST, sides[kind].to, dst, dpitch, size));
    OSM_ACL_TRY(set_end(&job, SRC, sides[kind].from, src, spitch, size));
    return start(&job, stream);
}

static aclError copy(const char *call, void *dst, size_t destMax, const void *src, size_t count,
                     aclrtMemcpyKind kind, aclrtStream stream) {
    OSM_ACL_TRY(check_within(call, "count", count, "destMax", destMax));
    return copy_rows(call, dst, 0, src, 0, (rows){count, 1}, kind, stream);
}

static aclError copy_2d(const char *call, void *dst, size_t dpitch, const void *src, size_t spitch, rows size,
                        aclrtMemcpyKind kind, aclrtStream stream) {
    OSM_ACL_TRY(check_within(call, "width", size.width, "dpitch", dpitch));
    OSM_ACL_TRY(check_within(call, "width", size.width, "spitch", spitch));
    return copy_rows(call, dst, dpitch, src, spitch, size, kind, stream);
}

static aclError fill(const char *call, void *dst, size_t maxCount, int32_t value, size_t count,
                     aclrtStream handle) {
    OSM_ACL_TRY(check_within(call, "count", count, "maxCount", maxCount));
    osm_acl_stream *stream = NULL;
    OSM_ACL_TRY(open_stream(call, handle, &stream));
    if (count == 0)
        return ACL_SUCCESS;
    transfer job = {{call}, .value = value};
    OSM_ACL_TRY(set_end(&job, DST, OSM_ACL_IN_ANY_BLOCK, dst, 0, (rows){count, 1}));
    return start(&job, stream);
}

aclError aclrtMemcpy(void *dst, size_t destMax, const void *src, size_t count, aclrtMemcpyKind kind) {
    return copy(__func__, dst, destMax, src, count, kind, &at_once);
}

aclError aclrtMemcpyAsync(void *dst, size_t destMax, const void *src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
    return copy(__func__, dst, destMax, src, count, kind, stream);
}

aclError aclrtMemcpy2d(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width, size_t height,
                       aclrtMemcpyKind kind) {
    return copy_2d(__func__, dst, dpitch, src, spitch, (rows){width, height}, kind, &at_once);
}

aclError aclrtMemcpy2dAsync(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width,
                            size_t height, aclrtMemcpyKind kind, aclrtStream stream) {
    return copy_2d(__func__, dst, dpitch, src, spitch, (rows){width, height}, kind, stream);
}

aclError aclrtMemset(void *dst, size_t maxCount, int32_t value, size_t count) {
    return fill(__func__, dst, maxCount, value, count, &at_once);
}

aclError aclrtMemsetAsync(void *dst, size_t maxCount, int32_t value, size_t count, aclrtStream stream) {
    return fill(__func__, dst, maxCount, value, count, stream);
}
