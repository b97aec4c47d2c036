/* A float that no integer of the result's dtype can hold. Opsmith saturates it, but C leaves it undefined,
 * and other libraries give what their hardware does. */
#ifndef CHK_OVERFLOW_H
#define CHK_OVERFLOW_H

#include "check/reference/bind.h"

/* After a cast or a copy: puts the reference's value wherever the result is another that hardware gives. */
void chk_excuse_overflows(const chk_binding *binding, const chk_call *made);

#endif
