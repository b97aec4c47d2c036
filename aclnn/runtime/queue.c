/* Work follows only work with a lower serial, so one pass backwards finds all that it needs, and one pass
 * forwards does that in order. */
#include "runtime/queue.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/messages.h"
#include "runtime/overlap.h"
#include "runtime/settings.h"

static osm_acl_stream default_streams[OSM_ACL_MAX_DEVICES];

static void number_default_streams(void) {
    for (int device = 0; device < OSM_ACL_MAX_DEVICES; device++)
        default_streams[device].device = device;
}

osm_acl_stream *osm_acl_default_stream(int device) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, number_default_streams);
    return &default_streams[device];
}

/* A stream's first failure that no wait has returned. */
typedef struct failure {
    const osm_acl_stream *stream;
    osm_acl_serial serial;
    aclError code;
    char message[1024];
    struct failure *next;
} failure;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* also held while work runs */
static osm_acl_work *ring[OSM_ACL_MOST_QUEUED];          /* by serial; NULL once done */
static osm_acl_serial oldest = 1, newest;
static size_t held_bytes;
static uint64_t mark;
static failure *failures;
/* All the work from this serial on is one stream's, which spares a client with one stream the search. */
static osm_acl_serial run_start;
static const osm_acl_stream *run_stream;

static osm_acl_locker *_Atomic locker;

void osm_acl_wait_for_queue_by(osm_acl_locker *function) {
    locker = function;
}

static void lock_queue(void) {
    osm_acl_locker *own = locker;
    if (!own)
        pthread_mutex_lock(&lock);
    else if (pthread_mutex_trylock(&lock) != 0)
        own(&lock);
}

static osm_acl_work *queued(osm_acl_serial serial) {
    return serial >= oldest && serial <= newest ? ring[serial % OSM_ACL_MOST_QUEUED] : NULL;
}

static void mark_one(osm_acl_serial serial) {
    osm_acl_work *work = queued(serial);
    if (work)
        work->mark = mark;
}

static void mark_direct_needs(const osm_acl_work *work) {
    for (size_t i = 0; i < sizeof work->after / sizeof *work->after; i++)
        mark_one(work->after[i]);
}

static void spread_marks(void) {
    for (osm_acl_serial serial = newest; serial >= oldest; serial--) {
        const osm_acl_work *work = queued(serial);
        if (work && work->mark == mark)
            mark_direct_needs(work);
    }
}

static bool may_conflict(const osm_acl_use *a, const osm_acl_use *b) {
    return (a->is_written || b->is_written) && (uintptr_t)a->start < (uintptr_t)b->start + b->span &&
           (uintptr_t)b->start < (uintptr_t)a->start + a->span;
}

typedef struct conflict {
    const osm_acl_work *work; /* NULL if there is none */
    const osm_acl_use *use;
} conflict;

/* The latest. A certain one is in the rows of unmarked work; a possible one is in any work's span. */
static conflict find_conflict(const osm_acl_use *use, bool certain) {
    for (osm_acl_serial serial = newest; serial >= oldest; serial--) {
        const osm_acl_work *work = queued(serial);
        if (!work || (certain && work->mark == mark))
            continue;
        for (size_t i = 0; i < work->use_count; i++)
            if (may_conflict(use, &work->uses[i]) && (!certain || osm_acl_rows_meet(use, &work->uses[i])))
                return (conflict){work, &work->uses[i]};
    }
    return (conflict){0};
}

static const char *verb(const osm_acl_use *use) {
    return use->is_written ? "writes" : "reads";
}

static bool is_ordered(const osm_acl_work *work) {
    mark++;
    mark_direct_needs(work);
    spread_marks();
    for (size_t i = 0; i < work->use_count; i++) {
        const osm_acl_use *use = &work->uses[i];
        const conflict other = find_conflict(use, true);
        if (other.work)
            return OSM_ACL_FAIL(false, work->call, "it %s %s, which a queued %s %s as %s%s", verb(use),
                                use->name, other.work->call, verb(other.use), other.use->name,
                                work->stream
                                    ? " on another stream; order them with an event, or wait for that stream"
                                    : "; wait for its stream first");
    }
    return true;
}

bool osm_acl_may_run_now(const osm_acl_work *work) {
    lock_queue();
    const bool may = is_ordered(work);
    pthread_mutex_unlock(&lock);
    return may;
}

bool osm_acl_may_free(const char *call, char *data, size_t bytes) {
    lock_queue();
    const conflict other =
        find_conflict(&(osm_acl_use){.is_written = true, .start = data, .span = bytes}, false);
    if (other.work)
        osm_acl_explain(call, "a queued %s %s this memory as %s; wait for its stream first", other.work->call,
                        verb(other.use), other.use->name);
    pthread_mutex_unlock(&lock);
    return !other.work;
}

static void keep_failure(const osm_acl_stream *stream, osm_acl_serial serial, aclError code) {
    failure **link = &failures;
    while (*link && (*link)->stream != stream)
        link = &(*link)->next;
    if (*link)
        return;
    *link = malloc(sizeof **link);
    if (!*link) {
        fprintf(stderr, "%s\n", aclGetRecentErrMsg());
        return;
    }
    **link = (failure){stream, serial, code};
    snprintf((*link)->message, sizeof(*link)->message, "%s", aclGetRecentErrMsg());
}

static void run(osm_acl_work *work) {
    const osm_acl_stream *stream = work->stream;
    const osm_acl_serial serial = work->serial;
    ring[serial % OSM_ACL_MOST_QUEUED] = NULL;
    while (oldest <= newest && !queued(oldest))
        oldest++;
    held_bytes -= work->held_bytes;
    const aclError code = work->run(work);
    if (code != ACL_SUCCESS)
        keep_failure(stream, serial, code);
}

static void append(osm_acl_stream *stream, osm_acl_work *work) {
    for (size_t i = 0; i < work->use_count; i++)
        if (work->uses[i].is_on_host && !find_conflict(&work->uses[i], false).work)
            work->hold(work, &work->uses[i]);
    stream->latest = work->serial = ++newest;
    ring[newest % OSM_ACL_MOST_QUEUED] = work;
    held_bytes += work->held_bytes;
    if (run_stream != stream) {
        run_stream = stream;
        run_start = newest;
    }
    while (newest + 1 - oldest == OSM_ACL_MOST_QUEUED || held_bytes > OSM_ACL_MOST_HELD_BYTES)
        run(queued(oldest));
}

bool osm_acl_enqueue(osm_acl_stream *stream, osm_acl_work *work) {
    lock_queue();
    work->stream = stream;
    work->after[1] = stream->latest;
    /* llama.cpp rearranges its weights on the default stream, and never waits for that. */
    work->after[2] = osm_acl_default_stream(stream->device)->latest;
    const bool accepted = (run_stream == stream && run_start <= oldest) || is_ordered(work);
    if (accepted)
        append(stream, work);
    pthread_mutex_unlock(&lock);
    return accepted;
}

/* Does the marked work and what it needs. Returns a failure in that, or an earlier one of `device`, or of
 * `stream` up to `last`. */
static aclError finish(const char *call, const int *device, const osm_acl_stream *stream,
                       osm_acl_serial last) {
    osm_acl_serial failed = 0;
    spread_marks();
    for (osm_acl_serial serial = oldest; serial <= newest; serial++) {
        osm_acl_work *work = queued(serial);
        if (!work || work->mark != mark)
            continue;
        run(work);
        for (const failure *each = failures; each && failed == 0; each = each->next)
            failed = each->serial == serial ? serial : 0;
    }
    aclError code = ACL_SUCCESS;
    for (failure **link = &failures, *each = NULL; (each = *link);) {
        const bool is_awaited = device ? *device == OSM_ACL_NO_DEVICE || *device == each->stream->device
                                       : each->stream == stream && each->serial <= last;
        if (!is_awaited && each->serial != failed) {
            link = &each->next;
            continue;
        }
        if (code == ACL_SUCCESS)
            code = OSM_ACL_FAIL(each->code, call, "queued work failed: %s", each->message);
        *link = each->next;
        free(each);
    }
    return code;
}

aclError osm_acl_wait_for_work(const char *call, const osm_acl_stream *stream, osm_acl_serial serial) {
    if (serial == 0)
        return ACL_SUCCESS;
    lock_queue();
    mark++;
    mark_one(serial);
    const aclError code = finish(call, NULL, stream, serial);
    pthread_mutex_unlock(&lock);
    return code;
}

aclError osm_acl_wait_for_stream(const char *call, const osm_acl_stream *stream) {
    return osm_acl_wait_for_work(call, stream, stream->latest);
}

aclError osm_acl_wait_for_device(const char *call, int device) {
    lock_queue();
    mark++;
    for (osm_acl_serial serial = oldest; serial <= newest; serial++) {
        const osm_acl_work *work = queued(serial);
        if (work && (device == OSM_ACL_NO_DEVICE || device == work->stream->device))
            mark_one(serial);
    }
    const aclError code = finish(call, &device, NULL, 0);
    pthread_mutex_unlock(&lock);
    return code;
}
