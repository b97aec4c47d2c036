/* The dtype of a result, by PyTorch's rules or NumPy's. */
#ifndef CHK_PROMOTION_H
#define CHK_PROMOTION_H

#include "check/reference/op.h"

/* Whether an input is a number, or by PyTorch's rules a bound of clamp that has rank 0 beside one. */
bool chk_counts_as_number(const chk_call *call, int index);

/* Whether NumPy's rules hold, and an input is a number outside the range of an integer result. */
bool chk_has_refused_integer(const chk_call *call, osm_dtype promoted);

/* What the inputs that hold values promote to. OSM_NO_DTYPE if they have nothing in common. */
osm_dtype chk_promote(const chk_call *call);

/* The dtype in which elements of this one are divided: itself, if it is floating. */
osm_dtype chk_quotient_dtype(const chk_call *call, osm_dtype dtype);

#endif
