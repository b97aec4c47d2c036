/* The memory that queued work uses, and whether two uses share a byte. */
#ifndef OSM_ACL_OVERLAP_H
#define OSM_ACL_OVERLAP_H

#include "acl/acl.h"

#pragma GCC visibility push(default)

/* Memory that work uses. All of it lies in the `span` bytes from `start`, and it includes `height` rows of
 * `width` bytes, `pitch` apart. Only rows make a race, so work on interleaved views does not. */
typedef struct osm_acl_use {
    const char *name;
    bool is_written, is_on_host;
    char *start;
    size_t span, width, height, pitch;
} osm_acl_use;

/* Whether two uses certainly share a byte. */
bool osm_acl_rows_meet(const osm_acl_use *a, const osm_acl_use *b);

#pragma GCC visibility pop

#endif
