/* The handle registry: every object that a client holds, so that a stale or mistaken pointer is refused
 * before it is followed. */
#ifndef OSM_ACL_REGISTRY_H
#define OSM_ACL_REGISTRY_H

#include "acl/acl.h"

#pragma GCC visibility push(default)

typedef enum osm_acl_kind {
    OSM_ACL_DEVICE_MEMORY,
    OSM_ACL_HOST_MEMORY,
    OSM_ACL_ADDRESSES,
    OSM_ACL_PHYSICAL_MEMORY,
    OSM_ACL_CONTEXT,
    OSM_ACL_STREAM,
    OSM_ACL_EVENT,
    OSM_ACL_TENSOR,
    OSM_ACL_TENSOR_LIST,
    OSM_ACL_SCALAR,
    OSM_ACL_INT_ARRAY,
    OSM_ACL_BOOL_ARRAY,
    OSM_ACL_FLOAT_ARRAY,
    OSM_ACL_SCALAR_LIST,
    OSM_ACL_EXECUTOR,
    OSM_ACL_KINDS
} osm_acl_kind;

/* Allocates and registers a zeroed object. Explains a NULL result. */
void *osm_acl_create(const char *call, osm_acl_kind kind, size_t bytes);

/* Both explain a false result. After unregistering an object, the caller frees it. */
bool osm_acl_is_live(const char *call, const char *name, osm_acl_kind kind, const void *object);
bool osm_acl_unregister(const char *call, const char *name, osm_acl_kind kind, const void *object);

#pragma GCC visibility pop

/* An object as the registry has it. The fields after `kind` are for memory that holds data. */
typedef struct osm_acl_record {
    uintptr_t start;
    size_t bytes;
    osm_acl_kind kind;
    int device;
    char *data; /* `start`, unless the device model hides it */
    const char *maker;
} osm_acl_record;

/* Registers an object that the caller has allocated. The address just past its end must be its own too. */
bool osm_acl_register(osm_acl_record object);

/* The record that holds an address, or one that starts at 0. */
osm_acl_record osm_acl_find(const void *address);

/* The same for a signal handler: it gives up if the registry stays locked. */
osm_acl_record osm_acl_find_in_handler(const void *address);

/* False if the registry is empty. Otherwise lists what it holds. */
bool osm_acl_list_leaks(char *text, size_t size);

const char *osm_acl_kind_name(osm_acl_kind kind);

#endif
