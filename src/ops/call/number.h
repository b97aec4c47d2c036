/* A number, from an attribute or an input, as a double or as one element. */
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

/* By the rules of cast. */
osm_element osm_element_cast(const void *value, osm_dtype from, osm_dtype to);

/* The dtype of a numeric value's `as`. */
OSM_INLINE osm_dtype osm_dtype_of_value(osm_value value) {
    return value.kind == OSM_VALUE_INT    ? OSM_INT64
           : value.kind == OSM_VALUE_UINT ? OSM_UINT64
           : value.kind == OSM_VALUE_REAL ? OSM_FP64
                                          : OSM_COMPLEX128;
}

/* An input that is a number, exactly. One with no data, as in a plan, is 0. */
osm_value osm_value_of(const osm_tensor *number);

/* A real element, in a type that holds every one. */
long double osm_exactly(const void *element, osm_dtype dtype);

/* The nearest to a value that is no NaN, towards zero, among those of an integer dtype or bool. */
osm_element osm_saturated(long double value, osm_dtype dtype);

/* Refuses a value that the dtype cannot hold: out of range, with a fraction for an integer, or with an
 * imaginary part for a real. Floats round, and anything but zero is true. */
osm_status osm_element_from(const char *name, osm_value value, osm_dtype dtype, osm_element *element);

#endif
