/* How libopapi's entry points reach the one executor. None of this is for clients. */
#ifndef OSM_ACL_ENTRY_H
#define OSM_ACL_ENTRY_H

#include "aclnn/aclnn_base.h"

#pragma GCC visibility push(default)

typedef struct osm_acl_entry {
    const char *name; /* of the second phase */
    const char *op;   /* in Opsmith's registry */
    int max_rank;     /* 0 for the usual 8 */
} osm_acl_entry;

/* An argument, named like the operator's parameter. The declaration says which member counts. */
typedef struct osm_acl_argument {
    const char *name;
    const aclTensor *tensor;
    int64_t integer; /* also an aclDataType */
    const aclScalar *scalar;
    const aclIntArray *array;
} osm_acl_argument;

/* The arguments are in the entry point's order, and end at one without a name. An output that is not among
 * them is the first tensor, changed in place. A view is copied to its tensor. */
aclnnStatus osm_acl_prepare(const osm_acl_entry *entry, const osm_acl_argument *arguments,
                            uint64_t *workspaceSize, aclOpExecutor **executor);
aclnnStatus osm_acl_launch(const osm_acl_entry *entry, void *workspace, uint64_t workspaceSize,
                           aclOpExecutor *executor, aclrtStream stream);

#pragma GCC visibility pop

#endif
