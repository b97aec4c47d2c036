/* The verdict on one result of a foreign kernel: its standard, and then scale and precision. */
#ifndef CHK_STEPS_H
#define CHK_STEPS_H

#include "check/run/results.h"

/* False, with the cause, unless it passes. If a variant's data are too ill-conditioned for any verdict, the
 * result's is set to unsupported. */
bool chk_judge_in_steps(const chk_comparison *comparison, chk_result *result);

/* Whether a floating result that is not all zeros could be replaced by them, under the standard alone. */
bool chk_passes_zeros(const chk_comparison *comparison);

/* Whether its standard has a tolerance, and not a number of steps or none. */
bool chk_is_tolerant(const chk_case *c);

/* Whether noise may excuse a miss of the standard itself: no author chose both it and these data. */
static inline bool chk_may_miss_standard(const chk_case *c) {
    return c->is_variant || c->has_default_standard;
}

#endif
