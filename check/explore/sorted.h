#ifndef CHK_SORTED_H
#define CHK_SORTED_H

#include "check/case/case.h"

/* Whether it is an outside case of searchsorted or bucketize whose sequence does not ascend. The result then
 * depends on a kernel's very steps, and PyTorch does not refuse it. */
bool chk_searches_unsorted(const chk_case *c);

#endif
