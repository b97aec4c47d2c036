/* What a column's stored integers stand for: plain numbers, decimals, or times in some unit. */
#ifndef OSM_TABLE_MEASURE_H
#define OSM_TABLE_MEASURE_H

#include "core/dtype.h"
#include "opsmith/filter.h"

typedef struct osm_ratio {
    osm_int128 over, under;
} osm_ratio;

/* Each stored integer is that many of `step`. Decimals are OSM_EXACT. */
typedef struct osm_measure {
    osm_meaning meaning;
    osm_ratio step;
} osm_measure;

OSM_INLINE bool osm_is_time(osm_meaning meaning) {
    return meaning >= OSM_INSTANT;
}

osm_status osm_measure_of(osm_unit unit, osm_measure *measure);

/* For -38 <= places <= 38. */
osm_measure osm_decimal_measure(int places);

/* a * b for a positive b, limited to OSM_HUGE either way. */
osm_int128 osm_saturating_product(osm_int128 a, osm_int128 b);

/* How many steps of `to` make one of `from`, in lowest terms. */
osm_ratio osm_steps_in(const osm_measure *from, const osm_measure *to);

/* The double nearest to an integer or a decimal. */
double osm_nearest_real(osm_int128 steps, const osm_measure *measure);

#endif
