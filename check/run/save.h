/* A case's tensors as files, for a board, a simulator or a closer look. */
#ifndef CHK_SAVE_H
#define CHK_SAVE_H

#include "check/run/result.h"
#include "check/run/workspace.h"

/* Writes input_<n>.npy, whether or not the operator is known, and case.json with the attributes as drawn. If
 * it returns false, the result is skipped for want of memory, or else stops the run. */
bool chk_save_inputs(const chk_case *c, uint64_t seed, const char *folder, chk_result *result);

/* So that those of an earlier run are not taken for this one's. */
void chk_remove_outputs(const char *folder);
bool chk_has_outputs(const char *folder);

bool chk_save_outputs(const chk_workspace *workspace, const chk_call *made, const char *folder,
                      chk_text *problem);

#endif
