/* What became of one case. */
#ifndef CHK_RESULT_H
#define CHK_RESULT_H

#include "check/base/util.h"

typedef enum chk_verdict {
    CHK_PASSED,
    CHK_FAILED,
    CHK_SKIPPED,
    CHK_UNSUPPORTED,
    CHK_LISTED_ONLY,
    CHK_CRASHED,
    CHK_TIMED_OUT,
    CHK_VERDICTS
} chk_verdict;

/* The word that reports use. */
static inline const char *chk_verdict_name(chk_verdict verdict) {
    static const char *const names[CHK_VERDICTS] = {"passed", "failed",  "skipped",  "unsupported",
                                                    "listed", "crashed", "timed_out"};
    return names[verdict];
}

/* Whether the target did something wrong, as against nothing. */
static inline bool chk_is_failure(chk_verdict verdict) {
    return verdict == CHK_FAILED || verdict == CHK_CRASHED || verdict == CHK_TIMED_OUT;
}

/* The kinds of CHK_FAILED. */
typedef enum chk_fault {
    CHK_WRONG_VALUE,
    CHK_STRAY_WRITE,
    CHK_CHANGED_INPUT,
    CHK_REFUSED,
    CHK_ACCEPTED,
    CHK_UNREPEATABLE,
    CHK_DEVICE_ERROR,
    CHK_BROKEN_CALL, /* in Python: an exception that is no refusal, or a value that is no result */
    CHK_FAULTS
} chk_fault;

static inline const char *chk_fault_name(chk_fault fault) {
    static const char *const names[CHK_FAULTS] = {"wrong_value",  "stray_write", "changed_input",
                                                  "refused",      "accepted",    "unrepeatable",
                                                  "device_error", "broken_call"};
    return names[fault];
}

typedef struct chk_wrong_element {
    char output[64]; /* "" if the failure is not one element's */
    int64_t index;   /* flat, in row-major order */
    chk_text place, got, expected;
    _Alignas(8) char expected_bytes[16];
} chk_wrong_element;

typedef struct chk_result {
    chk_verdict verdict;
    chk_fault fault;
    bool left_out;       /* the case was optional, and does not apply */
    bool stops_run;      /* saving failed, and the message says why */
    bool ends_worker;    /* its process ran out of memory, and takes no more cases */
    uint64_t digest;     /* of the outputs, if the case repeats */
    chk_text message;    /* why it did not pass, or the refusal that a passing case expected */
    int64_t checked;     /* elements compared */
    uint64_t max_ulp;    /* among the finite floating ones */
    double seconds;      /* in the target's call */
    int64_t bytes;       /* if it was timed: read and written by one call */
    double copy_seconds; /* and what a copy with as much traffic takes */
    chk_wrong_element wrong;
} chk_result;

#endif
