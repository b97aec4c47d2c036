/* What a predicate gives: a selection that outlives the call, with the shape of its operands. */
#ifndef OSM_PREDICATE_SUBSET_H
#define OSM_PREDICATE_SUBSET_H

#include "engine/cpu.h"
#include "opsmith/filter.h"

struct osm_subset {
    osm_shape shape;
    osm_selection selection;
};

/* Plans its chunks and finds room for its bits, which are then the caller's to fill in. */
osm_status osm_subset_open(const osm_context *context, const osm_shape *shape, int64_t cost,
                           osm_subset **subset);

#endif
