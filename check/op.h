/* What the checker knows about an operator: its definition, and cases for it. A reference is the plainest
 * code that computes the definition. It shares no iterator, kernel or conversion with the library, and it
 * streams. */
#ifndef CHK_OP_H
#define CHK_OP_H

#include "check/case.h"
#include "opsmith/registry.h"

enum {
    CHK_MAX_OPERANDS = 4
};

typedef struct chk_region {
    char *start, *end;
} chk_region;

/* The memory behind a tensor, for a target that moves it elsewhere. */
typedef struct chk_place {
    chk_region storage;
    chk_region live; /* as much of that as will be used, and a guard zone on each side */
} chk_place;

typedef struct chk_call {
    const osm_op *op;
    const struct chk_op *reference;
    int in_place_input; /* the input that output 0 lies on, or -1 */
    int input_count, attribute_count, output_count;
    osm_tensor inputs[CHK_MAX_OPERANDS];
    osm_value attributes[CHK_MAX_OPERANDS];
    osm_tensor outputs[CHK_MAX_OPERANDS];
    chk_shape domain; /* the positions that the reference walks: one per element of a fixed-length output */
    chk_place input_places[CHK_MAX_OPERANDS], output_places[CHK_MAX_OPERANDS];
    double seconds;       /* set by a target that can tell the work from the moving of data */
    bool overran_scratch; /* set by one that lends scratch memory, and guards it */
    const char *folder;   /* where a recorded target finds this case */
} chk_call;

typedef struct chk_suite chk_suite;

typedef struct chk_op {
    const char *name;
    bool moves_data; /* if so, results are compared by bits under every standard */

    /* Sets the domain and each output's dtype and largest shape. Returns why the call must be refused, or
     * NULL. Even then the outputs must be fit to pass. An attribute of the wrong kind arrives zeroed. */
    const char *(*describe)(chk_call *call);

    /* Computes what positions [begin, begin + n) of the domain give to each output but a count, and returns
     * how many elements that is. n is at most CHK_BLOCK. With NULL `expected`, it only counts. */
    int64_t (*expect)(const chk_call *call, int64_t begin, int64_t n, chk_block *expected);

    /* Adds the samples and error inputs for one dtype of the first input. */
    void (*add_cases)(chk_suite *suite, osm_dtype dtype);

    /* Adds typical calls on `rows` times 2^16 elements, for `opsmith bench`. NULL if it moves no data. */
    void (*add_timed)(chk_suite *suite, osm_dtype dtype, int64_t rows);

    int min_rank; /* of a valid first input */

    /* Its aclnn entry point, if one is known. */
    struct {
        const char *name; /* without "aclnn" or "Inplace" */
        int max_rank;     /* 0 for the usual 8 */
    } aclnn;
} chk_op;

#define OSM_OPERATOR(name) extern const chk_op chk_op_##name;
#include "check/checked.def"
#undef OSM_OPERATOR

/* Output `index` of a call that has been made, cut to the length that its count gives. */
osm_tensor chk_result_of(const chk_call *call, int index);

/* NULL past the last. */
const chk_op *chk_op_at(size_t index);

/* Matches a name from a case file, such as "aclnnMaskedSelect" or "torch.masked.select". NULL if none does.
 */
const chk_op *chk_op_matching(const char *name, bool *in_place);

#endif
