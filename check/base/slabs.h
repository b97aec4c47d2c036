/* The checker's own threading, so that a fault in the library's cannot hide itself. */
#ifndef CHK_SLABS_H
#define CHK_SLABS_H

#include "check/base/util.h"

enum {
    CHK_SLAB = 1 << 18,
    CHK_MAX_WORKERS = 64
};

typedef void chk_slab_fn(void *job, int64_t begin, int64_t n, int worker);

/* Calls `run` on each CHK_SLAB of the range [0, total). */
void chk_for_each_slab(int64_t total, chk_slab_fn *run, void *job);

#endif
