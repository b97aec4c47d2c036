/* An executor is a call of the registry that has been validated, and lacks only its addresses. */
#ifndef OSM_ACL_EXECUTOR_H
#define OSM_ACL_EXECUTOR_H

#include "meta/descriptors.h"
#include "meta/entry.h"
#include "opsmith/opsmith.h"

enum {
    OSM_ACL_MAX_OPERANDS = 4
};

/* One tensor parameter. */
typedef struct osm_acl_slot {
    const char *name;
    aclTensor *descriptor; /* a reference of the executor's own */
    osm_tensor layout;     /* as in phase 1 */
    int64_t offset;
    bool receives_length;
    /* An address from phase 1, or set through this executor, holds until one is set through none. So
     * executors that share a descriptor do not move each other's tensors. */
    bool has_own_address;
    void *own_address;
    uint64_t moves_seen;
} osm_acl_slot;

struct aclOpExecutor {
    const osm_acl_entry *entry;
    const osm_op *op;
    bool repeatable;
    uint64_t workspace_bytes;
    osm_acl_slot slots[OSM_ACL_MAX_OPERANDS];
    const osm_tensor *inputs[OSM_ACL_MAX_OPERANDS];
    osm_value attributes[OSM_ACL_MAX_OPERANDS];
    osm_tensor *outputs[OSM_ACL_MAX_OPERANDS];
    size_t slot_count, input_count, attribute_count, output_count;
    osm_tensor count;
    int64_t length;
    int64_t list[OSM_MAX_RANK]; /* the items of an attribute */
    osm_tensor view;
    const osm_tensor *view_copy; /* where `view` goes, if the operator gives one */
};

/* Points a slot's layout at its storage, having checked that it lies in there. */
aclnnStatus osm_acl_locate(const char *call, osm_acl_slot *slot);

/* Passes the library's message on. */
aclnnStatus osm_acl_status_for(const char *call, osm_status status);

#endif
