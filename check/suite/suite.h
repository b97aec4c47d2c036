/* The built-in suite. */
#ifndef CHK_SUITE_H
#define CHK_SUITE_H

#include "check/reference/catalog.h"

/* Every operator's samples and error inputs in every dtype, a refusal of each dtype that an input does not
 * declare, and samples with their gradients. docs/checks.md says how they are numbered. */
void chk_build_suite(chk_cases *cases);

/* One operator's, for one dtype. If it has frozen ones, only those, so that `gen` keeps writing the same
 * files. */
void chk_add_samples(chk_cases *cases, const chk_op *op, osm_dtype dtype);

/* Typical calls at three sizes: in the second-level cache, in the third, and in memory. */
void chk_build_timed_suite(chk_cases *cases);

#endif
