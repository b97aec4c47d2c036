/* Kinds of data and layout for a case's tensor. Each function changes the tensor, and returns it. */
#ifndef CHK_STYLES_H
#define CHK_STYLES_H

#include "check/case/case.h"

enum {
    CHK_SPECIAL_VALUES = 15
};

chk_arg *chk_with_data(chk_arg *tensor, chk_data data);
chk_arg *chk_uniform(chk_arg *tensor, double low, double high);
chk_arg *chk_thinned(chk_arg *tensor, double density);
/* Zeros, infinities, NaN and the ends of the dtype's range; for complex, every pair of them. */
chk_arg *chk_special(chk_arg *tensor);
/* Powers of two at which a dtype's range or precision ends, each with its neighbours and with the ties of
 * every float. As far as the tensor's dtype holds them, these tell one rounding from two, and saturation from
 * wrapping. */
chk_arg *chk_boundaries(chk_arg *tensor);
/* These real values, as far as the dtype holds them, repeated as often as needed. */
chk_arg *chk_listed(chk_arg *tensor, size_t count, const long double *values);
#define CHK_LISTING(...) CHK_LENGTH(((long double[]){__VA_ARGS__})), ((long double[]){__VA_ARGS__})
/* Repeats each listed element of a tensor that is not empty, so that it meets each of another's. */
chk_arg *chk_slowed(chk_arg *tensor, int64_t times);
chk_arg *chk_column_major(chk_arg *tensor);
chk_arg *chk_channels_last(chk_arg *tensor);
/* Multiplies every stride by `step`, which may be negative. */
chk_arg *chk_stepped(chk_arg *tensor, int64_t step);
/* Gives an axis a stride of 0. */
chk_arg *chk_expanded(chk_arg *tensor, int axis);

#endif
