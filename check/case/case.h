/* A test case, as read from a file or built for the suite. It describes data and holds none. */
#ifndef CHK_CASE_H
#define CHK_CASE_H

#include "check/base/tensors.h"
#include "check/case/limits.h"
#include "opsmith/context.h"

typedef enum chk_data_kind {
    CHK_UNIFORM,     /* from low to high; a constant if they are the same */
    CHK_NORMAL,      /* with a mean and a std drawn from their ranges */
    CHK_RANDOM_BITS, /* every bit pattern alike */
    CHK_LISTED       /* `listed`, repeated as often as needed */
} chk_data_kind;

typedef struct chk_data {
    chk_data_kind kind;
    long double low, high;
    double mean[2], std[2];
    char *listed;
    int64_t listed_count;
    bool thinned; /* if so, an element is 0 with probability 1 - density, and a bool is otherwise true */
    double density;
} chk_data;

typedef enum chk_arg_kind {
    CHK_TENSOR,
    CHK_NUMBER,
    CHK_STRING,
    CHK_LIST,   /* of the arguments that name it as their owner */
    CHK_ABSENT, /* takes the default */
    CHK_DROPPED /* is no argument at all */
} chk_arg_kind;

/* Where a case file lists an argument. Only an outside case has any but the first. */
typedef enum chk_group {
    CHK_INPUTS,
    CHK_METHOD_INPUTS, /* a constructor's */
    CHK_TENSOR_INPUT,  /* a method's receiver */
    CHK_GROUPS
} chk_group;

/* The group's key in a case file. */
const char *chk_group_name(chk_group group);

enum {
    CHK_MAY_CHANGE = -1
};

typedef struct chk_arg {
    chk_arg_kind kind;
    char *name;           /* or NULL */
    osm_tensor layout;    /* a tensor's, without data. A number is bool, int64, uint64, fp64 or complex128 */
    int64_t offset;       /* of the tensor's first element in its storage */
    chk_data data;        /* of the storage, or of the number */
    double imaginary;     /* a number's other part */
    bool is_pair;         /* whether a number was written as [a, b] */
    bool is_operand;      /* whether a number stands in an input's place, where 2.0 is not 2 */
    osm_dtype written_as; /* bool, fp64 or complex128, if the file gives a number as one of that kind */
    bool backward;        /* whether it asks for its gradient by itself */
    char *string;         /* also what a dropped argument held, as text */
    int owner;       /* for an item of a list: the list's position, or else -1. Items come after all others */
    chk_format8 fp8; /* if it has one, a tensor's layout is uint8's */
    bool is_shared;  /* tensors that are so, and have one layout and the same bits, are one tensor */

    /* The rest is for outside cases. */
    char type[16], dtype[16]; /* as the file spells them, in lower case; or "" */
    chk_group group;
    int result; /* which of the results this tensor receives, from 1; or 0, or CHK_MAY_CHANGE */
} chk_arg;

typedef enum chk_standard {
    CHK_MIXED_TOLERANCE,
    CHK_SINGLE_BM,
    CHK_EQUAL,
    CHK_MD5,
    CHK_ULP
} chk_standard;

/* Takes ATK's names, "bits" and "ulp:N". `ulps` receives the N. */
bool chk_standard_named(const char *name, chk_standard *standard, uint64_t *ulps);
chk_text chk_standard_text(chk_standard standard, uint64_t ulps);

typedef struct chk_case {
    int64_t id;
    char *op_name;          /* as the file spells it */
    const char *label;      /* what a built-in sample is for, or NULL */
    char *unsupported;      /* why no operator could run it, or NULL */
    char *unknown_standard; /* its name, if the formula is not known */
    chk_standard standard;
    bool has_default_standard; /* its file names none, so its precision is judged too */
    uint64_t ulps;
    chk_options *options; /* of the standard, or NULL */
    chk_arg *args;
    int arg_count;
    int changed_arg; /* the argument that receives the result, or -1 */
    bool backward;   /* check gradients too: of the inputs that ask, or if none does, of all that have one */
    bool expects_error;
    char *expected_message;     /* or NULL */
    osm_status expected_status; /* OSM_OK if any refusal will do */
    bool has_seed;              /* if so, `seed` replaces the run's */
    uint64_t seed;
    osm_promotion promotion; /* the rules that the target follows */
    bool repeats;            /* run again over another poison, and out of place, for the same bits */
    bool own_only;           /* tests a rule of Opsmith's that other interfaces do not promise */
    bool is_variant;         /* its data are not its author's, and may be ill-conditioned */
    bool optional; /* left out if it is invalid, or if a target that covers only part has no such call */

    /* An *outside* case is judged by someone else's reference, so no declaration says what its arguments
     * are. */
    bool is_outside;
    char *labels; /* its fields that only plug-ins read, as JSON members that each end in a comma */
} chk_case;

typedef struct chk_cases {
    chk_case *items;
    size_t count, capacity;
    chk_warnings warnings; /* about their file */
    bool are_outside;      /* set before a file is read into it */
} chk_cases;

/* Both append a blank item, and may move the earlier ones. */
chk_case *chk_add_case(chk_cases *cases);
chk_arg *chk_add_arg(chk_case *c, chk_arg_kind kind);

/* An argument of the call by itself, which goes before the items of lists. */
chk_arg *chk_add_passed_arg(chk_case *c, chk_arg_kind kind);

/* Makes it a constant: an int64 or uint64 if `is_integer`, and else an fp64. */
chk_arg *chk_make_number(chk_arg *arg, long double value, bool is_integer);

/* Appends such a constant. */
chk_arg *chk_add_number(chk_case *c, long double value, bool is_integer);

chk_case chk_copy_case(const chk_case *c);
void chk_free_case(chk_case *c);
void chk_free_cases(chk_cases *cases);

/* Replaces the file's standard, known or not. */
void chk_set_standard(chk_case *c, chk_standard standard, uint64_t ulps);

/* Whether its standard is cv_fused_double_benchmark. That has no formula for one element, and counts as
 * unknown. */
bool chk_has_two_benchmarks(const chk_case *c);

/* The case's tensors in the file's order, with a list's in its place: the position of the one after
 * `position`, which is -1 to start. -1 past the last. */
int chk_next_tensor(const chk_case *c, int position);

/* As case files spell it. */
const char *chk_tensor_dtype_name(const chk_arg *tensor);

/* Whether it is an argument of the call by itself. */
static inline bool chk_is_passed(const chk_arg *arg) {
    return arg->kind != CHK_DROPPED && arg->owner < 0;
}

/* Elements from the start of a tensor's storage to its last. */
int64_t chk_storage_count(const chk_arg *tensor);

/* "fp32[2,3], bool[3], 2" */
chk_text chk_arguments_text(const chk_case *c);

/* Whether a part of the operator's name, such as torch.ops.aten.index_copy_.default or aclnnInplaceIndexCopy,
 * is one of these, which are in lower case and without underscores. */
bool chk_names_any(const chk_case *c, const char *const *names, size_t count);

#endif
