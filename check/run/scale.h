/* The two steps that follow a standard's tolerance: scale and precision. A standard's absolute tolerance is
 * fixed, so it passes anything for a small result. These go by the result's own size. docs/checks.md has the
 * formulas. */
#ifndef CHK_SCALE_H
#define CHK_SCALE_H

#include "check/run/results.h"

/* Errors of up to this many steps of the result's dtype always pass both. */
enum {
    CHK_FREE_ULPS = 2
};

/* For a floating result. False, with the step and the cause in `result`, if it fails either. */
bool chk_judge_scale(const chk_comparison *each, chk_result *result);

/* A guess at the most terms that are summed into one element of the result. */
double chk_terms_of(const chk_comparison *each);

/* The share of the result's scale by which any right kernel in fp32 may err. */
double chk_fp32_precision(const chk_comparison *each);

/* The fewest significant bits among the case's floating tensors and the result. */
int chk_fewest_digits(const chk_comparison *each);

#endif
