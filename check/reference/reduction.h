/* What the references of reductions and scans share. Each gives only how it folds one slice, which is the
 * elements that differ only along the axes of attribute 0. */
#ifndef CHK_REDUCTION_H
#define CHK_REDUCTION_H

#include "check/reference/exact.h"
#include "check/reference/op.h"

/* A sum of more than twice a double's precision. */
typedef struct chk_sum {
    long double high, low;
    double beyond; /* the sum of the infinities and NaNs */
} chk_sum;

/* What is known of a slice so far. It starts zeroed, but for the dtype. */
typedef struct chk_fold {
    osm_dtype dtype; /* of the result */
    int64_t count;   /* of the elements taken, without the one being taken */
    chk_sum parts[2];
    long double magnitudes; /* the sum of the finite parts' */
    uint64_t wrapped;       /* the sum of integers */
    long double best;
    int64_t place, ties; /* of the first that is the best, and how many are equal to it or true */
} chk_fold;

typedef struct chk_reduction {
    /* Of the result. OSM_NO_DTYPE refuses self's. */
    osm_dtype (*dtype)(const chk_call *call, osm_dtype self);
    void (*take)(chk_fold *fold, chk_exact x);
    chk_exact (*value)(const chk_fold *fold);

    /* The rest is optional. */

    /* What the element x of a whole slice gets of the gradient of its result. */
    chk_exact (*gradient)(const chk_fold *fold, chk_exact x, chk_exact grad);
    long double (*bound)(const chk_fold *fold); /* as `error_bound` */
    bool needs_elements;                        /* whether an empty slice is refused */
    bool scans; /* whether there is a result after each element. Its gradient is the scan in reverse */
} chk_reduction;

const char *chk_describe_reduction(chk_call *call);
const char *chk_prepass_reduction(chk_call *call);
int64_t chk_expect_reduction(const chk_call *call, int64_t begin, int64_t n, chk_block *expected);
long double chk_bound_reduction(const chk_call *call, int64_t position);
void chk_pull_back_reduction(const chk_call *call, int input, const osm_tensor *grad, chk_slope *slopes);

/* A result, as the pre-pass notes it. */
typedef struct chk_folded {
    _Alignas(8) char element[16];
    double bound;
} chk_folded;

/* The fields of a chk_op, from those of a chk_reduction. */
#define CHK_REDUCTION(...)                                                                                   \
    .describe = chk_describe_reduction, .prepass = chk_prepass_reduction, .note_bytes = sizeof(chk_folded),  \
    .expect = chk_expect_reduction, .error_bound = chk_bound_reduction,                                      \
    .pull_back = chk_pull_back_reduction, .reduction = &(const chk_reduction) {                              \
        __VA_ARGS__                                                                                          \
    }

#endif
