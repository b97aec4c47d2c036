/* A number from an attribute, as a double or as one element. */
#ifndef OSM_OPS_NUMBER_H
#define OSM_OPS_NUMBER_H

#include "ops/call/op.h"

typedef struct osm_element {
    _Alignas(16) char bytes[OSM_MAX_WIDTH];
} osm_element;

/* Zero in every dtype. */
extern const osm_element osm_zero;

/* A real attribute, which may have been given as an integer, rounded to a double. */
OSM_INLINE double osm_real_from(osm_value value) {
    return value.kind == OSM_VALUE_INT    ? (double)value.as.i
           : value.kind == OSM_VALUE_UINT ? (double)value.as.u
                                          : value.as.real;
}

/* Refuses a value that the dtype cannot hold: out of range, with a fraction for an integer, or with an
 * imaginary part for a real. Floats round, and anything but zero is true. */
osm_status osm_element_from(const char *name, osm_value value, osm_dtype dtype, osm_element *element);

#endif
