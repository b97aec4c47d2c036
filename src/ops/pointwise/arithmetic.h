/* What add, sub, mul and div share. */
#ifndef OSM_OPS_POINTWISE_ARITHMETIC_H
#define OSM_OPS_POINTWISE_ARITHMETIC_H

#include "ops/pointwise/pointwise.h"

/* For add and sub, whose attribute is alpha. */
osm_status osm_infer_sum(osm_call *call, bool subtracts);
osm_status osm_run_sum(const osm_call *call, bool subtracts);
osm_status osm_sum_gradient(const osm_gradient *gradient, bool subtracts);

/* For OSM_FUNCTION_MUL or OSM_FUNCTION_DIV. */
osm_status osm_run_scaling(const osm_call *call, osm_function function);

/* grad times or over the conjugate of input number `factor`. */
osm_status osm_scaling_gradient(const osm_gradient *gradient, osm_function function, int factor);

/* Adds an input of mul or div as an operand: if it is a number, rounded as the forward call rounds it. */
void osm_add_factor(osm_operands *operands, const osm_call *call, int input);

#endif
