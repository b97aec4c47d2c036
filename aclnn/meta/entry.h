/* How libopapi's entry points reach the one executor, and how it reaches their steps. None of this is for
 * clients. */
#ifndef OSM_ACL_ENTRY_H
#define OSM_ACL_ENTRY_H

#include "meta/descriptors.h"
#include "opsmith/tensor.h"
#include "signature.h"

/* An argument as the client passed it. */
typedef union osm_acl_given {
    const void *pointer;
    int64_t integer;
    double real;
} osm_acl_given;

/* The executor's copy of one. */
typedef struct osm_acl_argument {
    size_t first, count; /* its tensors, among the operands */
    osm_value value; /* of an array, a string or a plain value. A list of scalars has those for its ints */
    bool has_scalar;
    aclScalar scalar;
} osm_acl_argument;

typedef struct osm_acl_operand {
    osm_tensor layout;
    /* If so the dtype is int8, strides count halves of bytes, and element 0 is that half of the first. */
    bool is_int4;
    int first_half;
    bool has_channels_last; /* by its format */
} osm_acl_operand;

/* One pass through an entry point's steps: in phase 1 without data, to check the call, and then with it. */
typedef struct osm_acl_pass {
    const char *name; /* of the phase */
    const osm_acl_signature *signature;
    const osm_acl_argument *arguments;
    osm_acl_operand *operands; /* with data, steps shorten the shapes of the outputs that get a length */
    bool has_data;
} osm_acl_pass;

typedef struct osm_acl_call osm_acl_call;
typedef void osm_acl_steps(osm_acl_call *call);

typedef struct osm_acl_entry {
    const osm_acl_signature *signature;
    osm_acl_steps *steps;
    aclnnStatus (*take)(osm_acl_steps *steps, osm_acl_pass *pass);
} osm_acl_entry;

#pragma GCC visibility push(default)

aclnnStatus osm_acl_prepare(const osm_acl_entry *entry, const osm_acl_given *given, uint64_t *workspaceSize,
                            aclOpExecutor **executor);
aclnnStatus osm_acl_launch(const osm_acl_entry *entry, void *workspace, uint64_t workspaceSize,
                           aclOpExecutor *executor, aclrtStream stream);

#pragma GCC visibility pop

#endif
