/* Reducing a failing case to a small one that fails in the same way. */
#ifndef CHK_SHRINK_H
#define CHK_SHRINK_H

#include "check/run/runner.h"

/* Replaces a pinned case and its result with the smallest found before `deadline`, a time of chk_seconds.
 * Returns false if the trier did. */
bool chk_shrink(const chk_trier *trier, chk_case *c, chk_result *result, double deadline);

#endif
