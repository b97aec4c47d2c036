/* How libopapi's entry points reach the one executor. None of this is for clients. */
#ifndef OSM_ACL_ENTRY_H
#define OSM_ACL_ENTRY_H

#include "aclnn/aclnn_base.h"
#include "opsmith/tensor.h"

#pragma GCC visibility push(default)

typedef struct osm_acl_entry {
    const char *name; /* of the second phase */
    const char *op;   /* in Opsmith's registry */
    int max_rank;     /* 0 for the usual 8 */
} osm_acl_entry;

/* An argument, named like the operator's parameter, with one other member set. A scalar serves a numeric
 * attribute, or an input that may be a number. A NULL pointer leaves out what is optional and has no default.
 */
typedef struct osm_acl_argument {
    const char *name;
    const aclTensor *tensor;
    const aclScalar *scalar;
    const aclIntArray *array;
    osm_value value; /* an attribute that the entry point takes as a plain C value */
} osm_acl_argument;

/* The arguments are in the entry point's order, and end at one without a name. An optional parameter need not
 * be among them. Nor need an output that may be in place: it is then the first tensor. A view is copied to
 * its tensor. */
aclnnStatus osm_acl_prepare(const osm_acl_entry *entry, const osm_acl_argument *arguments,
                            uint64_t *workspaceSize, aclOpExecutor **executor);
aclnnStatus osm_acl_launch(const osm_acl_entry *entry, void *workspace, uint64_t workspaceSize,
                           aclOpExecutor *executor, aclrtStream stream);

#pragma GCC visibility pop

#endif
