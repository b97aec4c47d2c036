/* Every live object, in a tree by address. */
#include "runtime/registry.h"

#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "runtime/messages.h"

typedef osm_acl_record record;

static const char *const kind_names[OSM_ACL_KINDS + 1] = {"aclrtMalloc block",
                                                          "aclrtMallocHost block",
                                                          "aclrtReserveMemAddress range",
                                                          "aclrtMallocPhysical handle",
                                                          "context",
                                                          "stream",
                                                          "event",
                                                          "aclTensor",
                                                          "aclTensorList",
                                                          "aclScalar",
                                                          "aclIntArray",
                                                          "aclBoolArray",
                                                          "aclFloatArray",
                                                          "aclScalarList",
                                                          "aclOpExecutor",
                                                          "none"};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;
static size_t live[OSM_ACL_KINDS];

/* Ranges that share an address are equal. Each includes the address just past its end, which belongs to no
 * other object, so that a pointer that has run off a block is still known by it. */
static int compare(const void *a_pointer, const void *b_pointer) {
    const record *a = a_pointer, *b = b_pointer;
    return (a->start > b->start + b->bytes) - (b->start > a->start + a->bytes);
}

bool osm_acl_register(record object) {
    record *made = malloc(sizeof *made);
    if (!made)
        return false;
    *made = object;
    pthread_mutex_lock(&lock);
    /* Something is in the way only if the client gave it to free() and not to the runtime. */
    record **place = NULL;
    while ((place = tsearch(made, &tree, compare)) && *place != made) {
        record *stale = *place;
        tdelete(stale, &tree, compare);
        live[stale->kind]--;
        free(stale);
    }
    live[made->kind] += place != NULL;
    pthread_mutex_unlock(&lock);
    if (!place)
        free(made);
    return place != NULL;
}

void *osm_acl_create(const char *call, osm_acl_kind kind, size_t bytes) {
    void *object = bytes >> 47 != 0 ? NULL : calloc(bytes + 1, 1);
    if (object && osm_acl_register((record){(uintptr_t)object, bytes, kind}))
        return object;
    free(object);
    return OSM_ACL_FAIL(NULL, call, "no memory for %zu bytes", bytes);
}

/* The record that holds an address, or one that starts at 0. It is removed if it is exactly a `removed`. */
static record look_up(const void *address, osm_acl_kind removed) {
    const record key = {(uintptr_t)address};
    record found = {0, 0, OSM_ACL_KINDS};
    pthread_mutex_lock(&lock);
    record **place = tfind(&key, &tree, compare);
    if (place) {
        record *held = *place;
        found = *held;
        if (found.start == key.start && removed != OSM_ACL_KINDS && found.kind == removed) {
            tdelete(&key, &tree, compare);
            live[removed]--;
            free(held);
        }
    }
    pthread_mutex_unlock(&lock);
    return found;
}

record osm_acl_find(const void *address) {
    return look_up(address, OSM_ACL_KINDS);
}

record osm_acl_find_in_handler(const void *address) {
    record found = {0, 0, OSM_ACL_KINDS};
    for (int tries = 1; pthread_mutex_trylock(&lock) != 0; tries++)
        if (tries == 100 || nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL) != 0)
            return found;
    record **place = tfind(&(record){(uintptr_t)address}, &tree, compare);
    if (place)
        found = **place;
    pthread_mutex_unlock(&lock);
    return found;
}

static bool is_exactly(const char *call, const char *name, osm_acl_kind kind, const void *object,
                       record found) {
    if (!object)
        return OSM_ACL_FAIL(false, call, "%s is NULL", name);
    if (found.start == 0)
        return OSM_ACL_FAIL(false, call, "%s (%p) is no live %s: it was already freed, or never was one%s",
                            name, object, kind_names[kind],
                            kind == OSM_ACL_EXECUTOR ? "; a launch frees an executor that is not repeatable"
                                                     : "");
    if (found.kind != kind)
        return OSM_ACL_FAIL(false, call, "%s (%p) is of the kind \"%s\"; expected \"%s\"", name, object,
                            kind_names[found.kind], kind_names[kind]);
    return found.start == (uintptr_t)object ||
           OSM_ACL_FAIL(false, call, "%s (%p) points %zu bytes into its %s; expected its start", name, object,
                        (size_t)((uintptr_t)object - found.start), kind_names[kind]);
}

bool osm_acl_is_live(const char *call, const char *name, osm_acl_kind kind, const void *object) {
    return is_exactly(call, name, kind, object, look_up(object, OSM_ACL_KINDS));
}

bool osm_acl_unregister(const char *call, const char *name, osm_acl_kind kind, const void *object) {
    return is_exactly(call, name, kind, object, look_up(object, kind));
}

const char *osm_acl_kind_name(osm_acl_kind kind) {
    return kind_names[kind];
}

bool osm_acl_list_leaks(char *text, size_t size) {
    size_t used = 0;
    pthread_mutex_lock(&lock);
    for (int kind = 0; kind < OSM_ACL_KINDS && used < size; kind++)
        if (live[kind] > 0)
            used += (size_t)snprintf(text + used, size - used, "%s%zu %s%s", used > 0 ? ", " : "", live[kind],
                                     kind_names[kind], live[kind] > 1 ? "s" : "");
    pthread_mutex_unlock(&lock);
    return used > 0;
}
