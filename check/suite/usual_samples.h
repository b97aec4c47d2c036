/* The samples that follow from a declaration, for the operators of pointwise.h and reduction.h. These have
 * the signatures of `add_cases` and `add_timed`, with the operator. */
#ifndef CHK_USUAL_SAMPLES_H
#define CHK_USUAL_SAMPLES_H

#include "check/reference/op.h"

void chk_add_pointwise_samples(chk_suite *suite, const chk_op *op, osm_dtype dtype);
void chk_add_timed_pointwise(chk_suite *suite, const chk_op *op, osm_dtype dtype, int64_t rows);

void chk_add_reduction_samples(chk_suite *suite, const chk_op *op, osm_dtype dtype);
void chk_add_reduction_outs(chk_suite *suite, const chk_op *op, osm_dtype dtype);
void chk_add_timed_reduction(chk_suite *suite, const chk_op *op, osm_dtype dtype, int64_t rows);

#endif
