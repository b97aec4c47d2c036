/* Turning elements into integers that sort as they do. */
#ifndef OSM_KERNELS_KEY_LOOPS_H
#define OSM_KERNELS_KEY_LOOPS_H

#include "kernels/bodies/casts.h"
#include "kernels/folds.h"

#define LOOPS "kernels/loops/key_of_width.h"
#include "kernels/loops/each_width.h"

#endif
