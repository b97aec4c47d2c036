/* Running a case whose reference is someone else's. */
#ifndef CHK_OUTSIDE_H
#define CHK_OUTSIDE_H

#include "check/run/target_call.h"

/* One run of it. The results are saved in `save_folder`, unless that is NULL. */
void chk_run_outside(chk_runner *runner, const chk_case *c, bool other_poison, const char *save_folder,
                     chk_result *result);

/* The dtype of a kernel's result, where the reference's has `expected`: a function that works in fp64 need
 * not round. */
osm_dtype chk_result_dtype(const chk_runner *runner, const chk_case *c, osm_dtype expected);

#endif
