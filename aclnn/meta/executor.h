/* An executor is a call of the registry that has been validated, and lacks only its addresses. */
#ifndef OSM_ACL_EXECUTOR_H
#define OSM_ACL_EXECUTOR_H

#include "meta/descriptors.h"
#include "meta/entry.h"
#include "opsmith/opsmith.h"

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

/* An input that was given as an aclScalar. */
typedef struct osm_acl_number {
    aclScalar scalar;
    osm_tensor layout;
} osm_acl_number;

/* What an attribute's value points to. */
typedef union osm_acl_attribute_data {
    int64_t items[OSM_MAX_RANK];
    char text[OSM_MAX_RANK * sizeof(int64_t)];
} osm_acl_attribute_data;

struct aclOpExecutor {
    const osm_acl_entry *entry;
    const osm_op *op;
    bool repeatable;
    uint64_t workspace_bytes;
    osm_acl_slot slots[2 * OSM_MAX_OPERANDS]; /* inputs and outputs, in the entry point's order */
    const osm_tensor *inputs[OSM_MAX_OPERANDS];
    osm_value attributes[OSM_MAX_OPERANDS];
    osm_tensor *outputs[OSM_MAX_OPERANDS];
    size_t slot_count, input_count, attribute_count, output_count;
    osm_tensor count;
    int64_t length;
    osm_acl_number numbers[OSM_MAX_OPERANDS]; /* by input */
    osm_acl_attribute_data attribute_data[OSM_MAX_OPERANDS];
    osm_tensor view;
    const osm_tensor *view_copy; /* where `view` goes, if the operator gives one */
};

/* Fills in an executor that is zeroed but for its entry. */
aclnnStatus osm_acl_bind(const char *call, aclOpExecutor *executor, const osm_acl_argument *arguments);

/* Points a slot's layout at its storage, having checked that it lies in there. */
aclnnStatus osm_acl_locate(const char *call, osm_acl_slot *slot);

/* Passes the library's message on. */
aclnnStatus osm_acl_status_for(const char *call, osm_status status);

#endif
