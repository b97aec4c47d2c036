/* Virtual memory. */
#ifndef OSM_ACL_MAPPINGS_H
#define OSM_ACL_MAPPINGS_H

#include "runtime/registry.h"

/* Narrows reserved addresses to the adjacent mappings around `address`. False if it has none. */
bool osm_acl_narrow_to_mapped(osm_acl_record *range, uintptr_t address);

#endif
