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
    CHK_ALIASED,     /* a result shares an input's memory, and the reference's does not */
    CHK_FAULTS
} chk_fault;

static inline const char *chk_fault_name(chk_fault fault) {
    static const char *const names[CHK_FAULTS] = {"wrong_value",  "stray_write", "changed_input",
                                                  "refused",      "accepted",    "unrepeatable",
                                                  "device_error", "broken_call", "aliased"};
    return names[fault];
}

/* The step of the verdict that a result failed. All but the first go beyond the case as it is written. */
typedef enum chk_step {
    CHK_STANDARD_STEP,
    CHK_SCALE_STEP,
    CHK_PRECISION_STEP,
    CHK_ALIASING_STEP,
    CHK_HARDENING_STEP,
    CHK_STEPS
} chk_step;

static inline const char *chk_step_name(chk_step step) {
    static const char *const names[CHK_STEPS] = {"standard", "scale", "precision", "aliasing", "hardening"};
    return names[step];
}

/* Why a variant says nothing about the target. */
typedef enum chk_omission {
    CHK_NO_SUCH_CALL, /* in the target's interface */
    CHK_TARGET_REFUSES,
    CHK_REFERENCE_REFUSES,
    CHK_ILL_CONDITIONED,
    CHK_TOO_LARGE,
    CHK_OMISSIONS
} chk_omission;

static inline const char *chk_omission_name(chk_omission omission) {
    static const char *const names[CHK_OMISSIONS] = {"no_such_call", "target_refuses", "reference_refuses",
                                                     "ill_conditioned", "too_large"};
    return names[omission];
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
    chk_step step;
    chk_omission omission; /* if it is unsupported */
    bool is_declined;    /* if it was refused: by a status, or by an exception that says "not implemented" */
    bool has_raised;     /* or else by another exception */
    bool passes_zeros;   /* as written: whether zeros would have passed too */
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

/* For a failure: the step, and whether the case as written would have passed. NULL if that says nothing. */
static inline const char *chk_step_note(const chk_result *result) {
    static const char *const notes[CHK_STEPS] = {
        "the case's standard", "scale; the case as written, under its standard alone, would have passed",
        "precision; the case as written, under its standard alone, would have passed",
        "aliasing; the case as written, under its standard alone, would have passed",
        "hardening; the case as written, under its standard alone, would have passed"};
    const bool is_of_values = result->verdict == CHK_FAILED && result->fault == CHK_WRONG_VALUE;
    return chk_is_failure(result->verdict) && (is_of_values || result->step != CHK_STANDARD_STEP)
               ? notes[result->step]
               : NULL;
}

#endif
