/* What operators share whose input 1 lists entries of input 0, along the axis of attribute 0. */
#ifndef CHK_INDICES_H
#define CHK_INDICES_H

#include "check/reference/samples.h"

/* -1 if it is out of range. Rank 0 counts as one axis of size 1. */
int64_t chk_indexed_axis(const chk_call *call);
int64_t chk_indexed_size(const chk_call *call);

int64_t chk_index_at(const chk_call *call, int64_t position);

/* A `prepass` that refuses an index out of range, and a `fit_data` by which indices follow an axis that has
 * become shorter. */
const char *chk_prepass_indices(chk_call *call);
void chk_fit_indices(chk_case *c, const chk_call *call, const int *input_args);

/* Adds input 0, the axis and indices for a share of the rows. Drawn at random, some come several times and
 * others never. */
void chk_add_indexed_rows(chk_suite *suite, osm_dtype dtype, const chk_rows *rows);

/* The `describe`, `add_cases` and `add_timed` of an operator whose input 2 has an entry for each index. */
const char *chk_describe_from_source(chk_call *call);
void chk_add_source_cases(chk_suite *suite, osm_dtype dtype);
void chk_time_source(chk_suite *suite, osm_dtype dtype, int64_t rows);

#endif
