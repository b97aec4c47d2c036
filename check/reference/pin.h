/* Making a case independent of its file and its run. */
#ifndef CHK_PIN_H
#define CHK_PIN_H

#include "check/case/case.h"

/* A copy that stands by itself: it has its own seed, its attributes are constants, and if it binds, its
 * arguments have their parameters' names. The data stay the same. */
chk_case chk_pin_case(const chk_case *c, uint64_t seed);

#endif
