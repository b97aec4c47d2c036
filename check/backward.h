/* Checking the gradients of a case that sets "backward". */
#ifndef CHK_BACKWARD_H
#define CHK_BACKWARD_H

#include "check/result.h"
#include "check/target.h"
#include "check/workspace.h"

/* Whether the inputs that ask for a gradient have one, or if none asks, whether any has. */
bool chk_has_gradients(const chk_binding *binding, chk_text *reason);

/* After the forward call has passed: changes the verdict unless every gradient is right too. */
void chk_check_gradients(const chk_target *target, const chk_workspace *workspace,
                         double (*available_memory)(void), chk_result *result);

#endif
