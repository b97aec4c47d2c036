/* Timing a call, and the copy that it is measured against. */
#ifndef CHK_TIMING_H
#define CHK_TIMING_H

#include "check/run/result.h"
#include "check/run/workspace.h"
#include "check/target/target.h"

/* Of at least three samples, and of more if they are quick. */
double chk_median_seconds(double (*sample)(void *), void *job);

/* Repeats a call that has passed, and fills in the result's seconds, bytes and copy_seconds. This destroys
 * the workspace's contents. */
void chk_time_call(const chk_target *target, const chk_workspace *workspace, chk_call *call,
                   chk_result *result);

#endif
