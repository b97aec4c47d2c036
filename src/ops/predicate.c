#include "ops/predicate.h"

#include <math.h>

/* Holds every value of every integer dtype, and a step beyond. */
__extension__ typedef __int128 whole;

static double rounded(double value, bool narrow) {
    return narrow ? (double)(float)value : value;
}

/* The inclusive form of the bound `m < value`. NaN, which nothing passes, if there is none. */
static double just_below(double value, bool narrow) {
    if (value == -INFINITY)
        return NAN;
    return narrow ? (double)nextafterf((float)value, -INFINITY) : nextafter(value, -INFINITY);
}

static osm_predicate floating_predicate(bool narrow, osm_comparison comparison, double val, double eps) {
    osm_predicate test = {.negate = comparison == OSM_NEQ, .floating = {.low = -INFINITY, .high = INFINITY}};
    val = rounded(val, narrow);
    switch (comparison) {
    case OSM_EQ:
    case OSM_NEQ:
        test.floating.centre = val;
        test.floating.high = just_below(eps, narrow);
        test.floating.low = -test.floating.high;
        break;
    case OSM_LT: test.floating.high = just_below(val, narrow); break;
    case OSM_LEQ: test.floating.high = val; break;
    case OSM_GT: test.floating.low = -just_below(-val, narrow); break;
    case OSM_GEQ: test.floating.low = val; break;
    }
    return test;
}

static osm_predicate integer_predicate(osm_dtype dtype, osm_comparison comparison, double val) {
    const whole values = (whole)1 << 8 * osm_width(dtype);
    const whole least = osm_dtype_in(dtype, OSM_SET_SIGNED) ? -values / 2 : 0;
    const whole greatest = dtype == OSM_BOOL ? 1 : least + values - 1;
    const double bounded = fmax(-0x1p65, fmin(val, 0x1p65));
    const whole below = (whole)floor(bounded), above = (whole)ceil(bounded);

    whole low = comparison == OSM_LT || comparison == OSM_LEQ ? least
                : comparison == OSM_GT                        ? below + 1
                                                              : above;
    whole high = comparison == OSM_GT || comparison == OSM_GEQ ? greatest
                 : comparison == OSM_LT                        ? above - 1
                                                               : below;
    low = low < least ? least : low;
    high = high > greatest ? greatest : high;

    const bool negate = comparison == OSM_NEQ;
    if (low > high || isnan(val)) /* no value is in range: that is, every value is outside it */
        return (osm_predicate){.negate = !negate, .integer.span = (uint64_t)(values - 1)};
    if (dtype == OSM_BOOL && high == 1) /* every non-zero byte counts as 1 */
        high = UINT8_MAX;
    return (osm_predicate){.negate = negate, .integer = {(uint64_t)low, (uint64_t)(high - low)}};
}

osm_predicate osm_predicate_for(osm_dtype dtype, osm_comparison comparison, double val, double eps) {
    return osm_dtype_in(dtype, OSM_SET_FLOAT) ? floating_predicate(dtype != OSM_FP64, comparison, val, eps)
                                              : integer_predicate(dtype, comparison, val);
}
