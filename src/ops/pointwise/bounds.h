/* What minimum, maximum and clamp share. */
#ifndef OSM_OPS_POINTWISE_BOUNDS_H
#define OSM_OPS_POINTWISE_BOUNDS_H

#include "ops/pointwise/pointwise.h"

/* Refuses an input, which may be absent, that is a number and would force results outside an integer
 * dtype. */
osm_status osm_check_bound(const osm_call *call, int input, bool is_upper);

/* The whole `infer` of minimum, whose inputs are upper bounds, or of maximum. */
osm_status osm_infer_bounded(osm_call *call, bool are_upper);

/* Applies a function to the inputs that are present. A number beyond an integer dtype binds nothing. */
osm_status osm_run_bounded(const osm_call *call, osm_function function);

/* The gradient of a function of grad and these inputs, which are compared as in the forward call. */
osm_status osm_bounded_gradient(const osm_gradient *gradient, osm_function function, int count,
                                const int *inputs);

/* The gradient of the lesser or the greater of two inputs, for either of them. */
osm_status osm_extreme_gradient(const osm_gradient *gradient, bool is_minimum, int a, int b);

#endif
