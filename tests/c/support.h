/* What the C tests share. */
#ifndef TEST_SUPPORT_H
#define TEST_SUPPORT_H

#include <stdbool.h>

#include "opsmith/opsmith.h"

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define SHAPE(...) (int32_t) LENGTH(((int64_t[]){__VA_ARGS__})), ((int64_t[]){__VA_ARGS__})

/* One fixed sequence per test program. */
uint64_t random_bits(void);
int64_t random_between(int64_t low, int64_t high);
void random_bytes(void *memory, size_t bytes);

/* ctest hides what a passing test prints, so the Makefile repeats these lines. */
void say_skipped(const char *what, const char *reason);

/* Memory between two pages that fault when touched. */
typedef struct guarded {
    char *start, *end;
} guarded;

guarded map_guarded(size_t bytes);
void unmap_guarded(guarded memory);

/* For whole pages, which stay readable. */
void set_writable(void *pages, size_t bytes, bool is_writable);

/* On a thread with the 128 KiB of stack that docs/c-api.md asks for, or more under AddressSanitizer. */
void run_on_small_stack(void *(*run)(void *), void *argument);

/* Never NULL; zeroed. */
void *allocate(size_t bytes);

/* NULL if the CPU or OPSMITH_ISA rules the ISA out. The context lives as long as the program. */
osm_context *context_for(osm_isa isa, int threads);

/* How many loops those contexts have shared among threads so far. */
long threaded_loops(void);

/* The best ISA here, on that many threads. Destroy it. */
osm_context *new_context(int threads);

#endif
