/* For LD_PRELOAD: the allocation whose number is in FAILING_ALLOCATION fails, and creates the file
 * "allocation-failed". Each process counts on from where it was forked. */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *memory, size_t size) __asm__("__libc_realloc");

static bool fails(void) {
    static atomic_long count;
    const char *number = getenv("FAILING_ALLOCATION");
    if (!number || count++ != strtol(number, NULL, 10))
        return false;
    close(creat("allocation-failed", 0666));
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size) {
    return fails() ? NULL : real_malloc(size);
}

void *calloc(size_t count, size_t size) {
    return fails() ? NULL : real_calloc(count, size);
}

void *realloc(void *memory, size_t size) {
    return fails() ? NULL : real_realloc(memory, size);
}
