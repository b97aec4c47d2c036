/* The samples of pixel_shuffle and pixel_unshuffle, which mirror each other. */
#ifndef CHK_PIXELS_H
#define CHK_PIXELS_H

#include "check/reference/op.h"

/* Turns the shape (..., C, H, W) into that of an input which holds C images of H by W squares. */
typedef void chk_square_fn(chk_shape *shape, int64_t factor);

void chk_add_pixel_cases(chk_suite *suite, osm_dtype dtype, chk_square_fn *to_input);
void chk_add_timed_pixels(chk_suite *suite, osm_dtype dtype, int64_t rows);

#endif
