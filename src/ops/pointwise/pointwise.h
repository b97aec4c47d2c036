/* What the pointwise operators share. Their inputs broadcast, and any that is declared so may be a number. */
#ifndef OSM_OPS_POINTWISE_POINTWISE_H
#define OSM_OPS_POINTWISE_POINTWISE_H

#include "ops/call/gradient.h"

enum {
    OSM_OPERAND = OSM_PARAM_NUMBER | OSM_PARAM_DIFFERENTIABLE,
    OSM_POINTWISE_OUT = OSM_PARAM_IN_PLACE | OSM_PARAM_CONVERTS
};

/* Describes the result as `dtype`, laid out like the first of the largest inputs. Refuses an out of a lower
 * kind. */
osm_status osm_infer_pointwise(osm_call *call, osm_dtype dtype);

/* These are whole `infer` functions, for a result that is bool, or has the inputs' promoted dtype. */
osm_status osm_infer_truth(osm_call *call);
osm_status osm_infer_promoted(osm_call *call);

/* By NumPy's rules, refuses a number that an integer result cannot hold. No input may be absent. */
osm_status osm_check_integers(const osm_call *call);

/* Begins a formula of the result's shape, whose values are rounded to the result's dtype. */
void osm_begin_result(osm_operands *operands, const osm_call *call, osm_function function, osm_dtype dtype);

/* Applies a function to all the inputs, as `dtype`. */
osm_status osm_run_function(const osm_call *call, osm_function function, osm_dtype dtype);

#endif
