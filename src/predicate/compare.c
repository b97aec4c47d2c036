#include "predicate/compare.h"

#include <math.h>

#include "kernels/bodies/casts.h"

static double rounded_to(osm_dtype dtype, double real) {
    if (dtype == OSM_FP64 || dtype == OSM_FP32)
        return dtype == OSM_FP64 ? real : (double)(float)real;
    char element[OSM_MAX_WIDTH];
    osm_cast_any((const char *)&real, OSM_FP64, element, dtype);
    return osm_load_as_fp64(element, dtype);
}

/* The dtype's next value above or below one of its own, or NaN if there is none. Floats of one sign are
 * ordered as their bits are. */
static double next_value(osm_dtype dtype, double value, bool is_above) {
    if (isnan(value) || value == (is_above ? INFINITY : -INFINITY))
        return NAN;
    const size_t width = (size_t)osm_width(dtype);
    char element[OSM_MAX_WIDTH];
    osm_cast_any((const char *)&value, OSM_FP64, element, dtype);
    const uint64_t bits = osm_load_bits(element, width), sign = (uint64_t)!is_above << (8 * width - 1);
    osm_store_bits(element, value == 0 ? sign | 1 : (value > 0) == is_above ? bits + 1 : bits - 1, width);
    return osm_load_as_fp64(element, dtype);
}

/* -1, 0 or 1, as a float that was rounded from the number is below, at or above it. */
static int side_of(double nearest, osm_quantity number) {
    if (number.is_real || isinf(nearest))
        return (nearest > number.real) - (nearest < number.real);
    return ((osm_int128)nearest > number.integer) - ((osm_int128)nearest < number.integer);
}

osm_range osm_values_equal_to(osm_dtype dtype, osm_quantity number, osm_rounding rounding) {
    if (!osm_dtype_in(dtype, OSM_SET_FLOAT)) {
        if (!number.is_real || isnan(number.real))
            return (osm_range){number.integer, number.integer, number.real};
        const double bounded = fmax(-0x1p65, fmin(number.real, 0x1p65)); /* beyond every integer dtype */
        return (osm_range){(osm_int128)ceil(bounded), (osm_int128)floor(bounded)};
    }
    if (rounding == OSM_ROUND_TO_FP32 && dtype != OSM_FP64) /* by way of a double it could round twice */
        number = (osm_quantity){true, number.is_real ? (float)number.real : (float)number.integer};
    const double nearest = rounded_to(dtype, number.is_real ? number.real : (double)number.integer);
    const int side = rounding == OSM_ROUND_REALS && number.is_real ? 0 : side_of(nearest, number);
    return (osm_range){.real_low = side < 0 ? next_value(dtype, nearest, true) : nearest,
                       .real_high = side > 0 ? next_value(dtype, nearest, false) : nearest};
}

osm_range osm_values_related_to(osm_dtype dtype, unsigned relations, osm_range equal) {
    osm_range range = equal;
    if (isnan(equal.real_low))
        return range;
    const bool is_float = osm_dtype_in(dtype, OSM_SET_FLOAT);
    if (relations & OSM_LESS)
        range.low = -OSM_HUGE, range.real_low = -INFINITY;
    if (relations & OSM_GREATER)
        range.high = OSM_HUGE, range.real_high = INFINITY;
    if (relations == OSM_LESS)
        range.high = equal.low - 1, range.real_high = is_float ? next_value(dtype, equal.real_low, false) : 0;
    if (relations == OSM_GREATER)
        range.low = equal.high + 1, range.real_low = is_float ? next_value(dtype, equal.real_high, true) : 0;
    return range;
}

bool osm_limit_to_dtype(osm_dtype dtype, osm_range *range) {
    if (osm_dtype_in(dtype, OSM_SET_FLOAT))
        return range->real_low <= range->real_high;
    if (dtype != OSM_NO_DTYPE) {
        const osm_int128 values = dtype == OSM_BOOL ? 2 : (osm_int128)1 << 8 * osm_width(dtype),
                         least = osm_dtype_in(dtype, OSM_SET_SIGNED) ? -values / 2 : 0;
        range->low = range->low < least ? least : range->low;
        range->high = range->high >= least + values ? least + values - 1 : range->high;
    }
    return range->low <= range->high && !isnan(range->real_low);
}

bool osm_values_where(osm_dtype dtype, unsigned relations, osm_quantity number, osm_rounding rounding,
                      osm_range *range) {
    *range = osm_values_related_to(dtype, relations, osm_values_equal_to(dtype, number, rounding));
    return osm_limit_to_dtype(dtype, range);
}

osm_predicate osm_range_test(osm_dtype dtype, const osm_range *range) {
    if (!range) /* every integer is inside this, and no float */
        return (osm_predicate){!osm_dtype_in(dtype, OSM_SET_FLOAT),
                               {0, UINT64_MAX >> (64 - 8 * osm_width(dtype))},
                               {0, NAN, NAN}};
    const osm_int128 high =
        dtype == OSM_BOOL && range->high == 1 ? UINT8_MAX : range->high; /* any byte but 0 */
    return (osm_predicate){false,
                           {(uint64_t)range->low, (uint64_t)high - (uint64_t)range->low},
                           {0, range->real_low, range->real_high}};
}
