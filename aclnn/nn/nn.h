/* What the approximate entry points share. Products are summed in fp32, unless an operand is fp64. All else
 * is computed in fp64, and rounded once. */
#ifndef OSM_ACL_NN_H
#define OSM_ACL_NN_H

#include "steps/steps.h"

/* These overwrite x, which is from widened(). exponent broadcasts to it. */
term exponentiate(osm_acl_call *c, term x);
term take_logarithm(osm_acl_call *c, term x);
term raise_to(osm_acl_call *c, term x, term exponent);

/* The right operand of a product, (..., K, N), which is converted a few columns at a time. */
typedef struct weights weights;

/* Puts the columns from `first` of a single matrix in `panel`, which is (K, columns) and dense along K. It
 * runs in a task, and has `spare_bytes` for each column. */
typedef osm_status load_columns(const weights *w, int64_t first, term panel, void *spare);

struct weights {
    term values;
    load_columns *load; /* NULL for a plain conversion */
    int64_t spare_bytes;
};

osm_tensor columns_of(term matrix, int64_t first, int64_t count);

/* The second sets a row-major tile to rows @ columns, if the first allows it. rows is row-major fp32. */
bool can_take_dots(term columns);
void take_dots(term rows, term columns, float *tile);

/* a @ b, whose batches broadcast. Without `out`, the result is new, and of the dtype in which it is summed.
 */
term multiply(osm_acl_call *c, term a, const weights *b, term out);

static inline term matrix_product(osm_acl_call *c, term a, term b) {
    return multiply(c, a, &(weights){b}, NULL);
}

#endif
