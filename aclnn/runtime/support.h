/* What libascendcl shares with the libraries above it. None of this is for clients. */
#ifndef OSM_ACL_SUPPORT_H
#define OSM_ACL_SUPPORT_H

#include "acl/acl.h"

#pragma GCC visibility push(default)

/* Sets the recent message to "<call>: ...". */
__attribute__((format(printf, 2, 3))) void osm_acl_explain(const char *call, const char *format, ...);

/* Explains a failure of `call`, and yields its code. */
#define OSM_ACL_FAIL(code, call, ...) (osm_acl_explain(call, __VA_ARGS__), (code))

#define OSM_ACL_TRY(expression)                                                                              \
    do {                                                                                                     \
        const aclError tried_ = (expression);                                                                \
        if (tried_ != ACL_SUCCESS)                                                                           \
            return tried_;                                                                                   \
    } while (0)

static inline aclError osm_acl_require(const char *call, const char *name, const void *pointer) {
    return pointer ? ACL_SUCCESS : OSM_ACL_FAIL(ACL_ERROR_INVALID_PARAM, call, "%s is NULL", name);
}

/* Whether OPSMITH_ACL_STRICT asks for the checks that only a device would make. */
bool osm_acl_is_strict(void);

/* Whether it asks for the device model too. This is read once. */
bool osm_acl_models_device(void);

/* Everything that a client holds is entered in one ledger, so that a stale or mistaken pointer is refused
 * before it is followed. */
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
    OSM_ACL_EXECUTOR,
    OSM_ACL_KINDS
} osm_acl_kind;

/* Allocates and enters a zeroed object. Explains a NULL result. */
void *osm_acl_create(const char *call, osm_acl_kind kind, size_t bytes);

/* Both explain a false result. After striking an object out, the caller frees it. */
bool osm_acl_is_live(const char *call, const char *name, osm_acl_kind kind, const void *object);
bool osm_acl_strike_out(const char *call, const char *name, osm_acl_kind kind, const void *object);

typedef enum osm_acl_side {
    OSM_ACL_ON_HOST,
    OSM_ACL_ON_DEVICE,
    OSM_ACL_ON_EITHER,
    OSM_ACL_IN_ANY_BLOCK
} osm_acl_side;

enum {
    OSM_ACL_MAX_DEVICES = 16,
    OSM_ACL_NO_DEVICE = -1,
    OSM_ACL_POISON = 0xff /* NaN in a float, and -1 in an integer */
};

/* Memory that a call was given: the bytes [low, high) from `base`. */
typedef struct osm_acl_extent {
    const char *name;
    const void *base;
    int64_t low, high;
} osm_acl_extent;

/* Checks that an extent stays inside its block, if that is one of the runtime's, and when strict, that it is
 * on that side and on no other device than `device`, if one is given. Returns where the data at its base
 * really is, or explains a NULL. */
char *osm_acl_reach(const char *call, osm_acl_extent extent, osm_acl_side side, int device);

#pragma GCC visibility pop

/* An object as the ledger has it. The fields after `kind` are for memory that holds data. */
typedef struct osm_acl_record {
    uintptr_t start;
    size_t bytes;
    osm_acl_kind kind;
    int device;
    char *data; /* `start`, unless the device model hides it */
    const char *maker;
} osm_acl_record;

/* Enters an object that the caller has allocated. The address just past its end must be its own too. */
bool osm_acl_enter(osm_acl_record entered);

/* The record that holds an address, or one that starts at 0. */
osm_acl_record osm_acl_find(const void *address);

/* The same for a signal handler: it gives up if the ledger stays locked. */
osm_acl_record osm_acl_find_in_handler(const void *address);

/* False if the ledger is empty. Otherwise lists what it holds. */
bool osm_acl_list_leaks(char *text, size_t size);

/* Narrows reserved addresses to the adjacent mappings around `address`. False if it has none. */
bool osm_acl_narrow_to_mapped(osm_acl_record *range, uintptr_t address);

/* Addresses that fault, or NULL. With `at`, they replace what is there. */
char *osm_acl_reserve(void *at, size_t bytes);

/* From now on, a fault in one of the runtime's blocks is explained on stderr. */
void osm_acl_watch_faults(void);

/* Fails if OPSMITH_ACL_DEVICES is wrong. */
aclError osm_acl_count_devices(const char *call, int *count);

aclError osm_acl_check_device(const char *call, int32_t device);

/* When strict, refuses a call that comes before any device is set. */
aclError osm_acl_require_device(const char *call);

/* This thread's device. Only the device model can refuse. */
aclError osm_acl_current_device(const char *call, int *device);

#endif
