/* The operators that have a reference. */
#ifndef CHK_CATALOG_H
#define CHK_CATALOG_H

#include "check/reference/op.h"

/* NULL past the last. */
const chk_op *chk_op_at(size_t index);

/* Matches a name from a case file, such as "aclnnMaskedSelect" or "torch.masked.select". NULL if none
 * does. */
const chk_op *chk_op_matching(const char *name, bool *in_place);

#endif
