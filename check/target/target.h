/* What the cases are run on. */
#ifndef CHK_TARGET_H
#define CHK_TARGET_H

#include "check/python/server.h"

/* The tensors that a gradient needs beside the forward call's. */
typedef struct chk_gradient_call {
    int input;
    osm_tensor result; /* the saved output */
    osm_tensor grad, grad_input;
} chk_gradient_call;

typedef struct chk_target {
    const char *name;
    bool is_opsmith; /* if so it is held to the operators' definitions, beside each case's standard */

    /* Makes the call on host memory, and explains any other status than OSM_OK in `refusal`. */
    osm_status (*call)(const struct chk_target *target, chk_call *call, chk_text *refusal);
    void *state;

    /* Whether its interface has such a call at all. NULL if it has them all. */
    bool (*offers)(const struct chk_target *target, const chk_binding *binding, chk_text *reason);
    void (*close)(struct chk_target *target); /* may be NULL */
    bool covers_all;     /* if so, no built-in case or variant may be left out as unsupported */
    bool copies_on_host; /* whether it needs the tensors' memory a second time */
    bool copies_views;   /* whether it writes a view's elements to an output */
    bool is_recorded;    /* whether it only reads what was computed elsewhere */

    /* Like `call`, for the gradient of one input. NULL if it has none. */
    osm_status (*backward)(const struct chk_target *target, const chk_call *call,
                           const chk_gradient_call *gradient, chk_text *refusal);

    /* Like `call`, from an outside case's own arguments, which include those that receive the results. NULL
     * if it takes only declared calls, or is in Python. */
    osm_status (*call_as_written)(const struct chk_target *target, chk_binding *binding, chk_text *refusal);
    chk_server *server; /* if it is in Python */
} chk_target;

/* The library on the CPU. Its state is an osm_context, or NULL. */
extern const chk_target chk_cpu_target;

/* Outputs in .npy files, as --save lays them out. */
extern const chk_target chk_files_target;

bool chk_open_aclnn_target(chk_target *target, const char *path, int32_t device, chk_text *problem);

bool chk_open_cuda_target(chk_target *target, int32_t device, chk_text *problem);

bool chk_open_python_target(chk_target *target, const chk_host *host, chk_text *problem);

/* For a target that returns its results: copies them to a declared call's outputs, and sets a selection's
 * count. False if they do not fit. */
bool chk_store_results(const osm_tensor *results, int count, const chk_binding *binding, chk_call *call,
                       chk_text *problem);

/* By the name that --target takes. */
bool chk_is_target_name(const char *name);
bool chk_open_target(chk_target *target, const chk_host *host, chk_text *problem);

/* What follows `prefix` in a target's name, or NULL. */
const char *chk_target_path(const char *name, const char *prefix);

#endif
