/* Matching a case's arguments to an operator's declaration. No tensor has data yet. */
#ifndef CHK_BIND_H
#define CHK_BIND_H

#include "check/reference/catalog.h"

enum {
    CHK_MAX_PARAMS = 3 * OSM_MAX_OPERANDS,
    CHK_MAX_ITEMS = 64
};

typedef struct chk_binding {
    const chk_case *c;
    uint64_t seed;

    chk_call call;
    const osm_param *output_params[OSM_MAX_OPERANDS];
    uint32_t output_flags[OSM_MAX_OPERANDS];
    const osm_param *input_params[CHK_MAX_ENTRIES];
    int param_args[CHK_MAX_PARAMS];    /* the argument of each parameter, or -1 */
    int input_args[CHK_MAX_ENTRIES];   /* which of the case's arguments each is, if it is a tensor; or else
                                        * -1 */
    int output_args[OSM_MAX_OPERANDS]; /* -1 where the case leaves the layout open */
    int64_t items[CHK_MAX_ITEMS];      /* what the call's lists of integers point into */
    int item_count;
    double numbers[OSM_MAX_OPERANDS][2]; /* and its numbers */

    bool selects;        /* whether the data decide the outputs' length */
    const char *invalid; /* why the call must be refused, or NULL */
    osm_status refusal;  /* and with which status, if chk_bind found that out */
} chk_binding;

/* False, with the reason, if the case cannot be run at all. An outside case has no `op`, parameters or
 * outputs. */
bool chk_bind(const chk_case *c, uint64_t seed, chk_binding *binding, chk_text *reason);

/* Whether it is a call that should succeed, as far as can be told without data. */
bool chk_is_valid(const chk_case *c, chk_binding *binding);

/* Sets args[p] to the argument of parameter p, or -1, for CHK_MAX_PARAMS of them. */
bool chk_assign_args(const chk_case *c, const osm_op *op, int *args, chk_text *reason);

/* The argument that names a reduction's dtype, as PyTorch's and aclnn's signatures allow; or -1. It binds to
 * no parameter. */
int chk_result_dtype_arg(const chk_case *c, const osm_op *op);

/* The operator's own name if there is one, or else the file's. */
const char *chk_op_name(const chk_case *c);

/* The elements of the case's largest tensor, after broadcasting. */
int64_t chk_case_elements(const chk_case *c);

/* "self", or "tensors[2]" */
chk_text chk_input_name(const chk_binding *binding, int index);

/* What an input is for, which decides the data that are worth trying in it. */
typedef enum chk_use {
    CHK_VALUES,
    CHK_MASK,
    CHK_INDICES
} chk_use;

chk_use chk_use_of(const osm_param *input);

/* In an outside case it goes by the dtype. */
chk_use chk_input_use(const chk_binding *binding, int index);

/* The first input that holds values. */
const osm_param *chk_main_param(const osm_op *op);

/* The tensor whose dtype and rank stand for the case: the first that holds values, or else any. NULL if it
 * has none. */
const osm_tensor *chk_main_tensor(const chk_case *c);

static inline bool chk_output_is(const chk_binding *binding, int index, osm_param_flag flag) {
    return (binding->output_flags[index] & flag) != 0;
}

#endif
