#include "predicate/literal.h"

#include <math.h>
#include <string.h>

#include "core/error.h"

enum {
    MOST_DIGITS = 38
};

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
            quantity->integer = 10 * quantity->integer + (is_negative ? '0' - text[i] : text[i] - '0');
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
    if (value->kind == OSM_VALUE_INT || value->kind == OSM_VALUE_UINT ||
        (value->kind == OSM_VALUE_REAL && (!osm_is_time(measure->meaning) || isnan(value->as.real))))
        *quantity = osm_quantity_of(*value);
    else if (value->kind == OSM_VALUE_STRING && value->as.string && measure->meaning == OSM_EXACT)
        return read_digits(value->as.string, literal->length > 0 ? literal->length : strlen(value->as.string),
                           quantity, measure);
    else
        return OSM_FAIL(OSM_ERR_DTYPE, "a literal is of kind %d; expected an integer, a real or a string",
                        (int)value->kind);
    return OSM_OK;
}

/* The greatest decimal that rounds to `real` or less. */
static osm_int128 decimal_below(double real, const osm_measure *measure) {
    osm_int128 low = -OSM_HUGE, high = OSM_HUGE;
    while (low + 1 < high) {
        const osm_int128 middle = (low >> 1) + (high >> 1) + (low & high & 1);
        *(osm_nearest_real(middle, measure) <= real ? &low : &high) = middle;
    }
    return low;
}

osm_range osm_stored_equal_to(const osm_type *type, osm_quantity quantity, const osm_measure *from,
                              osm_ratio ratio) {
    const osm_measure *to = &type->measure;
    if (osm_dtype_in(type->dtype, OSM_SET_FLOAT) && from->step.under > 1)
        return osm_values_equal_to(
            type->dtype, (osm_quantity){true, osm_nearest_real(quantity.integer, from)}, OSM_ROUND_REALS);
    if (quantity.is_real && to->meaning == OSM_EXACT && !isnan(quantity.real))
        return (osm_range){-decimal_below(-quantity.real, to), decimal_below(quantity.real, to)};
    if (quantity.is_real || osm_dtype_in(type->dtype, OSM_SET_FLOAT))
        return osm_values_equal_to(type->dtype, quantity,
                                   from->meaning == OSM_PLAIN ? OSM_ROUND_REALS : OSM_ROUND_NOTHING);
    const osm_int128 product = osm_saturating_product(quantity.integer, ratio.over);
    if (ratio.under == 1)
        return (osm_range){product, product};
    const osm_int128 quotient = product / ratio.under, rest = product % ratio.under;
    return (osm_range){quotient + (rest > 0), quotient - (rest < 0)};
}
