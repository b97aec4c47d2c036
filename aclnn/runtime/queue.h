/* The device model's queue. Work stays in it until something waits for it, so whatever is there may still be
 * running as far as the client knows. None of this is for clients. */
#ifndef OSM_ACL_QUEUE_H
#define OSM_ACL_QUEUE_H

#include <pthread.h>
#include <stdatomic.h>

#include "runtime/overlap.h"

/* Work is numbered from 1 as it is queued, and 0 is none. */
typedef uint64_t osm_acl_serial;

typedef struct osm_acl_stream {
    int device;
    _Atomic osm_acl_serial latest;
} osm_acl_stream;

/* The first member of a larger job. */
typedef struct osm_acl_work {
    const char *call;
    aclError (*run)(struct osm_acl_work *work); /* and free it */
    osm_acl_use *uses;
    size_t use_count;
    /* Called as it is queued, for each use on the host that no queued work contends for. */
    void (*hold)(struct osm_acl_work *work, osm_acl_use *use);
    size_t held_bytes;
    /* What it follows: an event's record, if the caller sets one, and the rest as the queue sets them. */
    osm_acl_serial after[3], serial;
    const osm_acl_stream *stream;
    uint64_t mark;
} osm_acl_work;

enum {
    /* Beyond either limit the oldest work is done, as a device would have done it by then. */
    OSM_ACL_MOST_QUEUED = 4096,
    OSM_ACL_MOST_HELD_BYTES = 64 << 20
};

#pragma GCC visibility push(default)

/* Work runs with the queue locked. If work needs a lock of its own, this says how to wait for the queue's
 * without holding that. */
typedef void osm_acl_locker(pthread_mutex_t *lock);
void osm_acl_wait_for_queue_by(osm_acl_locker *function);

/* Explains a false result: a race with queued work. The work is then still the caller's. */
bool osm_acl_enqueue(osm_acl_stream *stream, osm_acl_work *work);

/* Does all that the stream's work needs. Returns the first failure, which no later wait will. */
aclError osm_acl_wait_for_stream(const char *call, const osm_acl_stream *stream);

#pragma GCC visibility pop

osm_acl_stream *osm_acl_default_stream(int device);

/* These wait for a device, or with OSM_ACL_NO_DEVICE for all, and for a stream up to some work of its. That
 * stream may have been destroyed. */
aclError osm_acl_wait_for_device(const char *call, int device);
aclError osm_acl_wait_for_work(const char *call, const osm_acl_stream *stream, osm_acl_serial serial);

/* Both explain a false result: that work done now would race with queued work, or that queued work uses
 * memory that is to go. */
bool osm_acl_may_run_now(const osm_acl_work *work);
bool osm_acl_may_free(const char *call, char *data, size_t bytes);

#endif
