#ifndef OSM_TABLE_SUBSET_H
#define OSM_TABLE_SUBSET_H

#include "engine/cpu.h"
#include "opsmith/filter.h"

struct osm_subset {
    osm_shape shape;
    osm_selection selection; /* plain */
};

/* Plans chunks and finds room for the bits of `rows` rows, which are then the caller's to fill in. */
osm_status osm_subset_open(const osm_context *context, int64_t rows, int64_t cost, osm_subset **subset);

/* Once each chunk's count is in the next entry of `before`. */
void osm_subset_add_up(osm_subset *subset);

#endif
