/* What an operator's `backward` is given, and the gradients that several operators share. */
#ifndef OSM_OPS_GRADIENT_H
#define OSM_OPS_GRADIENT_H

#include "ops/call/op.h"

/* All of these are valid. The call's differentiable inputs have no data. */
struct osm_gradient {
    osm_call *call;
    int input;
    const osm_tensor *result; /* NULL unless the operator needs it */
    const osm_tensor *grad;   /* of output 0 */
    const osm_tensor *out;    /* receives that of the input */
};

osm_status osm_zero_gradient(const osm_gradient *gradient);

/* Zeros, with grad in the part that the operator views. */
osm_status osm_view_gradient(const osm_gradient *gradient);

/* grad summed to the input's shape; with a mask, only where that equals `wanted`. */
osm_status osm_broadcast_gradient(const osm_gradient *gradient, const osm_tensor *mask, bool wanted);

osm_terms osm_terms_over(const osm_view *shape, osm_view *values);

#endif
