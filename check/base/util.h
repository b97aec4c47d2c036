/* Small helpers for the whole checker. */
#ifndef CHK_UTIL_H
#define CHK_UTIL_H

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define CHK_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* Compiles plain loops a second time for AVX2. They use only IEEE operations, so both give the same bits. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define CHK_VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define CHK_VECTORISED
#endif

static inline int64_t chk_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t chk_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

/* Calls the handler, if there is one, and then exits with status 2. A handler may throw a C++ exception
 * instead. That leaks what the abandoned frames had allocated, unless its variable is a scoped one. */
__attribute__((noreturn)) void chk_out_of_memory(void);
extern void (*chk_shortage_handler)(void);

/* For bookkeeping, never for tensors: these end in chk_out_of_memory if they fail. The first checks what
 * another allocator returned. */
__attribute__((returns_nonnull)) void *chk_allocated(void *memory);
__attribute__((returns_nonnull)) void *chk_allocate(size_t count, size_t size);
__attribute__((returns_nonnull)) void *chk_resize(void *memory, size_t count, size_t size);
__attribute__((returns_nonnull, format(printf, 1, 2))) char *chk_format(const char *format, ...);

/* For a variable whose text is freed however its scope is left. */
#define CHK_SCOPED_TEXT __attribute__((cleanup(chk_free_text)))
void chk_free_text(char **text);

/* A string that is written through `file`. Its end returns all of it, to be freed. */
typedef struct chk_new_text {
    FILE *file;
    char *bytes;
    size_t length;
} chk_new_text;

void chk_begin_text(chk_new_text *text);
char *chk_end_text(chk_new_text *text);

/* A message of bounded length. It holds valid UTF-8 without control characters, whatever went into it, so
 * text from a case file cannot steer a terminal or break a report. */
typedef struct chk_text {
    char text[1024];
} chk_text;

/* Both return false, so that a failing function can end with them. */
__attribute__((format(printf, 2, 3))) bool chk_say(chk_text *message, const char *format, ...);
__attribute__((format(printf, 2, 3))) bool chk_append(chk_text *message, const char *format, ...);

/* What is doubtful in a file that still opens. When there are too many, the last text counts the rest. */
typedef struct chk_warnings {
    size_t count;
    chk_text texts[8];
} chk_warnings;

/* The text to fill in, or NULL if this one is only counted. */
chk_text *chk_add_warning(chk_warnings *warnings);

/* NULL past the last. */
const char *chk_warning_at(const chk_warnings *warnings, size_t index);

/* "5.2 GiB" */
chk_text chk_bytes_text(double bytes);

/* "[2,3]" */
chk_text chk_list_text(int count, const int64_t *items);

double chk_seconds(void);

#endif
