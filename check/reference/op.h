/* What the checker knows about an operator: its definition, and cases for it. A reference is the plainest
 * code that computes the definition. It shares no iterator, kernel or conversion with the library, and it
 * streams. */
#ifndef CHK_OP_H
#define CHK_OP_H

#include "check/case/words.h"
#include "opsmith/registry.h"

enum {
    CHK_MAX_ENTRIES = 64 /* a call's inputs, with each tensor of a list */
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
    int in_place_input;    /* the input that output 0 lies on, or -1 */
    int main_input;        /* the first that holds values: a tensor, if any does */
    uint64_t value_inputs; /* a bit for each that does, and is not absent */
    osm_promotion promotion;
    int length_axis;   /* of an output of variable length */
    unsigned unwanted; /* a bit for each output that the attributes leave empty */
    int input_count, attribute_count, output_count;
    osm_tensor
        inputs[CHK_MAX_ENTRIES]; /* an absent one is zeroed, and a number has its data from the start */
    osm_value attributes[OSM_MAX_OPERANDS];
    osm_tensor outputs[OSM_MAX_OPERANDS];
    chk_shape domain; /* the positions that the reference walks: one per element of a fixed-length output */
    chk_place input_places[CHK_MAX_ENTRIES], output_places[OSM_MAX_OPERANDS];
    osm_status refusal;   /* what `describe` says the status must be, if not OSM_ERR_ARGUMENT */
    int64_t count;        /* what a count output should receive, once the data exist */
    void *notes;          /* the reference's own, from its pre-pass; freed after the call */
    double seconds;       /* set by a target that can tell the work from the moving of data */
    bool overran_scratch; /* set by one that guards other memory, and has said which in its refusal */
    bool has_raised;      /* set by one in Python, whose refusal is no NotImplementedError */
    bool is_aliased;      /* set by one that returns its results, if one of them shares an input's memory */
    uint8_t poison;       /* of the outputs */
    const struct chk_binding *binding; /* that it was made from */
    const char *folder;                /* where a recorded target finds this case */
} chk_call;

/* One element of a gradient. */
typedef struct chk_slope {
    double parts[2];
    double bound; /* as `error_bound` gives it */
} chk_slope;

typedef struct chk_op {
    const char *name;
    bool moves_data; /* if so, results of the input's dtype are compared by bits under every standard */

    /* Sets the domain and each output's dtype and largest shape. Returns why the call must be refused, or
     * NULL. Even then the outputs must be fit to pass. An attribute of the wrong kind arrives zeroed, and so
     * does an output that the case does not lay out. */
    const char *(*describe)(chk_call *call);

    /* Computes what positions [begin, begin + n) of the domain give to each output but a count, and returns
     * how many elements that is. n is at most CHK_BLOCK. They continue the result in row-major order. With
     * NULL `expected`, a selection only counts. */
    int64_t (*expect)(const chk_call *call, int64_t begin, int64_t n, chk_block *expected);

    /* Like `add_cases`, for the cases with ids below 3000000. Those are numbered across operators, so none
     * can be added or changed. */
    void (*add_frozen_cases)(chk_suite *suite, osm_dtype dtype);

    /* Adds typical calls on `rows` times 2^16 elements, for `opsmith bench`. NULL if it moves no data. */
    void (*add_timed)(chk_suite *suite, osm_dtype dtype, int64_t rows);

    int block; /* the millions of its cases' ids: a number from 3 that no other operator has had */

    /* Adds samples and error inputs for one declared dtype of the first input that holds values. A sample
     * that `describe` refuses is an error input. May be NULL. */
    void (*add_cases)(chk_suite *suite, osm_dtype dtype);

    int min_rank; /* of a valid first input */

    /* The rest is optional. */

    /* Looks at the data before `expect` does, and may set the call's count and notes. Returns why the call
     * must be refused, or NULL. Without it, a selection's count is the number of its elements. */
    const char *(*prepass)(chk_call *call);
    int note_bytes; /* that it takes for each position, if that is much */

    /* After a pinned case was edited: changes its inputs so that the pre-pass will accept them. */
    void (*fit_data)(chk_case *c, const chk_call *call, const int *input_args);

    /* How many steps of its dtype Opsmith's own output 0 may be from the reference. Otherwise it is none. */
    uint64_t (*allowance)(const chk_call *call);

    /* For a result that is not defined to the bit: how far each part of that element may be from the
     * reference. Infinite where nothing is promised. */
    long double (*error_bound)(const chk_call *call, int64_t position);

    /* Where the definition leaves a choice: whether that element of output 0 may be this one. */
    bool (*admits)(const chk_call *call, int64_t position, const void *element);

    /* If the outputs differ in length: the dense elements of one after the first, which `expect` then leaves
     * out. */
    void *(*whole_output)(const chk_call *call, int output);

    /* Fills in the gradient of each element of an input. With neither this nor a derivative, it follows from
     * how the operator moves data. */
    void (*pull_back)(const chk_call *call, int input, const osm_tensor *grad, chk_slope *slopes);

    /* Of a root: factor * result^power. */
    struct {
        double factor;
        int power;
    } derivative;

    bool converts; /* whether it only gives its input's elements in the output's dtype */

    bool reads_nothing; /* but its input's shape and dtype */

    /* What pointwise.h or reduction.h need to know. With either, the suite adds the usual samples. */
    const struct chk_pointwise *pointwise;
    const struct chk_reduction *reduction;
} chk_op;

/* For `describe`: returns `why`, and sets the call's refusal. */
const char *chk_refuse(chk_call *call, osm_status status, const char *why);

/* Of a number, as its `as` holds it. */
osm_dtype chk_dtype_of_value(const osm_value *number);

/* The parameter that is number `index` of its role, or NULL. */
const osm_param *chk_param_at(const osm_op *op, osm_role role, int index);

static inline bool chk_param_is(const osm_param *param, osm_param_flag flag) {
    return (osm_param_flags(param) & flag) != 0;
}

static inline bool chk_param_allows(const osm_param *param, osm_dtype dtype) {
    return (osm_param_dtypes(param) >> dtype & 1) != 0;
}

/* The axis of an output whose length is the count, or -1 if it has none. */
int chk_counted_axis(const chk_call *call, int index);

/* Output `index` of a call that has been made, cut to the length that its count gives. */
osm_tensor chk_result_of(const chk_call *call, int index);

/* The same, cut to the length that the reference expects. */
osm_tensor chk_expected_part(const chk_call *call, int index);

/* Whether output 0 must hold the very bits of inputs. */
bool chk_moves_bits(const chk_call *call);

/* The name that stands for the call out of place: the operator's, less a final underscore. */
chk_text chk_base_name(const chk_op *op);

#endif
