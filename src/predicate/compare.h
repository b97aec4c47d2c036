/* The one rule for comparing a dtype's values with a number. The comparison operators, cond_take and
 * predicates all ask it which values pass, and the answer is always a range. */
#ifndef OSM_PREDICATE_COMPARE_H
#define OSM_PREDICATE_COMPARE_H

#include "kernels/kernels.h"

/* An integer or a real, held exactly. */
typedef struct osm_quantity {
    bool is_real;
    double real;
    osm_int128 integer;
} osm_quantity;

/* What happens to the number before it meets a floating dtype. Integer dtypes always get it exactly. */
typedef enum osm_rounding {
    OSM_ROUND_NOTHING,
    OSM_ROUND_REALS,  /* a real is rounded to the dtype, so an fp32 0.1 equals 0.1; an integer stays exact */
    OSM_ROUND_TO_FP32 /* cond_take's policy: any number is rounded to fp32, unless the dtype is fp64 */
} osm_rounding;

/* Values of a dtype, with both ends included: the reals for a floating one, and otherwise the integers. A
 * real_low of NaN makes it empty for either. */
typedef struct osm_range {
    osm_int128 low, high;
    double real_low, real_high;
} osm_range;

/* Of a value that is an integer or a real. */
OSM_INLINE osm_quantity osm_quantity_of(osm_value value) {
    if (value.kind == OSM_VALUE_INT || value.kind == OSM_VALUE_UINT)
        return (osm_quantity){.integer = value.kind == OSM_VALUE_INT ? (osm_int128)value.as.i : value.as.u};
    return (osm_quantity){true, value.as.real};
}

/* A set of osm_relation, as seen from the other side. */
OSM_INLINE unsigned osm_mirrored(unsigned relations) {
    return (relations & (OSM_EQUAL | OSM_UNORDERED)) | (relations & OSM_LESS ? OSM_GREATER : 0) |
           (relations & OSM_GREATER ? OSM_LESS : 0);
}

/* The values x of a real or bool dtype for which `x <relations> number` holds. `relations` is OSM_LESS or
 * OSM_GREATER, OSM_EQUAL, or one of the first two with the third. False if there are none. */
bool osm_values_where(osm_dtype dtype, unsigned relations, osm_quantity number, osm_rounding rounding,
                      osm_range *range);

/* Its three steps, for a column whose integers are decimals or times, and so find their own equals. */

/* The values that equal the number. If there are none, `low` is the next above it and `high` the next below.
 * Integers are not yet limited to the dtype's. */
osm_range osm_values_equal_to(osm_dtype dtype, osm_quantity number, osm_rounding rounding);
osm_range osm_values_related_to(osm_dtype dtype, unsigned relations, osm_range equal);
/* False if nothing is left. With OSM_NO_DTYPE, any integer fits. */
bool osm_limit_to_dtype(osm_dtype dtype, osm_range *range);

/* The kernels' test for a range of the dtype's own values, which with NULL has none. */
osm_predicate osm_range_test(osm_dtype dtype, const osm_range *range);

#endif
