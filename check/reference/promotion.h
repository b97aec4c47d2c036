/* The dtype of a result, by PyTorch's rules or NumPy's. */
#ifndef CHK_PROMOTION_H
#define CHK_PROMOTION_H

#include "check/reference/op.h"

/* What the inputs that hold values promote to. OSM_NO_DTYPE if they have nothing in common. */
osm_dtype chk_promote(const chk_call *call);

/* The dtype in which elements of this one are divided: itself, if it is floating. */
osm_dtype chk_quotient_dtype(const chk_call *call, osm_dtype dtype);

#endif
