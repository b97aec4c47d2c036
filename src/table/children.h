/* Filtering the types whose rows lie in their children. Each is for results that are open. */
#ifndef OSM_TABLE_CHILDREN_H
#define OSM_TABLE_CHILDREN_H

#include "table/packing.h"

/* `filter` is called for each child, with a selection of that child's own rows. */
osm_status osm_filter_children(const osm_packing *parents, const struct ArrowSchema *schema,
                               osm_packing_fn *filter);

/* Sets each part's `before`. The parts are in order. */
void osm_count_ahead(const osm_packing *packing);

#endif
