/* The Python process behind references, targets and generators. Its code, check/_host/, is part of
 * this program, so any interpreter that has PyTorch will do. */
#ifndef CHK_HOST_H
#define CHK_HOST_H

#include <sys/types.h>

#include "check/base/util.h"

/* What the command line names. Only these are ever run. */
typedef struct chk_python_parts {
    const char *reference; /* or NULL */
    const char *target;
    const char *const *plugins;
    int plugin_count;
    int32_t device;
    const char *second; /* the double benchmark's second implementation, named as a target is; or NULL */
} chk_python_parts;

typedef struct chk_host {
    chk_python_parts parts;
    pid_t pid; /* 0 if there is none */
    int socket;
} chk_host;

/* Whether the reference is someone else's. An executor as the target brings its own. */
bool chk_has_outside_reference(const chk_python_parts *parts);
bool chk_is_python_target(const char *name);

/* Starts one that imports PyTorch once, and forks a server for whoever asks. So a crash costs no new import.
 * It does nothing if no part is in Python. */
bool chk_start_host(chk_host *host, chk_text *problem);
void chk_stop_host(chk_host *host);

/* Runs one with these arguments to its end, with `output` as its standard output. Returns its exit status, or
 * -1 with the cause. */
int chk_run_host(const char *const *arguments, int count, int output, chk_text *problem);

#endif
