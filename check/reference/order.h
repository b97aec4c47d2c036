/* What the references of sorting, searching and scattering share. */
#ifndef CHK_ORDER_H
#define CHK_ORDER_H

#include "check/reference/samples.h"

/* Negative, zero or positive. -0 equals 0, and every NaN equals every other and is above all else. */
int chk_compare_in_order(long double a, long double b);

/* All the elements of a real tensor, in row-major order. Free them. */
long double *chk_load_all(const osm_tensor *tensor);

/* Of `count` entries, each `length` values that lie `step` apart from values[i * apart] on: their numbers, in
 * stable lexicographic order. Free them. */
typedef struct chk_entries {
    const long double *values;
    int64_t count, apart;
    int64_t length, step;
    bool descending;
} chk_entries;
int64_t *chk_sort_entries(const chk_entries *entries);
int chk_compare_entries(const chk_entries *entries, int64_t a, int64_t b);

/* For a pre-pass that computes whole results, and keeps them in its notes: the first makes room, and the
 * second finds an output's dense elements there. The third is the `expect` that goes with them. */
void chk_open_results(chk_call *call);
void *chk_noted_result(const chk_call *call, int output);
int64_t chk_expect_noted(const chk_call *call, int64_t begin, int64_t n, chk_block *expected);

enum {
    CHK_ORDER_NOTE_BYTES = 96
};

/* Values to be put in order along an axis. */
typedef struct chk_unordered {
    chk_shape shape;
    int dim;
    chk_style_fn *style;
    int turn; /* its number, by which an operator can vary its other arguments */
} chk_unordered;

/* For each of the usual ones: starts a sample, adds the tensor, and has `add` give the rest. */
void chk_add_order_samples(chk_suite *suite, osm_dtype dtype,
                           void (*add)(chk_suite *suite, osm_dtype dtype, const chk_unordered *values));

/* Few distinct values, with both zeros and NaN. */
chk_arg *chk_tied(chk_arg *tensor);

#endif
