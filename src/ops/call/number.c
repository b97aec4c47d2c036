#include "ops/call/number.h"

#include <stdio.h>

#include "kernels/bodies/casts.h"

const osm_element osm_zero;

__attribute__((cold)) static osm_status refuse(const char *name, osm_value value, osm_dtype dtype) {
    char text[64];
    if (value.kind == OSM_VALUE_INT)
        snprintf(text, sizeof text, "%" PRId64, value.as.i);
    else if (value.kind == OSM_VALUE_UINT)
        snprintf(text, sizeof text, "%" PRIu64, value.as.u);
    else if (value.kind == OSM_VALUE_REAL)
        snprintf(text, sizeof text, "%.17g", value.as.real);
    else
        snprintf(text, sizeof text, "%g%+gi", value.as.parts[0], value.as.parts[1]);
    return OSM_FAIL(OSM_ERR_ARGUMENT, "%s is %s; expected a value that %s can hold", name, text,
                    osm_dtype_name(dtype));
}

long double osm_exactly(const void *element, osm_dtype dtype) {
    if (osm_dtype_in(dtype, OSM_SET_FLOAT))
        return osm_load_as_fp64(element, dtype);
    const uint64_t integer = osm_load_integer(element, dtype);
    return dtype == OSM_UINT64 ? (long double)integer : (long double)(int64_t)integer;
}

osm_element osm_saturated(long double value, osm_dtype dtype) {
    const bool is_signed = osm_dtype_in(dtype, OSM_SET_SIGNED);
    const uint64_t greatest = dtype == OSM_BOOL ? 1 : UINT64_MAX >> (64 - 8 * osm_width(dtype) + is_signed);
    const long double least = is_signed ? -(long double)greatest - 1 : 0,
                      raised = value < least ? least : value;
    const uint64_t whole = value >= (long double)greatest ? greatest
                           : raised < 0                   ? (uint64_t)(int64_t)raised
                                                          : (uint64_t)raised;
    return osm_element_cast(&whole, OSM_UINT64, dtype);
}

osm_element osm_element_cast(const void *value, osm_dtype from, osm_dtype to) {
    osm_element element = {0};
    if (from == to)
        memcpy(element.bytes, value, (size_t)osm_width(to));
    else
        osm_cast_any(value, from, element.bytes, to);
    return element;
}

osm_value osm_value_of(const osm_tensor *number) {
    const osm_kind kind = osm_kind_of(number->dtype);
    osm_value value = {kind == OSM_KIND_COMPLEX      ? OSM_VALUE_COMPLEX
                       : kind == OSM_KIND_FLOAT      ? OSM_VALUE_REAL
                       : number->dtype == OSM_UINT64 ? OSM_VALUE_UINT
                                                     : OSM_VALUE_INT};
    const osm_element held =
        number->data ? osm_element_cast(number->data, number->dtype, osm_dtype_of_value(value)) : osm_zero;
    memcpy(value.as.parts, held.bytes, sizeof value.as.parts);
    return value;
}

static bool store(const void *number, osm_dtype from, char *element, osm_dtype to) {
    osm_cast_element(number, from, element, to);
    const long double given = osm_exactly(number, from), held = osm_exactly(element, to);
    return to == OSM_BOOL || (osm_dtype_in(to, OSM_SET_FLOAT) ? !isinf(held) || isinf(given) : held == given);
}

osm_status osm_element_from(const char *name, osm_value value, osm_dtype dtype, osm_element *element) {
    const osm_dtype from = osm_part_dtype(osm_dtype_of_value(value)), part = osm_part_dtype(dtype);
    *element = osm_zero;
    bool fits = store(&value.as, from, element->bytes, part);
    if (value.kind == OSM_VALUE_COMPLEX && dtype == OSM_BOOL)
        element->bytes[0] = (char)(value.as.parts[0] != 0 || value.as.parts[1] != 0);
    else if (value.kind == OSM_VALUE_COMPLEX)
        fits &= part == dtype ? value.as.parts[1] == 0
                              : store(&value.as.parts[1], from, element->bytes + osm_width(part), part);
    return fits ? OSM_OK : refuse(name, value, dtype);
}
