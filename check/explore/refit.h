/* Keeping a pinned case whole while it is edited. */
#ifndef CHK_REFIT_H
#define CHK_REFIT_H

#include "check/reference/bind.h"

/* The argument that lays out an output, which is added as a dense tensor if there is none. */
chk_arg *chk_output_arg(chk_case *c, const chk_binding *binding, int index);

/* Where the data decide whether a call is valid, changes them or a length so that it is. False if the case
 * does not bind. */
bool chk_fit_data(chk_case *c);

/* After the inputs or attributes have changed: fits the data and the outputs to them, and tells whether the
 * case is valid. */
bool chk_refit(chk_case *c);

#endif
