/* Streams and events. Work is done by the time its launch returns, so a stream is always idle, and an event
 * is the time at which it was recorded. */
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "runtime/support.h"

typedef _Atomic int64_t timestamp; /* nanoseconds; 0 until recorded */

static aclError create(const char *call, const char *name, osm_acl_kind kind, void **handle) {
    OSM_ACL_TRY(osm_acl_require(call, name, handle));
    OSM_ACL_TRY(osm_acl_require_device(call));
    *handle = osm_acl_create(call, kind, sizeof(timestamp));
    return *handle ? ACL_SUCCESS : ACL_ERROR_BAD_ALLOC;
}

static aclError destroy(const char *call, const char *name, osm_acl_kind kind, void *handle) {
    OSM_ACL_TRY(osm_acl_require(call, name, handle));
    if (!osm_acl_strike_out(call, name, kind, handle))
        return ACL_ERROR_RT_INVALID_HANDLE;
    free(handle);
    return ACL_SUCCESS;
}

static aclError check_stream(const char *call, aclrtStream stream) {
    return osm_acl_is_stream(call, stream) ? ACL_SUCCESS : ACL_ERROR_RT_INVALID_HANDLE;
}

static aclError check_event(const char *call, const char *name, aclrtEvent event) {
    OSM_ACL_TRY(osm_acl_require(call, name, event));
    return osm_acl_is_live(call, name, OSM_ACL_EVENT, event) ? ACL_SUCCESS : ACL_ERROR_RT_INVALID_HANDLE;
}

aclError aclrtCreateStream(aclrtStream *stream) {
    return create(__func__, "stream", OSM_ACL_STREAM, stream);
}

aclError aclrtCreateStreamWithConfig(aclrtStream *stream, uint32_t priority, uint32_t flag) {
    (void)priority, (void)flag;
    return create(__func__, "stream", OSM_ACL_STREAM, stream);
}

aclError aclrtDestroyStream(aclrtStream stream) {
    return destroy(__func__, "stream", OSM_ACL_STREAM, stream);
}

aclError aclrtDestroyStreamForce(aclrtStream stream) {
    return destroy(__func__, "stream", OSM_ACL_STREAM, stream);
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
    return check_stream(__func__, stream);
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout) {
    (void)timeout;
    return check_stream(__func__, stream);
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus *status) {
    OSM_ACL_TRY(check_stream(__func__, stream));
    OSM_ACL_TRY(osm_acl_require(__func__, "status", status));
    *status = ACL_STREAM_STATUS_COMPLETE;
    return ACL_SUCCESS;
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
    OSM_ACL_TRY(check_stream(__func__, stream));
    return check_event(__func__, "event", event);
}

aclError aclrtCreateEvent(aclrtEvent *event) {
    return create(__func__, "event", OSM_ACL_EVENT, event);
}

aclError aclrtCreateEventWithFlag(aclrtEvent *event, uint32_t flag) {
    (void)flag;
    return create(__func__, "event", OSM_ACL_EVENT, event);
}

aclError aclrtCreateEventExWithFlag(aclrtEvent *event, uint32_t flag) {
    (void)flag;
    return create(__func__, "event", OSM_ACL_EVENT, event);
}

aclError aclrtDestroyEvent(aclrtEvent event) {
    return destroy(__func__, "event", OSM_ACL_EVENT, event);
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
    return check_event(__func__, "event", event);
}

static aclError stamp(const char *call, aclrtEvent event, aclrtStream stream, int64_t time) {
    OSM_ACL_TRY(check_event(call, "event", event));
    OSM_ACL_TRY(check_stream(call, stream));
    *(timestamp *)event = time;
    return ACL_SUCCESS;
}

static aclError read_stamp(const char *call, const char *name, aclrtEvent event, int64_t *time) {
    OSM_ACL_TRY(check_event(call, name, event));
    *time = *(timestamp *)event;
    return ACL_SUCCESS;
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return stamp(__func__, event, stream, (int64_t)now.tv_sec * 1000000000 + now.tv_nsec);
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
    return stamp(__func__, event, stream, 0);
}

aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus *status) {
    int64_t time = 0;
    OSM_ACL_TRY(read_stamp(__func__, "event", event, &time));
    OSM_ACL_TRY(osm_acl_require(__func__, "status", status));
    *status = time != 0 ? ACL_EVENT_STATUS_COMPLETE : ACL_EVENT_STATUS_NOT_READY;
    return ACL_SUCCESS;
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus *status) {
    int64_t time = 0;
    OSM_ACL_TRY(read_stamp(__func__, "event", event, &time));
    OSM_ACL_TRY(osm_acl_require(__func__, "status", status));
    *status = time != 0 ? ACL_EVENT_RECORDED_STATUS_COMPLETE : ACL_EVENT_RECORDED_STATUS_NOT_READY;
    return ACL_SUCCESS;
}

aclError aclrtEventElapsedTime(float *ms, aclrtEvent start, aclrtEvent end) {
    int64_t from = 0, to = 0;
    OSM_ACL_TRY(osm_acl_require(__func__, "ms", ms));
    OSM_ACL_TRY(read_stamp(__func__, "start", start, &from));
    OSM_ACL_TRY(read_stamp(__func__, "end", end, &to));
    if (from == 0 || to == 0)
        return OSM_ACL_FAIL(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, __func__, "%s has not been recorded",
                            from == 0 ? "start" : "end");
    *ms = (float)((double)(to - from) * 1e-6);
    return ACL_SUCCESS;
}
