/* Checking the gradients of a case that sets "backward". */
#ifndef CHK_BACKWARD_H
#define CHK_BACKWARD_H

#include "check/run/result.h"
#include "check/run/workspace.h"
#include "check/target/target.h"

/* After the forward call has passed: changes the verdict unless every gradient is right too. */
void chk_check_gradients(const chk_target *target, const chk_workspace *workspace,
                         double (*available_memory)(void), chk_result *result);

#endif
