/* What the cases are run on. */
#ifndef CHK_TARGET_H
#define CHK_TARGET_H

#include "check/op.h"

typedef struct chk_target {
    const char *name;
    bool is_opsmith; /* if so it is held to the operators' definitions, beside each case's standard */

    /* Makes the call on host memory, and explains any other status than OSM_OK in `refusal`. */
    osm_status (*call)(const struct chk_target *target, chk_call *call, chk_text *refusal);
    void *state;
} chk_target;

/* The library on the CPU. Its state is an osm_context, or NULL. */
extern const chk_target chk_cpu_target;

#endif
