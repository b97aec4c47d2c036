/* Making up cases for `opsmith gen`. */
#ifndef CHK_COMPOSE_H
#define CHK_COMPOSE_H

#include "check/reference/catalog.h"

typedef struct chk_wishes {
    int64_t count, max_elements;
    uint64_t dtypes; /* 0 for all that the operator declares */
    uint64_t seed;
} chk_wishes;

/* Fills an empty list with valid cases, which depend on the wishes alone. False if none fits them. */
bool chk_compose_cases(const chk_op *op, const chk_wishes *wishes, chk_cases *cases);

#endif
