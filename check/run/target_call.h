/* One call of the target, as far as that is the same whoever the reference is. */
#ifndef CHK_TARGET_CALL_H
#define CHK_TARGET_CALL_H

#include <fenv.h>

#include "check/run/result.h"
#include "check/run/workspace.h"
#include "check/target/target.h"

typedef struct chk_runner {
    const chk_target *target;
    uint64_t seed;
    bool as_written;                  /* judges by the cases' standards alone */
    bool times_calls;                 /* repeats those that pass, for a median */
    double (*available_memory)(void); /* NULL asks the system */
    const char *folder;               /* of the case at hand, for a recorded target */
    chk_arena arena, spare;           /* the second is for further runs of the reference */
    chk_server *reference;            /* for outside cases */
    bool has_own_function; /* whether that is the user's function, and neither PyTorch nor an executor */
    chk_server *second;    /* the double benchmark's second implementation, or NULL for the reference */
    chk_server *preparer;  /* the executors' side for aclnn, or NULL */
    volatile bool *awaits_reference; /* tells a time-out whose it is */
    /* A target may flush subnormals or round otherwise, even by being loaded. It keeps its mode, and the data
     * and the reference get the default one. */
    fenv_t target_mode;
} chk_runner;

/* Keeps the target's floating-point mode in the runner, and returns to the default one. */
void chk_leave_target_mode(chk_runner *runner);

/* `copies` is how many times over the tensors' memory is needed. */
chk_setting chk_setting_of(chk_runner *runner, int copies, bool other_poison);

/* The call that a declared target is given, and its status. */
osm_status chk_make_call(chk_runner *runner, const chk_binding *binding, chk_call *made, chk_text *refusal,
                         chk_result *result);

/* Judges all but the results. False, with the verdict, unless the call succeeded as it should and they are
 * next. */
bool chk_judge_ending(const chk_target *target, const chk_workspace *workspace, const chk_call *made,
                      osm_status status, const chk_text *refusal, chk_result *result);

#endif
