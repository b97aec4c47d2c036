/* Turning a comparison with a number into the compact engine's range test. */
#ifndef OSM_OPS_PREDICATE_H
#define OSM_OPS_PREDICATE_H

#include "kernels/kernels.h"

typedef enum osm_comparison {
    OSM_EQ,
    OSM_NEQ,
    OSM_LT,
    OSM_LEQ,
    OSM_GT,
    OSM_GEQ
} osm_comparison;

/* Tests `m <comparison> val` for m of a real or bool dtype, and an integer or real val. Floating m equals val
 * if |m - val| < eps. Below fp64, val and eps are first rounded to fp32; otherwise val is exact. */
osm_predicate osm_predicate_for(osm_dtype dtype, osm_comparison comparison, osm_value val, double eps);

#endif
