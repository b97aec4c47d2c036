/* What sqrt and rsqrt have in common: their dtypes, outputs and samples. */
#ifndef CHK_ROOTS_H
#define CHK_ROOTS_H

#include "check/reference/op.h"

/* Of the result, before it is converted to out's. */
osm_dtype chk_root_dtype(osm_dtype dtype);

const char *chk_describe_root(chk_call *call);

/* Rounds the parts of n roots to the result's dtype, and then converts them to out's. */
void chk_store_roots(const chk_call *call, const double *roots, int64_t n, chk_block *expected);

/* For a result that may be one step from the reference: that step, in steps of out's dtype. */
uint64_t chk_one_step_of_root(const chk_call *call);

void chk_add_root_cases(chk_suite *suite, osm_dtype dtype);
void chk_add_timed_roots(chk_suite *suite, osm_dtype dtype, int64_t rows);

#endif
