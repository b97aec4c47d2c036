/* The generic checks: variants of a case that follow from its operator's declaration alone. docs/checks.md
 * lists them. */
#ifndef CHK_HARDEN_H
#define CHK_HARDEN_H

#include "check/explore/variant.h"

/* For a case that has passed: tries its variants until one neither passes nor is left out, and then replaces
 * `result` with that one's. Returns false if the trier did. Free the finding's case.
 *
 * `is_thorough` adds what is too slow for every case, and need only be done once for a kernel: many calls in
 * a row, and for a built-in case, long axes. */
bool chk_harden(const chk_trier *trier, const chk_case *c, uint64_t seed, bool is_thorough,
                chk_result *result, chk_finding *finding);

#endif
