#include "ops/call/predicate.h"

#include <math.h>

#include "ops/call/number.h"

/* Holds every value of every integer dtype, and a step beyond. */
__extension__ typedef __int128 whole;

static whole integer_from(osm_value value) {
    return value.kind == OSM_VALUE_INT ? (whole)value.as.i : (whole)value.as.u;
}

/* In one step: an integer that went through a double could round twice. */
static float fp32_from(osm_value value) {
    return value.kind == OSM_VALUE_INT    ? (float)value.as.i
           : value.kind == OSM_VALUE_UINT ? (float)value.as.u
                                          : (float)value.as.real;
}

/* The inclusive form of the bound `m < value`. NaN, which nothing passes, if there is none. */
static double just_below(double value, bool narrow) {
    if (value == -INFINITY)
        return NAN;
    return narrow ? (double)nextafterf((float)value, -INFINITY) : nextafter(value, -INFINITY);
}

static osm_predicate floating_predicate(bool narrow, osm_comparison comparison, double val, double eps) {
    osm_predicate test = {.negate = comparison == OSM_NEQ, .floating = {.low = -INFINITY, .high = INFINITY}};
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

/* For fp64 and the integer `nearest + rest`, which no double holds. The doubles around it are integers. */
static osm_predicate between_doubles(osm_comparison comparison, double nearest, double rest, double eps) {
    if (comparison == OSM_LT || comparison == OSM_LEQ)
        return floating_predicate(false, rest > 0 ? OSM_LEQ : OSM_LT, nearest, eps);
    if (comparison == OSM_GT || comparison == OSM_GEQ)
        return floating_predicate(false, rest > 0 ? OSM_GT : OSM_GEQ, nearest, eps);
    osm_predicate test = floating_predicate(false, comparison, nearest, eps);
    const double reach = floor(test.floating.high);
    test.floating.low = rest - reach;
    test.floating.high = rest + reach;
    return test;
}

static osm_predicate integer_predicate(osm_dtype dtype, osm_comparison comparison, osm_value val) {
    const whole values = (whole)1 << 8 * osm_width(dtype);
    const whole least = osm_dtype_in(dtype, OSM_SET_SIGNED) ? -values / 2 : 0;
    const whole greatest = dtype == OSM_BOOL ? 1 : least + values - 1;
    const bool is_real = val.kind == OSM_VALUE_REAL;
    const double bounded = is_real ? fmax(-0x1p65, fmin(val.as.real, 0x1p65)) : 0;
    const whole below = is_real ? (whole)floor(bounded) : integer_from(val),
                above = is_real ? (whole)ceil(bounded) : below;

    whole low = comparison == OSM_LT || comparison == OSM_LEQ ? least
                : comparison == OSM_GT                        ? below + 1
                                                              : above;
    whole high = comparison == OSM_GT || comparison == OSM_GEQ ? greatest
                 : comparison == OSM_LT                        ? above - 1
                                                               : below;
    low = low < least ? least : low;
    high = high > greatest ? greatest : high;

    const bool negate = comparison == OSM_NEQ;
    if (low > high || (is_real && isnan(val.as.real))) /* none is in range, so all are outside it */
        return (osm_predicate){.negate = !negate, .integer.span = (uint64_t)(values - 1)};
    if (dtype == OSM_BOOL && high == 1) /* every non-zero byte counts as 1 */
        high = UINT8_MAX;
    return (osm_predicate){.negate = negate, .integer = {(uint64_t)low, (uint64_t)(high - low)}};
}

osm_predicate osm_predicate_for(osm_dtype dtype, osm_comparison comparison, osm_value val, double eps) {
    if (!osm_dtype_in(dtype, OSM_SET_FLOAT))
        return integer_predicate(dtype, comparison, val);
    if (dtype != OSM_FP64)
        return floating_predicate(true, comparison, fp32_from(val), eps);
    const double nearest = osm_real_from(val);
    const whole rest = val.kind == OSM_VALUE_REAL ? 0 : integer_from(val) - (whole)nearest;
    return rest == 0 ? floating_predicate(false, comparison, nearest, eps)
                     : between_doubles(comparison, nearest, (double)rest, eps);
}
