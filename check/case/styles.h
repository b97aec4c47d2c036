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
chk_arg *chk_column_major(chk_arg *tensor);
chk_arg *chk_channels_last(chk_arg *tensor);
/* Multiplies every stride by `step`, which may be negative. */
chk_arg *chk_stepped(chk_arg *tensor, int64_t step);
/* Gives an axis a stride of 0. */
chk_arg *chk_expanded(chk_arg *tensor, int axis);

#endif
