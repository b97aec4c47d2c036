/* Making a case's data. An element depends on the seed, the case's id, the input's position and its own index
 * in the storage, and on nothing else. */
#ifndef CHK_GENERATE_H
#define CHK_GENERATE_H

#include "check/case/case.h"

/* Writes the first `count` elements of the storage of argument `position`. */
void chk_generate(const chk_case *c, int position, uint64_t seed, int64_t count, void *storage);

/* Writes element `index` of that storage, without making all that come before. */
void chk_generate_one(const chk_case *c, int position, uint64_t seed, int64_t index, void *element);

/* The real part of the number at `position`. */
long double chk_generate_number(const chk_case *c, int position, uint64_t seed);

#endif
