/* Holds the memory that a call was given to the block that it lies in. */
#ifndef OSM_ACL_EXTENTS_H
#define OSM_ACL_EXTENTS_H

#include "acl/acl.h"

#pragma GCC visibility push(default)

typedef enum osm_acl_side {
    OSM_ACL_ON_HOST,
    OSM_ACL_ON_DEVICE,
    OSM_ACL_ON_EITHER,
    OSM_ACL_IN_ANY_BLOCK
} osm_acl_side;

/* Memory that a call was given: the bytes [low, high) from `base`. */
typedef struct osm_acl_extent {
    const char *name;
    const void *base;
    int64_t low, high;
} osm_acl_extent;

/* Checks that an extent stays inside its block, if that is one of the runtime's, and when strict, that it is
 * on that side and on no other device than `device`, if one is given. Returns where the data at its base
 * really is, or explains a NULL. */
char *osm_acl_check_extent(const char *call, osm_acl_extent extent, osm_acl_side side, int device);

#pragma GCC visibility pop

#endif
