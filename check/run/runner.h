/* Running one case, from its description to its verdict. */
#ifndef CHK_RUNNER_H
#define CHK_RUNNER_H

#include "check/run/target_call.h"

/* Saves the case's tensors in `save_folder` unless that is NULL. Returns false only if saving failed, with
 * the cause as the result's message. */
bool chk_run_case(chk_runner *runner, const chk_case *c, const char *save_folder, chk_result *result);

void chk_close_runner(chk_runner *runner);

/* Any way of running a case: in this process, or in another. False ends whatever it is part of. */
typedef struct chk_trier {
    bool (*run)(void *state, const chk_case *c, chk_result *result);
    void *state;
} chk_trier;

chk_trier chk_in_process(chk_runner *runner);

#endif
