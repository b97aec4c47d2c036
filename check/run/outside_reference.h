/* What an outside reference says of a case, and the verdict on a target's results. */
#ifndef CHK_OUTSIDE_REFERENCE_H
#define CHK_OUTSIDE_REFERENCE_H

#include "check/run/target_call.h"

typedef struct chk_expectation {
    chk_runner *runner;
    const chk_case *c;
    uint64_t seed;
    chk_answer native;  /* in the case's own precision */
    chk_answer precise; /* in a higher one, for the double benchmark */
    chk_answer second;  /* that standard's second implementation, if it is not the reference */
    chk_answer latest;  /* of any further runs */
} chk_expectation;

/* For inputs that are in memory. False, with the verdict, if the case cannot be judged. One that expects an
 * error can be, even without results. Free the expectation either way. */
bool chk_ask_reference(chk_runner *runner, const chk_binding *binding, chk_expectation *expectation,
                       chk_result *result);
void chk_free_expectation(chk_expectation *expectation);

/* Sets the verdict. */
void chk_judge_results(chk_expectation *expectation, const osm_tensor *results, int count, uint8_t poison,
                       chk_result *result);

/* Fails a case whose target returned an input's memory where the reference did not. */
void chk_judge_aliases(const chk_expectation *expectation, const chk_answer *answer, chk_result *result);

/* The verdict on a case that a server could not answer, where that is no fault of the target's. */
void chk_blame_python(const char *who, const chk_answer *answer, chk_result *result);

#endif
