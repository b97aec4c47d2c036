/* What an operator's `backward` is given, and the gradients that several operators share. */
#ifndef OSM_OPS_GRADIENT_H
#define OSM_OPS_GRADIENT_H

#include "ops/call/operands.h"

/* All of these are valid. The call's differentiable inputs have no data unless they are saved. */
struct osm_gradient {
    osm_call *call;
    size_t input;
    const osm_tensor *result; /* the saved output, if there is one */
    const osm_tensor *grad;   /* of output 0 */
    const osm_tensor *out;    /* receives that of the input */
};

osm_status osm_zero_gradient(const osm_gradient *gradient);

/* Zeros, with grad in the part that the operator views. */
osm_status osm_view_gradient(const osm_gradient *gradient);

/* grad summed to the input's shape; with a mask, only where that equals `wanted`. */
osm_status osm_broadcast_gradient(const osm_gradient *gradient, const osm_tensor *mask, bool wanted);

/* Begins a formula of grad's shape, whose first operand is grad. */
void osm_begin_gradient(osm_operands *operands, const osm_gradient *gradient, osm_function function,
                        osm_dtype dtype);

/* Whether the input was broadcast, so that its gradient is a sum. */
bool osm_gradient_is_sum(const osm_gradient *gradient);

/* Stores the formula's values, summed over the axes along which the input was broadcast. */
osm_status osm_finish_gradient(const osm_gradient *gradient, const osm_operands *operands);

/* Sums the terms to the input's shape. */
osm_status osm_sum_to_input(const osm_gradient *gradient, osm_reduction *sum);

#endif
