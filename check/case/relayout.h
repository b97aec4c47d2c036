/* Giving a case's tensor another shape or layout. A *frozen* tensor lists all of its storage. */
#ifndef CHK_RELAYOUT_H
#define CHK_RELAYOUT_H

#include "check/case/case.h"

/* Under the case's own seed. Cuts then keep the values that they leave. */
void chk_freeze_tensor(chk_case *c, int position);

/* Where a frozen tensor holds the element at a row-major position. */
char *chk_frozen_element(const chk_arg *frozen, int64_t position);

/* A frozen tensor keeps its values. */
void chk_make_dense(chk_arg *tensor);

/* For a tensor that has been given another layout, with no stride of 0: the values that `frozen` has at the
 * same positions. Floating gaps hold NaN, so that a kernel which reads one shows it. */
void chk_keep_values(chk_arg *tensor, const chk_arg *frozen);

/* The functions below keep the layout's order of axes, directions and gaps. */

void chk_resize_axis(chk_arg *tensor, int axis, int64_t size);

/* Keeps `size` entries from `start` on. A size of 0 drops an axis of size 1. */
void chk_cut_axis(chk_arg *tensor, int axis, int64_t start, int64_t size);

/* Gives it the shape of `wanted`, whatever its rank. */
void chk_fit_output(chk_arg *output, const osm_tensor *wanted);

#endif
