/* Literals in a column's own terms: a decimal or a time becomes a number of the column's steps. */
#ifndef OSM_PREDICATE_LITERAL_H
#define OSM_PREDICATE_LITERAL_H

#include "predicate/compare.h"
#include "table/type.h"

/* Of a literal that is a number or a time. NaT is a real NaN. */
osm_status osm_read_literal(const osm_literal *literal, osm_quantity *quantity, osm_measure *measure);

/* As osm_values_equal_to, for a type that is read as a number. `ratio` is how many of its steps make one of
 * `from`. A decimal with places is rounded to a floating type, and equals the real that it rounds to. */
osm_range osm_stored_equal_to(const osm_type *type, osm_quantity quantity, const osm_measure *from,
                              osm_ratio ratio);

#endif
