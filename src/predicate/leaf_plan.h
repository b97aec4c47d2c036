/* What the parts of a leaf's planning share. */
#ifndef OSM_PREDICATE_LEAF_PLAN_H
#define OSM_PREDICATE_LEAF_PLAN_H

#include "predicate/leaf.h"

/* Strings, numbers and each meaning of time are compared only with their like. */
osm_status osm_require_like(const osm_source *source, const osm_type *other);

/* Of a literal, which must be of the source's kind. A null is not. */
osm_status osm_read_cell(const osm_source *source, const osm_literal *literal, osm_test test, osm_cell *cell,
                         osm_measure *measure);

/* Cuts a range down to what the source can hold. False if nothing is left. */
bool osm_clip_range(const osm_source *source, osm_range *range);

/* For a range that has been clipped. */
void osm_add_range(osm_leaf *leaf, const osm_range *range);

/* For OSM_TEST_IN, and for OSM_TEST_EQ with a literal. */
osm_status osm_plan_members(const osm_context *context, osm_leaf *leaf, const osm_term *term);

/* For two open sources of one kind. `relations` is as in osm_values_where. */
void osm_plan_pair(osm_leaf *leaf, unsigned relations);

/* At most two, and one alone if it is OSM_EQUAL. */
void osm_add_text_bound(osm_leaf *leaf, osm_text text, unsigned relations);

#endif
