/* The generic checks: variants of a case that follow from its operator's declaration alone. docs/checks.md
 * lists them. */
#ifndef CHK_HARDEN_H
#define CHK_HARDEN_H

#include "check/run/runner.h"

typedef struct chk_finding {
    chk_text variant; /* what was tried, or "" */
    chk_case c;       /* the pinned case that failed; zeroed if none did */
} chk_finding;

/* For a case that has passed: tries its variants until one neither passes nor is left out, and then replaces
 * `result` with that one's. Returns false if the trier did. Free the finding's case. */
bool chk_harden(const chk_trier *trier, const chk_case *c, uint64_t seed, chk_result *result,
                chk_finding *finding);

#endif
