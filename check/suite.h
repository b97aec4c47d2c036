/* The built-in suite, and the words that an operator's samples are written in. */
#ifndef CHK_SUITE_H
#define CHK_SUITE_H

#include "check/op.h"

/* Every operator's samples and error inputs, in every dtype. Ids count from 0. */
void chk_build_suite(chk_cases *cases);

/* Typical calls at three sizes: in the second-level cache, in the third, and in memory. */
void chk_build_timed_suite(chk_cases *cases);

/* Each starts a case, which the calls below add to. */
void chk_sample(chk_suite *suite, const char *label);
void chk_error_input(chk_suite *suite, const char *label, osm_status status);

#define CHK_SHAPE(...) ((chk_shape){(int)CHK_LENGTH(((int64_t[]){__VA_ARGS__})), {__VA_ARGS__}})
#define CHK_RANK_0 ((chk_shape){0})

/* Enough elements for every engine to use several threads, and no multiple of a vector. */
enum {
    CHK_THREADED_ROWS = 521,
    CHK_THREADED_COLUMNS = 523
};

/* A dense tensor of random bits. The result is valid until the next argument is added. */
chk_arg *chk_tensor(chk_suite *suite, osm_dtype dtype, chk_shape shape);
void chk_int(chk_suite *suite, int64_t value);
void chk_real(chk_suite *suite, double value);
void chk_string(chk_suite *suite, const char *value);
void chk_default(chk_suite *suite);

/* Makes the first argument receive the result. */
void chk_in_place(chk_suite *suite);

/* These change a tensor's data or layout, and return it. */
chk_arg *chk_uniform(chk_arg *tensor, double low, double high);
chk_arg *chk_thinned(chk_arg *tensor, double density);
/* Zeros, infinities, NaN and the ends of the dtype's range; for complex, every pair of them. */
chk_arg *chk_special(chk_arg *tensor);
chk_arg *chk_column_major(chk_arg *tensor);
chk_arg *chk_channels_last(chk_arg *tensor);
/* Multiplies every stride by `step`, which may be negative. */
chk_arg *chk_stepped(chk_arg *tensor, int64_t step);
/* Gives an axis a stride of 0. */
chk_arg *chk_expanded(chk_arg *tensor, int axis);

#endif
