/* How much memory there is, and the one mapping that holds every case's tensors in turn. */
#ifndef CHK_MEMORY_H
#define CHK_MEMORY_H

#include "check/base/util.h"

/* The bytes that this process can still touch: the least of what the system and each enclosing cgroup (v1 or
 * v2) have left. `root` is put before every path; it is "" outside tests. */
double chk_available_memory(const char *root);

/* Faulting pages in costs more than filling them, so they are kept from case to case. Zero it to start. */
typedef struct chk_arena {
    char *base;
    size_t mapped;
    size_t resident; /* the bytes from base that are known to be in memory */
} chk_arena;

/* Makes `bytes` addressable, without touching them. */
bool chk_arena_reserve(chk_arena *arena, size_t bytes);

/* Gives everything back. The arena can be used again. */
void chk_arena_release(chk_arena *arena);

/* Grows the stack now. Under `ulimit -v` it could fail to later, which is a SIGSEGV. */
void chk_reserve_stack(void);

#endif
