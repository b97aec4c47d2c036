/* Changing the sizes of a pinned case: what hardening, shrinking and generating have in common. */
#ifndef CHK_CUT_H
#define CHK_CUT_H

#include "check/reference/bind.h"

/* Which other axes change along with the one that is cut. */
typedef enum chk_tie {
    CHK_TIE_BROADCAST,  /* those of its size, as far from the last axis */
    CHK_TIE_SIZE,       /* all of its size */
    CHK_TIE_ATTRIBUTES, /* those, and integer attributes of that value */
    CHK_TIE_NONE,
    CHK_TIES
} chk_tie;

typedef struct chk_cut {
    int position, axis;
    chk_tie tie;
    int64_t start, size; /* what is kept. A size of 0 drops an axis of size 1. Unless frozen, it may grow */
    int attribute;       /* the position of an integer that changes too, if `value` is not 0 */
    int64_t value;
} chk_cut;

/* Layouts keep their order of axes, directions and gaps, and outputs follow. False if the result is not
 * valid; it is then freed. */
bool chk_cut_case(const chk_case *c, chk_cut cut, chk_case *result);

/* The integer attribute at `position`, or 0. */
int64_t chk_integer_at(const chk_case *c, int position);

/* Halves the longest axes until the case has at most that many elements. False if that could not be done. */
bool chk_reduce_case(chk_case *c, int64_t elements);

#endif
