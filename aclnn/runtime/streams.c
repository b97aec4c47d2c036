/* Streams and events. An event holds the time at which its record was done. Only the device model queues
 * work; otherwise a stream is always idle. */
#include "runtime/streams.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "runtime/device.h"
#include "runtime/messages.h"
#include "runtime/queue.h"
#include "runtime/registry.h"
#include "runtime/settings.h"

typedef struct event_state {
    atomic_int references;         /* the client's, and one for each queued record */
    _Atomic int64_t time;          /* nanoseconds; 0 until recorded */
    atomic_uint records;           /* so far, of which only the latest counts */
    _Atomic osm_acl_serial serial; /* of that one, and its stream */
    const osm_acl_stream *_Atomic stream;
} event_state;

/* The record or the reset of an event. */
typedef struct stamp {
    osm_acl_work work;
    event_state *event;
    unsigned number;
    bool is_reset;
} stamp;

static aclError find_stream(const char *call, aclrtStream handle, osm_acl_stream **stream) {
    int device = 0;
    if (!handle)
        OSM_ACL_TRY(osm_acl_current_device(call, &device));
    else if (!osm_acl_is_live(call, "stream", OSM_ACL_STREAM, handle))
        return ACL_ERROR_RT_INVALID_HANDLE;
    *stream = handle ? handle : osm_acl_default_stream(device);
    return ACL_SUCCESS;
}

aclError osm_acl_open_stream(const char *call, aclrtStream handle, osm_acl_stream **stream) {
    int device = 0;
    OSM_ACL_TRY(find_stream(call, handle, stream));
    OSM_ACL_TRY(osm_acl_current_device(call, &device));
    return (*stream)->device == device
               ? ACL_SUCCESS
               : OSM_ACL_FAIL(ACL_ERROR_RT_STREAM_CONTEXT, call,
                              "stream is of device %d, and this thread is on device %d", (*stream)->device,
                              device);
}

static aclError create(const char *call, osm_acl_kind kind, void **handle) {
    const bool is_stream = kind == OSM_ACL_STREAM;
    int device = 0;
    OSM_ACL_TRY(osm_acl_require(call, is_stream ? "stream" : "event", handle));
    OSM_ACL_TRY(osm_acl_require_device(call));
    OSM_ACL_TRY(osm_acl_current_device(call, &device));
    *handle = osm_acl_create(call, kind, is_stream ? sizeof(osm_acl_stream) : sizeof(event_state));
    if (!*handle)
        return ACL_ERROR_BAD_ALLOC;
    if (is_stream)
        ((osm_acl_stream *)*handle)->device = device;
    else
        ((event_state *)*handle)->references = 1;
    return ACL_SUCCESS;
}

aclError aclrtCreateStream(aclrtStream *stream) {
    return create(__func__, OSM_ACL_STREAM, stream);
}

aclError aclrtCreateStreamWithConfig(aclrtStream *stream, uint32_t priority, uint32_t flag) {
    (void)priority, (void)flag;
    return create(__func__, OSM_ACL_STREAM, stream);
}

static aclError destroy_stream(const char *call, aclrtStream stream) {
    OSM_ACL_TRY(osm_acl_require(call, "stream", stream));
    if (!osm_acl_unregister(call, "stream", OSM_ACL_STREAM, stream))
        return ACL_ERROR_RT_INVALID_HANDLE;
    const aclError status = osm_acl_wait_for_stream(call, stream);
    free(stream);
    return status;
}

aclError aclrtDestroyStream(aclrtStream stream) {
    return destroy_stream(__func__, stream);
}

aclError aclrtDestroyStreamForce(aclrtStream stream) {
    return destroy_stream(__func__, stream);
}

static aclError wait_for_stream(const char *call, aclrtStream handle) {
    osm_acl_stream *stream = NULL;
    OSM_ACL_TRY(find_stream(call, handle, &stream));
    return osm_acl_wait_for_stream(call, stream);
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
    return wait_for_stream(__func__, stream);
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout) {
    (void)timeout;
    return wait_for_stream(__func__, stream);
}

/* Queries wait, or else a client that polls would never end. */
aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus *status) {
    OSM_ACL_TRY(wait_for_stream(__func__, stream));
    OSM_ACL_TRY(osm_acl_require(__func__, "status", status));
    *status = ACL_STREAM_STATUS_COMPLETE;
    return ACL_SUCCESS;
}

static aclError check_event(const char *call, const char *name, aclrtEvent event) {
    OSM_ACL_TRY(osm_acl_require(call, name, event));
    return osm_acl_is_live(call, name, OSM_ACL_EVENT, event) ? ACL_SUCCESS : ACL_ERROR_RT_INVALID_HANDLE;
}

static aclError pass_barrier(osm_acl_work *work) {
    free(work);
    return ACL_SUCCESS;
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
    osm_acl_stream *waiter = NULL;
    OSM_ACL_TRY(find_stream(__func__, stream, &waiter));
    OSM_ACL_TRY(check_event(__func__, "event", event));
    if (!osm_acl_models_device())
        return ACL_SUCCESS;
    osm_acl_work *barrier = malloc(sizeof *barrier);
    if (!barrier)
        return OSM_ACL_FAIL(ACL_ERROR_BAD_ALLOC, __func__, "no memory");
    *barrier = (osm_acl_work){__func__, pass_barrier, .after = {((event_state *)event)->serial}};
    osm_acl_enqueue(waiter, barrier);
    return ACL_SUCCESS;
}

aclError aclrtCreateEvent(aclrtEvent *event) {
    return create(__func__, OSM_ACL_EVENT, event);
}

aclError aclrtCreateEventWithFlag(aclrtEvent *event, uint32_t flag) {
    (void)flag;
    return create(__func__, OSM_ACL_EVENT, event);
}

aclError aclrtCreateEventExWithFlag(aclrtEvent *event, uint32_t flag) {
    (void)flag;
    return create(__func__, OSM_ACL_EVENT, event);
}

static void release(event_state *event) {
    if (--event->references == 0)
        free(event);
}

aclError aclrtDestroyEvent(aclrtEvent event) {
    OSM_ACL_TRY(osm_acl_require(__func__, "event", event));
    if (!osm_acl_unregister(__func__, "event", OSM_ACL_EVENT, event))
        return ACL_ERROR_RT_INVALID_HANDLE;
    release(event);
    return ACL_SUCCESS;
}

static aclError run_stamp(osm_acl_work *work) {
    stamp *job = (stamp *)work;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (!job->is_reset && job->number == job->event->records)
        job->event->time = (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
    release(job->event);
    free(job);
    return ACL_SUCCESS;
}

static aclError record(const char *call, event_state *event, aclrtStream handle, bool is_reset) {
    osm_acl_stream *stream = NULL;
    OSM_ACL_TRY(check_event(call, "event", event));
    OSM_ACL_TRY(find_stream(call, handle, &stream));
    stamp *job = malloc(sizeof *job);
    if (!job)
        return OSM_ACL_FAIL(ACL_ERROR_BAD_ALLOC, call, "no memory");
    *job = (stamp){{call, run_stamp}, event, ++event->records, is_reset};
    event->references++;
    event->time = 0;
    if (!osm_acl_models_device())
        return run_stamp(&job->work);
    osm_acl_enqueue(stream, &job->work);
    event->stream = stream;
    event->serial = stream->latest;
    return ACL_SUCCESS;
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
    return record(__func__, event, stream, false);
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
    return record(__func__, event, stream, true);
}

static aclError wait_for_event(const char *call, event_state *event) {
    OSM_ACL_TRY(check_event(call, "event", event));
    return osm_acl_wait_for_work(call, event->stream, event->serial);
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
    return wait_for_event(__func__, event);
}

static int64_t time_of(aclrtEvent event) {
    return ((event_state *)event)->time;
}

aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus *status) {
    OSM_ACL_TRY(wait_for_event(__func__, event));
    OSM_ACL_TRY(osm_acl_require(__func__, "status", status));
    *status = time_of(event) != 0 ? ACL_EVENT_STATUS_COMPLETE : ACL_EVENT_STATUS_NOT_READY;
    return ACL_SUCCESS;
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus *status) {
    OSM_ACL_TRY(wait_for_event(__func__, event));
    OSM_ACL_TRY(osm_acl_require(__func__, "status", status));
    *status = time_of(event) != 0 ? ACL_EVENT_RECORDED_STATUS_COMPLETE : ACL_EVENT_RECORDED_STATUS_NOT_READY;
    return ACL_SUCCESS;
}

aclError aclrtEventElapsedTime(float *ms, aclrtEvent start, aclrtEvent end) {
    OSM_ACL_TRY(osm_acl_require(__func__, "ms", ms));
    OSM_ACL_TRY(check_event(__func__, "start", start));
    OSM_ACL_TRY(check_event(__func__, "end", end));
    const int64_t from = time_of(start), to = time_of(end);
    if (from == 0 || to == 0)
        return OSM_ACL_FAIL(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, __func__,
                            "%s has not been recorded and waited for", from == 0 ? "start" : "end");
    *ms = (float)((double)(to - from) * 1e-6);
    return ACL_SUCCESS;
}
