/* What became of one case. */
#ifndef CHK_RESULT_H
#define CHK_RESULT_H

#include "check/util.h"

typedef enum chk_verdict {
    CHK_PASSED,
    CHK_FAILED,
    CHK_SKIPPED,
    CHK_UNSUPPORTED,
    CHK_LISTED_ONLY,
    CHK_VERDICTS
} chk_verdict;

/* The word that reports use. */
static inline const char *chk_verdict_name(chk_verdict verdict) {
    static const char *const names[CHK_VERDICTS] = {"passed", "failed", "skipped", "unsupported", "listed"};
    return names[verdict];
}

typedef struct chk_wrong_element {
    const char *output; /* NULL if the failure is not one element's */
    int64_t index;      /* flat, in row-major order */
    chk_text place, got, expected;
} chk_wrong_element;

typedef struct chk_result {
    chk_verdict verdict;
    chk_text message;    /* why it did not pass, or the refusal that a passing case expected */
    int64_t checked;     /* elements compared */
    uint64_t max_ulp;    /* among the finite floating ones */
    double seconds;      /* in the target's call */
    int64_t bytes;       /* if it was timed: read and written by one call */
    double copy_seconds; /* and what a copy with as much traffic takes */
    chk_wrong_element wrong;
} chk_result;

#endif
