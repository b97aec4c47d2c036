/* What the approximate entry points share. Products are summed in fp32, unless an operand is fp64. All else
 * is computed in fp64, and rounded once. */
#ifndef OSM_ACL_NN_H
#define OSM_ACL_NN_H

#include "steps/steps.h"

/* These overwrite x, which is from widened(). exponent broadcasts to it. */
tensor_ref exponentiate(osm_acl_call *c, tensor_ref x);
tensor_ref take_logarithm(osm_acl_call *c, tensor_ref x);
tensor_ref raise_to(osm_acl_call *c, tensor_ref x, tensor_ref exponent);

/* The right operand of a product, (..., K, N), which is converted a few columns at a time. */
typedef struct weights weights;

/* Puts the columns from `first` of a single matrix in `panel`, which is (K, columns) and dense along K. It
 * runs in a task, and has `spare_bytes` for each column. */
typedef osm_status load_columns(const weights *w, int64_t first, tensor_ref panel, void *spare);

struct weights {
    tensor_ref values;
    load_columns *load; /* NULL for a plain conversion */
    int64_t spare_bytes;
};

osm_tensor columns_of(tensor_ref matrix, int64_t first, int64_t count);

/* The second sets a row-major tile to rows @ columns, if the first allows it. rows is row-major fp32. */
bool can_take_dots(tensor_ref columns);
void take_dots(tensor_ref rows, tensor_ref columns, float *tile);

/* a @ b, whose batches broadcast. Without `out`, the result is new, and of the dtype in which it is
 * summed. */
tensor_ref multiply(osm_acl_call *c, tensor_ref a, const weights *b, tensor_ref out);

static inline tensor_ref matrix_product(osm_acl_call *c, tensor_ref a, tensor_ref b) {
    return multiply(c, a, &(weights){b}, NULL);
}

#endif
