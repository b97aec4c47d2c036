/* Checking the gradients of a case that sets "backward". */
#ifndef CHK_BACKWARD_H
#define CHK_BACKWARD_H

#include "check/run/result.h"
#include "check/run/workspace.h"
#include "check/target/target.h"

/* After the forward call has passed: changes the verdict unless every gradient is right too. */
void chk_check_gradients(const chk_target *target, const chk_workspace *workspace,
                         double (*available_memory)(void), chk_result *result);

/* For another reference to judge: sets the call's grad_input, whose data are to be freed either way. Its grad
 * may have any dtype of the result's kind. False, with the verdict, if the target refused, or wrote
 * outside its outputs. */
bool chk_take_gradient(const chk_target *target, const chk_workspace *workspace, chk_gradient_call *call,
                       chk_result *result);

#endif
