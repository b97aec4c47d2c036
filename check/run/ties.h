/* Operators that return the indices of values, and promise no order among equal ones. */
#ifndef CHK_TIES_H
#define CHK_TIES_H

#include "check/reference/bind.h"

/* topk, sort, argsort, kthvalue, median, nanmedian and mode, however spelt, unless `stable` is set. */
bool chk_may_break_ties(const chk_case *c);

/* Whether `got` differs from the reference's indices into `input` only in which of equal values they name,
 * and names none twice. `values` are the reference's, or NULL. */
bool chk_differ_in_ties(const osm_tensor *input, const osm_tensor *values, const osm_tensor *expected,
                        const osm_tensor *got);

/* topk with `sorted` false promises no order at all. For such a case, `matched` receives the values and
 * indices in `got`, with each line ordered as the reference's values are; free their data. Returns whether
 * that moved any. */
bool chk_match_order(const chk_case *c, const osm_tensor *expected, const osm_tensor got[2],
                     osm_tensor matched[2]);

#endif
