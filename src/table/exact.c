#include "table/exact.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "ops/call/number.h"

enum {
    MOST_DIGITS = 38
};

osm_status osm_measure_of(osm_unit unit, osm_measure *measure) {
    if ((unsigned)unit.meaning > OSM_TIME_OF_DAY || unit.seconds < 0 || unit.parts < 0)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "a unit is invalid; expected a meaning, and no negative step");
    const bool is_time = osm_is_time(unit.meaning);
    *measure = (osm_measure){unit.meaning,
                             {is_time ? osm_max(unit.seconds, 1) : 1, is_time ? osm_max(unit.parts, 1) : 1}};
    return OSM_OK;
}

osm_measure osm_decimal_measure(int places) {
    osm_whole power = 1;
    for (int64_t i = 0; i < osm_magnitude(places); i++)
        power *= 10;
    return (osm_measure){OSM_EXACT, {places < 0 ? power : 1, places < 0 ? 1 : power}};
}

static osm_status read_digits(const char *text, size_t length, osm_quantity *quantity, osm_measure *measure) {
    const bool is_negative = length > 0 && text[0] == '-';
    int digits = 0, places = -1;
    bool is_valid = length > is_negative;
    for (size_t i = is_negative; i < length && is_valid; i++) {
        if (text[i] == '.' && places < 0) {
            places = 0;
            continue;
        }
        digits += digits > 0 || text[i] != '0';
        places += places >= 0;
        is_valid = text[i] >= '0' && text[i] <= '9' && digits <= MOST_DIGITS && places <= MOST_DIGITS;
        if (is_valid)
            quantity->steps = 10 * quantity->steps + (is_negative ? '0' - text[i] : text[i] - '0');
    }
    if (!is_valid)
        return OSM_FAIL(OSM_ERR_ARGUMENT,
                        "a literal is %.*s; expected a decimal of up to %d digits and places",
                        (int)osm_min((int64_t)length, 60), text, MOST_DIGITS);
    *measure = osm_decimal_measure(places < 0 ? 0 : places);
    return OSM_OK;
}

osm_status osm_read_literal(const osm_literal *literal, osm_quantity *quantity, osm_measure *measure) {
    const osm_value *value = &literal->value;
    *quantity = (osm_quantity){0};
    OSM_TRY(osm_measure_of(literal->unit, measure));
    if (value->kind == OSM_VALUE_INT || value->kind == OSM_VALUE_UINT)
        quantity->steps = value->kind == OSM_VALUE_INT ? (osm_whole)value->as.i : (osm_whole)value->as.u;
    else if (value->kind == OSM_VALUE_REAL && (!osm_is_time(measure->meaning) || isnan(value->as.real)))
        *quantity = (osm_quantity){true, value->as.real};
    else if (value->kind == OSM_VALUE_STRING && value->as.string && measure->meaning == OSM_EXACT)
        return read_digits(value->as.string, literal->length > 0 ? literal->length : strlen(value->as.string),
                           quantity, measure);
    else
        return OSM_FAIL(OSM_ERR_DTYPE, "a literal is of kind %d; expected an integer, a real or a string",
                        (int)value->kind);
    return OSM_OK;
}

static osm_whole times(osm_whole a, osm_whole b) {
    /* Not __builtin_mul_overflow, for which clang needs a run-time library of its own. */
    const bool is_small = a == (int64_t)a && b == (int64_t)b;
    if (is_small || (a < 0 ? -a : a) <= OSM_HUGE / b)
        return a * b;
    return a < 0 ? -OSM_HUGE : OSM_HUGE;
}

static osm_whole common_factor(osm_whole a, osm_whole b) {
    while (b > 1) {
        const osm_whole rest = a % b;
        a = b;
        b = rest;
    }
    return b == 1 ? 1 : a;
}

osm_ratio osm_steps_in(const osm_measure *from, const osm_measure *to) {
    const osm_whole over = times(from->step.over, to->step.under),
                    under = times(from->step.under, to->step.over), common = common_factor(over, under);
    return common == 1 ? (osm_ratio){over, under} : (osm_ratio){over / common, under / common};
}

/* Slow, but the C library rounds a decimal only once. */
static double nearest_by_digits(osm_whole steps, osm_ratio step) {
    int exponent = 0;
    for (; step.over > 1; step.over /= 10)
        exponent++;
    for (; step.under > 1; step.under /= 10)
        exponent--;
    char text[64], *first = text + 48;
    snprintf(first, 16, "e%d", exponent);
    for (osm_whole rest = steps; rest != 0; rest /= 10)
        *--first = (char)('0' + abs((int)(rest % 10)));
    return (steps < 0 ? -1 : 1) * strtod(first, NULL);
}

double osm_nearest_real(osm_whole steps, const osm_measure *measure) {
    const osm_whole over = times(steps, measure->step.over), under = measure->step.under;
    if ((osm_whole)(double)over == over && (osm_whole)(double)under == under)
        return (double)over / (double)under; /* which rounds only once */
    const long double near = (long double)steps * (long double)measure->step.over / (long double)under,
                      error = 4 * LDBL_EPSILON * near;
    return (double)(near - error) == (double)(near + error) ? (double)near
                                                            : nearest_by_digits(steps, measure->step);
}

/* The greatest decimal that rounds to `real` or less. */
static osm_whole decimal_below(double real, const osm_measure *measure) {
    osm_whole low = -OSM_HUGE, high = OSM_HUGE;
    while (low + 1 < high) {
        const osm_whole middle = (low >> 1) + (high >> 1) + (low & high & 1);
        *(osm_nearest_real(middle, measure) <= real ? &low : &high) = middle;
    }
    return low;
}

osm_whole_bounds osm_bounds_in_steps(osm_quantity quantity, osm_ratio ratio, const osm_measure *to) {
    if (quantity.is_real && to->meaning == OSM_EXACT)
        return (osm_whole_bounds){decimal_below(quantity.real, to), -decimal_below(-quantity.real, to)};
    if (quantity.is_real) {
        const double bounded = fmax(-0x1p65, fmin(quantity.real, 0x1p65));
        return (osm_whole_bounds){(osm_whole)floor(bounded), (osm_whole)ceil(bounded)};
    }
    const osm_whole product = times(quantity.steps, ratio.over);
    if (ratio.under == 1)
        return (osm_whole_bounds){product, product};
    const osm_whole quotient = product / ratio.under, rest = product % ratio.under;
    return (osm_whole_bounds){quotient - (rest < 0), quotient + (rest > 0)};
}

static double rounded_to(double real, osm_dtype dtype) {
    if (dtype == OSM_FP64 || dtype == OSM_FP32)
        return dtype == OSM_FP64 ? real : (double)(float)real;
    const osm_element element = osm_element_cast(&real, OSM_FP64, dtype);
    return (double)osm_exactly(&element, dtype);
}

osm_real_bounds osm_bounds_in_reals(osm_quantity quantity, const osm_measure *from, osm_dtype dtype) {
    const double real = quantity.is_real ? quantity.real : osm_nearest_real(quantity.steps, from);
    if (quantity.is_real ? from->meaning == OSM_PLAIN : from->step.under > 1) {
        const double rounded = rounded_to(real, dtype);
        return (osm_real_bounds){rounded, rounded};
    }
    osm_real_bounds bounds = {real, real};
    if (!quantity.is_real && from->step.over == 1 && (osm_whole)real > quantity.steps)
        bounds.below = nextafter(real, -INFINITY);
    if (!quantity.is_real && from->step.over == 1 && (osm_whole)real < quantity.steps)
        bounds.above = nextafter(real, INFINITY);
    if (dtype == OSM_FP64)
        return bounds;
    const float below = (float)bounds.below, above = (float)bounds.above;
    return (osm_real_bounds){(double)((double)below > bounds.below ? nextafterf(below, -INFINITY) : below),
                             (double)((double)above < bounds.above ? nextafterf(above, INFINITY) : above)};
}
