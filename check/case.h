/* A test case, as read from a file or built for the suite. It describes data and holds none. */
#ifndef CHK_CASE_H
#define CHK_CASE_H

#include "check/tensors.h"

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
    CHK_ABSENT, /* takes the default */
    CHK_DROPPED /* is no argument at all */
} chk_arg_kind;

typedef struct chk_arg {
    chk_arg_kind kind;
    char *name;        /* or NULL */
    osm_tensor layout; /* a tensor's, without data. A number has the dtype int64 or fp64 */
    int64_t offset;    /* of the tensor's first element in its storage */
    chk_data data;     /* of the storage, or of the number */
    char *string;
} chk_arg;

typedef enum chk_standard {
    CHK_MIXED_TOLERANCE,
    CHK_SINGLE_BM,
    CHK_EQUAL,
    CHK_MD5
} chk_standard;

typedef struct chk_case {
    int64_t id;
    char *op_name;     /* as the file spells it */
    const char *label; /* what a built-in sample is for, or NULL */
    char *unsupported; /* why no operator could run it, or NULL */
    chk_standard standard;
    chk_arg *args;
    int arg_count;
    int changed_arg; /* the argument that receives the result, or -1 */
    bool expects_error;
    osm_status expected_status; /* OSM_OK if any refusal will do */
} chk_case;

typedef struct chk_cases {
    chk_case *items;
    size_t count, capacity;
} chk_cases;

/* Both append a blank item, and may move the earlier ones. */
chk_case *chk_add_case(chk_cases *cases);
chk_arg *chk_add_arg(chk_case *c, chk_arg_kind kind);

void chk_free_cases(chk_cases *cases);

/* Elements from the start of a tensor's storage to its last. */
int64_t chk_storage_count(const chk_arg *tensor);

/* "fp32[2,3], bool[3], 2" */
chk_text chk_arguments_text(const chk_case *c);

#endif
