/* What the references of pointwise arithmetic share. Each gives only its result at one position. */
#ifndef CHK_POINTWISE_H
#define CHK_POINTWISE_H

#include "check/reference/exact.h"
#include "check/reference/op.h"

/* How operands are converted, and which dtype the result has. */
typedef enum chk_typing {
    CHK_PROMOTED,  /* all are cast to the promoted dtype, which is the result's */
    CHK_PRODUCT,   /* the same, but by PyTorch's rules a second operand of rank 0 has at least fp32 */
    CHK_QUOTIENT,  /* the same as a product, in a floating dtype */
    CHK_MAGNITUDE, /* the result has the dtype of the promoted one's parts */
    CHK_EXTREMUM,  /* as promoted, but an integer number saturates */
    CHK_PREDICATE, /* the result is bool, and the operands keep their values */
    CHK_COMPARISON /* the same, but a floating number is rounded to a floating tensor's dtype */
} chk_typing;

typedef struct chk_point {
    const chk_call *call;
    osm_dtype dtype;               /* the promoted one */
    chk_exact x[OSM_MAX_OPERANDS]; /* the inputs; 0 where one is absent */
    chk_exact factor;              /* attribute 0, if there is one, converted like a product's number */
} chk_point;

typedef struct chk_pointwise {
    chk_typing typing;

    /* Rounding or wrapping this to the result's dtype must give the result. */
    chk_exact (*value)(const chk_point *p);

    /* The rest is optional. */

    /* What one position adds to the gradient of an input. */
    chk_exact (*gradient)(const chk_point *p, int input, chk_exact grad);

    /* As `describe`, for what the declaration and the promotion do not refuse. */
    const char *(*problem)(chk_call *call, osm_dtype promoted);

    /* As `error_bound`, where the promoted dtype is complex. */
    long double (*complex_bound)(const chk_point *p, chk_exact value);
} chk_pointwise;

const char *chk_describe_pointwise(chk_call *call);
int64_t chk_expect_pointwise(const chk_call *call, int64_t begin, int64_t n, chk_block *expected);
long double chk_bound_pointwise(const chk_call *call, int64_t position);
void chk_pull_back_pointwise(const chk_call *call, int input, const osm_tensor *grad, chk_slope *slopes);

/* The fields of a chk_op, from those of a chk_pointwise. */
#define CHK_POINTWISE(...)                                                                                   \
    .describe = chk_describe_pointwise, .expect = chk_expect_pointwise, .error_bound = chk_bound_pointwise,  \
    .pull_back = chk_pull_back_pointwise, .pointwise = &(const chk_pointwise) {                              \
        __VA_ARGS__                                                                                          \
    }

/* Whether the operands are finite, and so far from the ends of fp64 that no few products of them get
 * there. */
bool chk_is_moderate(const chk_point *p);

#endif
