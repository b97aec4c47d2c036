#include "ops/call/number.h"

#include <stdio.h>

#include "kernels/casts.h"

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

static long double exactly(const void *number, osm_dtype dtype) {
    if (osm_dtype_in(dtype, OSM_SET_FLOAT))
        return osm_load_as_fp64(number, dtype);
    const uint64_t integer = osm_load_integer(number, dtype);
    return dtype == OSM_UINT64 ? (long double)integer : (long double)(int64_t)integer;
}

static bool store(const void *number, osm_dtype from, char *element, osm_dtype to) {
    osm_cast_element(number, from, element, to);
    const long double given = exactly(number, from), held = exactly(element, to);
    return to == OSM_BOOL || (osm_dtype_in(to, OSM_SET_FLOAT) ? !isinf(held) || isinf(given) : held == given);
}

osm_status osm_element_from(const char *name, osm_value value, osm_dtype dtype, osm_element *element) {
    const osm_dtype from = value.kind == OSM_VALUE_INT    ? OSM_INT64
                           : value.kind == OSM_VALUE_UINT ? OSM_UINT64
                                                          : OSM_FP64,
                    part = osm_part_dtype(dtype);
    *element = osm_zero;
    bool fits = store(&value.as, from, element->bytes, part);
    if (value.kind == OSM_VALUE_COMPLEX && dtype == OSM_BOOL)
        element->bytes[0] = (char)(value.as.parts[0] != 0 || value.as.parts[1] != 0);
    else if (value.kind == OSM_VALUE_COMPLEX)
        fits &= part == dtype ? value.as.parts[1] == 0
                              : store(&value.as.parts[1], from, element->bytes + osm_width(part), part);
    return fits ? OSM_OK : refuse(name, value, dtype);
}
