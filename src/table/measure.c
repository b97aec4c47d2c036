#include "table/measure.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/error.h"

osm_status osm_measure_of(osm_unit unit, osm_measure *measure) {
    if ((unsigned)unit.meaning > OSM_TIME_OF_DAY || unit.seconds < 0 || unit.parts < 0)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "a unit is invalid; expected a meaning, and no negative step");
    const bool is_time = osm_is_time(unit.meaning);
    *measure = (osm_measure){unit.meaning,
                             {is_time ? osm_max(unit.seconds, 1) : 1, is_time ? osm_max(unit.parts, 1) : 1}};
    return OSM_OK;
}

osm_measure osm_decimal_measure(int places) {
    osm_int128 power = 1;
    for (int64_t i = 0; i < osm_magnitude(places); i++)
        power *= 10;
    return (osm_measure){OSM_EXACT, {places < 0 ? power : 1, places < 0 ? 1 : power}};
}

osm_int128 osm_saturating_product(osm_int128 a, osm_int128 b) {
    /* Not __builtin_mul_overflow, for which clang needs a run-time library of its own. */
    const bool is_small = a == (int64_t)a && b == (int64_t)b;
    if (is_small || (a < 0 ? -a : a) <= OSM_HUGE / b)
        return a * b;
    return a < 0 ? -OSM_HUGE : OSM_HUGE;
}

static osm_int128 common_factor(osm_int128 a, osm_int128 b) {
    while (b > 1) {
        const osm_int128 rest = a % b;
        a = b;
        b = rest;
    }
    return b == 1 ? 1 : a;
}

osm_ratio osm_steps_in(const osm_measure *from, const osm_measure *to) {
    const osm_int128 over = osm_saturating_product(from->step.over, to->step.under),
                     under = osm_saturating_product(from->step.under, to->step.over),
                     common = common_factor(over, under);
    return common == 1 ? (osm_ratio){over, under} : (osm_ratio){over / common, under / common};
}

/* Slow, but the C library rounds a decimal only once. */
static double nearest_by_digits(osm_int128 steps, osm_ratio step) {
    int exponent = 0;
    for (; step.over > 1; step.over /= 10)
        exponent++;
    for (; step.under > 1; step.under /= 10)
        exponent--;
    char text[64], *first = text + 48;
    snprintf(first, 16, "e%d", exponent);
    for (osm_int128 rest = steps; rest != 0; rest /= 10)
        *--first = (char)('0' + abs((int)(rest % 10)));
    return (steps < 0 ? -1 : 1) * strtod(first, NULL);
}

double osm_nearest_real(osm_int128 steps, const osm_measure *measure) {
    const osm_int128 over = osm_saturating_product(steps, measure->step.over), under = measure->step.under;
    if ((osm_int128)(double)over == over && (osm_int128)(double)under == under)
        return (double)over / (double)under; /* which rounds only once */
    const long double near = (long double)steps * (long double)measure->step.over / (long double)under,
                      error = 4 * LDBL_EPSILON * near;
    return (double)(near - error) == (double)(near + error) ? (double)near
                                                            : nearest_by_digits(steps, measure->step);
}
