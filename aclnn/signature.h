/* A row of signatures.txt. The generated signature_table.h has them all, as osm_acl_signatures. */
#ifndef OSM_ACL_SIGNATURE_H
#define OSM_ACL_SIGNATURE_H

#include <stdbool.h>
#include <stddef.h>

typedef enum osm_acl_type {
    OSM_ACL_TAKES_TENSOR,
    OSM_ACL_TAKES_LIST,
    OSM_ACL_TAKES_SCALAR,
    OSM_ACL_TAKES_ARRAY,
    OSM_ACL_TAKES_BOOL_ARRAY,
    OSM_ACL_TAKES_SCALAR_LIST,
    OSM_ACL_TAKES_STRING,
    OSM_ACL_TAKES_INTEGER, /* of any width */
    OSM_ACL_TAKES_BOOL,
    OSM_ACL_TAKES_DTYPE,
    OSM_ACL_TAKES_REAL
} osm_acl_type;

typedef enum osm_acl_flag {
    OSM_ACL_READ = 1,
    OSM_ACL_WRITTEN = 2,
    OSM_ACL_GETS_LENGTH = 4,
    OSM_ACL_WEIGHT = 8, /* may be int4, or tagged NZ */
    OSM_ACL_OPTIONAL = 16,
    OSM_ACL_UNSUPPORTED = 32 /* must be NULL or 0 */
} osm_acl_flag;

typedef struct osm_acl_parameter {
    const char *name;
    const char *library_name; /* in the operator's declaration */
    osm_acl_type type;
    unsigned flags;
} osm_acl_parameter;

typedef struct osm_acl_signature {
    const char *name, *first_phase;
    const char *op; /* the library's operator that it computes, or "" */
    int max_rank;
    size_t count;
    const osm_acl_parameter *parameters;
} osm_acl_signature;

static inline bool osm_acl_is_pointer(osm_acl_type type) {
    return type <= OSM_ACL_TAKES_STRING;
}

#endif
