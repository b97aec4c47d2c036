/* Comparing numbers and times of different types exactly. */
#ifndef OSM_TABLE_EXACT_H
#define OSM_TABLE_EXACT_H

#include "core/dtype.h"
#include "opsmith/filter.h"

__extension__ typedef __int128 osm_whole;

/* Above every decimal of 38 digits. Whatever is larger is taken as this. */
#define OSM_HUGE ((osm_whole)7 << 124)

typedef struct osm_ratio {
    osm_whole over, under;
} osm_ratio;

/* What stored integers stand for: each is that many of `step`. Decimals are OSM_EXACT. */
typedef struct osm_measure {
    osm_meaning meaning;
    osm_ratio step;
} osm_measure;

typedef struct osm_quantity {
    bool is_real; /* NaT is a real NaN */
    double real;
    osm_whole steps;
} osm_quantity;

/* The greatest value of a type that is at most a quantity, and the least that is at least it. */
typedef struct osm_whole_bounds {
    osm_whole below, above;
} osm_whole_bounds;

typedef struct osm_real_bounds {
    double below, above;
} osm_real_bounds;

OSM_INLINE bool osm_is_time(osm_meaning meaning) {
    return meaning >= OSM_INSTANT;
}

osm_status osm_measure_of(osm_unit unit, osm_measure *measure);

/* For -38 <= places <= 38. */
osm_measure osm_decimal_measure(int places);

/* Of a literal that is a number or a time. */
osm_status osm_read_literal(const osm_literal *literal, osm_quantity *quantity, osm_measure *measure);

/* How many steps of `to` make one of `from`, in lowest terms. */
osm_ratio osm_steps_in(const osm_measure *from, const osm_measure *to);

/* Of an integer or a decimal. */
double osm_nearest_real(osm_whole steps, const osm_measure *measure);

/* In steps of `to`, for a quantity that is no NaN. A decimal equals the real that it rounds to. */
osm_whole_bounds osm_bounds_in_steps(osm_quantity quantity, osm_ratio ratio, const osm_measure *to);

/* Among the values that a floating dtype is compared as: fp64 for fp64, and otherwise fp32. A plain real, or
 * a decimal with places, is first rounded to the dtype. */
osm_real_bounds osm_bounds_in_reals(osm_quantity quantity, const osm_measure *from, osm_dtype dtype);

#endif
