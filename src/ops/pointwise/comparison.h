/* What the six comparisons share. */
#ifndef OSM_OPS_POINTWISE_COMPARISON_H
#define OSM_OPS_POINTWISE_COMPARISON_H

#include "ops/pointwise/pointwise.h"

#define OSM_COMPARISON_DETAILS                                                                               \
    "The true values are compared, whatever the two dtypes: an int64 2^53 + 1 is above the real 2^53, and "  \
    "a uint8 is "                                                                                            \
    "below 300. Only a real or complex number beside a floating or complex tensor is first rounded to its "  \
    "dtype, so an "                                                                                          \
    "fp32 0.1 equals 0.1. NaN is unequal to everything, and -0 equals 0."

/* Whether self has one of a set of osm_relation to other. */
osm_status osm_run_comparison(const osm_call *call, unsigned relations);

#endif
