/* Deriving one case from another: what hardening, shrinking and generating have in common. */
#ifndef CHK_EDIT_H
#define CHK_EDIT_H

#include "check/bind.h"

/* A copy that stands by itself: it has its own seed, its attributes are constants, and if it binds, its
 * arguments have their parameters' names. The data stay the same. The functions below take pinned cases. */
chk_case chk_pin_case(const chk_case *c, uint64_t seed);

/* Whether it is a call that should succeed, as far as can be told without data. */
bool chk_is_valid(const chk_case *c, chk_binding *binding);

/* The argument that lays out an output, which is added as a dense tensor if there is none. */
chk_arg *chk_output_arg(chk_case *c, const chk_binding *binding, int index);

/* Lists the storage of every input, so that cuts keep the values that they leave. */
void chk_freeze(chk_case *c);

/* Makes an input dense. A frozen one keeps its values. */
void chk_make_dense(chk_arg *tensor);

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

/* Gives one axis of a tensor another size, in the same style of layout. */
void chk_resize_axis(chk_arg *tensor, int axis, int64_t size);

/* Where the data decide whether a call is valid, changes them or a length so that it is. False if the case
 * does not bind. */
bool chk_fit_data(chk_case *c);

/* After the inputs or attributes have changed: fits the data and the outputs to them, and tells whether the
 * case is valid.
 */
bool chk_refit(chk_case *c);

/* The integer attribute at `position`, or 0. */
int64_t chk_integer_at(const chk_case *c, int position);

/* Halves the longest axes until the case has at most that many elements. False if that could not be done. */
bool chk_reduce_case(chk_case *c, int64_t elements);

#endif
