/* Allocation. */
#ifndef OSM_ACL_MEMORY_H
#define OSM_ACL_MEMORY_H

#include "acl/acl.h"

enum {
    OSM_ACL_POISON = 0xff /* NaN in a float, and -1 in an integer */
};

/* Addresses that fault, or NULL. With `at`, they replace what is there. */
char *osm_acl_reserve(void *at, size_t bytes);

#endif
