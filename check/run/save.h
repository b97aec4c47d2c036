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

/* Who computed the results in a case's folder. */
typedef enum chk_origin {
    CHK_FROM_OPSMITH = 1,
    CHK_FROM_TARGET = 2,   /* any other that a run saved */
    CHK_FROM_ELSEWHERE = 4 /* no run recorded these bytes */
} chk_origin;

/* Writes origin.txt, with a digest of each output that the folder has now. Without outputs, it records a call
 * that gave none. */
bool chk_record_origin(const char *folder, chk_origin origin, chk_text *problem);

/* All that occur, or 0 if the folder has no sign of a call. A refused.txt is a result from elsewhere. */
unsigned chk_origins_in(const char *folder);

bool chk_save_outputs(const chk_workspace *workspace, const chk_call *made, const char *folder,
                      chk_text *problem);

#endif
