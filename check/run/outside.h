/* Running a case whose reference is someone else's. */
#ifndef CHK_OUTSIDE_H
#define CHK_OUTSIDE_H

#include "check/run/target_call.h"

/* One run of it. The results are saved in `save_folder`, unless that is NULL. */
void chk_run_outside(chk_runner *runner, const chk_case *c, bool other_poison, const char *save_folder,
                     chk_result *result);

#endif
