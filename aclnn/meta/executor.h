/* An executor is a call that has been validated, and lacks only its addresses. */
#ifndef OSM_ACL_EXECUTOR_H
#define OSM_ACL_EXECUTOR_H

#include "meta/entry.h"
#include "runtime/settings.h"

/* One tensor among the arguments. */
typedef struct osm_acl_slot {
    const osm_acl_parameter *parameter;
    aclTensor *descriptor; /* a reference of the executor's own */
    int64_t offset;
    int64_t low, high; /* the bytes that it spans from its base; equal if it is empty */
    /* An address from phase 1, or set through this executor, holds until one is set through none. So
     * executors that share a descriptor do not move each other's tensors. */
    bool has_own_address;
    void *own_address;
    uint64_t moves_seen;
} osm_acl_slot;

/* One allocation holds this and all that it points to. */
struct aclOpExecutor {
    atomic_int references; /* the client's, and one for each launch that has not run */
    const osm_acl_entry *entry;
    bool repeatable;
    uint64_t workspace_bytes;
    osm_acl_argument *arguments;
    size_t slot_count;
    osm_acl_slot *slots;       /* inputs and outputs, in the entry point's order */
    osm_acl_operand *operands; /* by slot, as in phase 1, and without data */
};

void osm_acl_release_executor(aclOpExecutor *executor);

/* Gives where the base of a slot's storage really is, having checked that the tensor lies in there, and on
 * that device unless it is OSM_ACL_NO_DEVICE. NULL if it is empty. */
aclnnStatus osm_acl_locate(const char *call, const osm_acl_slot *slot, int device, char **base);

#endif
