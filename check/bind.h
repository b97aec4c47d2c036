/* Matching a case's arguments to an operator's declaration. No tensor has data yet. */
#ifndef CHK_BIND_H
#define CHK_BIND_H

#include "check/op.h"

typedef struct chk_binding {
    const chk_case *c;
    uint64_t seed;

    chk_call call;
    const osm_param *output_params[CHK_MAX_OPERANDS];
    int input_args[CHK_MAX_OPERANDS];  /* which of the case's arguments each is */
    int output_args[CHK_MAX_OPERANDS]; /* -1 where the case leaves the layout open */

    bool selects;        /* whether the data decide the outputs' length */
    const char *invalid; /* why the call must be refused, or NULL */
} chk_binding;

/* False, with the reason, if the case cannot be run at all. */
bool chk_bind(const chk_case *c, uint64_t seed, chk_binding *binding, chk_text *reason);

/* The operator's own name if there is one, or else the file's. */
const char *chk_op_name(const chk_case *c);

/* The elements of the case's largest tensor, after broadcasting. */
int64_t chk_case_elements(const chk_case *c);

static inline bool chk_output_is(const chk_binding *binding, int index, osm_param_flag flag) {
    return (osm_param_flags(binding->output_params[index]) & flag) != 0;
}

#endif
