/* Deciding whether a finished call did right. Each returns false, with the cause in `result`, if it did
 * not. */
#ifndef CHK_JUDGE_H
#define CHK_JUDGE_H

#include "check/run/compare.h"
#include "check/run/result.h"
#include "check/run/workspace.h"

/* Whether the inputs, and the memory around them, are as they were. */
bool chk_judge_inputs(const chk_workspace *workspace, chk_result *result);

/* Before anything reads through them: whether the views in `made` have the right shape and lie in the
 * input. */
bool chk_judge_views(const chk_workspace *workspace, const chk_call *made, chk_result *result);

typedef struct chk_judging {
    bool exact;        /* for Opsmith's own results, which are also held to the operator's definition */
    bool as_written;   /* for others: by the standard alone, or else by scale and precision too */
    chk_setting spare; /* for further runs of the reference */
} chk_judging;

/* For a valid call that succeeded. */
bool chk_judge_outputs(const chk_workspace *workspace, const chk_call *made, chk_judging judging,
                       chk_result *result);

/* Its first and last steps, between which another reference may judge the elements. The last may undo
 * them. */
bool chk_judge_counts(const chk_workspace *workspace, chk_result *result);
bool chk_judge_surroundings(const chk_workspace *workspace, const chk_call *made, bool exact,
                            chk_result *result);

/* For a call that was refused with `status`: whether it wrote nothing. */
bool chk_judge_refusal(const chk_workspace *workspace, osm_status status, chk_result *result);

/* For an expected refusal, whose message is the result's: adds the case's own, unless it is part of that. */
void chk_compare_messages(const chk_case *c, chk_result *result);

#endif
