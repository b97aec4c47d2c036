/* Cases run in a child process, so that a crash, a hang or an exit in the target is only one case's verdict.
 * The parent never loads the target. */
#ifndef CHK_WORKER_H
#define CHK_WORKER_H

#include <signal.h>
#include <sys/types.h>

#include "check/run/runner.h"

/* Work for the process, which has the runner. Both must point to what was constant before it started. */
typedef struct chk_job {
    void (*run)(chk_runner *runner, const chk_case *c, const void *argument, chk_result *result);
    const void *argument;
} chk_job;

typedef struct chk_worker {
    chk_host host; /* which names the target too */
    uint64_t seed;
    bool as_written, times_calls;
    double timeout;                           /* seconds for one case; 0 for no limit */
    const volatile sig_atomic_t *interrupted; /* ends any wait once it is set */
    pid_t pid;                                /* 0 while there is no process */
    int socket;
    volatile bool *awaits_reference; /* shared with the process */
    chk_job job;                     /* what is done with the next cases, if not chk_run_case */
} chk_worker;

/* Starts the process, and the host if need be, and waits until it has opened the target and any reference. */
bool chk_start_worker(chk_worker *worker, chk_text *problem);

/* As chk_run_case, in a new process if the last ended. Either folder may be NULL. False if interrupted. */
bool chk_run_in_worker(chk_worker *worker, const chk_case *c, const char *save_folder,
                       const char *recorded_folder, chk_result *result);

void chk_stop_worker(chk_worker *worker);

chk_trier chk_isolated(chk_worker *worker);

#endif
