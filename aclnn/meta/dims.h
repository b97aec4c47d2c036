#ifndef OSM_ACL_DIMS_H
#define OSM_ACL_DIMS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* new[], because clients free dims with delete[]. NULL if there is no memory. */
int64_t *osm_acl_new_dims(uint64_t count);

#ifdef __cplusplus
}
#endif

#endif
