/* The reference for gradients. For an operator that only moves data, it is derived from the forward
 * reference. */
#ifndef CHK_GRADIENT_H
#define CHK_GRADIENT_H

#include "check/reference/bind.h"

/* Whether an input has a gradient, and either asks for it or none does. */
bool chk_wants_gradient(const chk_binding *binding, int input);

/* Whether any input wants one. */
bool chk_has_gradients(const chk_binding *binding, chk_text *reason);

/* The output that the library's gradient reads, or else 0. */
int chk_saved_output(const chk_binding *binding);

typedef struct chk_gradient {
    const chk_binding *binding;
    int input;
    osm_tensor result; /* of the forward reference: dense, and cut to its length */
    osm_tensor saved;  /* likewise for the saved output, which may be that one */
    /* If the operator moves data: for each element of the result, 1 + the input's that it is, or else 0. */
    int64_t *origins;
    int64_t most_terms; /* in the sum for any one element of the input */
} chk_gradient;

/* For a valid call that has its data. */
chk_gradient chk_open_gradient(const chk_binding *binding, int input);
void chk_close_gradient(chk_gradient *gradient);

/* The gradient for `grad`, for each element of the input. Free it. */
chk_slope *chk_expect_gradient(const chk_gradient *gradient, const osm_tensor *grad);

/* One element of it, by central differences of the forward reference in fp64, with the error that they may
 * have. False where they say nothing: in other dtypes, for extreme values, beside a branch cut, and where
 * arithmetic is flat. */
bool chk_finite_differences(const chk_gradient *gradient, const osm_tensor *grad, int64_t position,
                            long double *parts, long double *error);

/* The real and imaginary parts at one position of a floating tensor. */
void chk_load_parts(const osm_tensor *tensor, int64_t position, long double *parts);

#endif
