/* Building a formula from a call's tensors and numbers. */
#ifndef OSM_OPS_CALL_OPERANDS_H
#define OSM_OPS_CALL_OPERANDS_H

#include "ops/call/number.h"

/* A formula, with what it points to. */
typedef struct osm_operands {
    osm_formula formula;
    const osm_tensor *shaped; /* has the shape that all broadcast to */
    int count;
    osm_view views[OSM_MAX_ARITY];
    osm_element constants[OSM_MAX_ARITY];
} osm_operands;

void osm_begin_formula(osm_operands *operands, const osm_tensor *shaped, osm_function function,
                       osm_dtype dtype);

/* Each adds the next operand. A number or constant is cast here, once, to what the function takes. */
void osm_add_operand(osm_operands *operands, const osm_tensor *tensor);
void osm_add_constant(osm_operands *operands, const void *value, osm_dtype dtype);

/* Stores the formula's values in `out`, which broadcasts to their shape and has as many elements. */
osm_status osm_map_to(const osm_call *call, const osm_operands *operands, const osm_tensor *out);

#endif
