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

/* For bookkeeping, never for tensors: these exit with status 2 if memory runs out. */
__attribute__((returns_nonnull)) void *chk_allocate(size_t count, size_t size);
__attribute__((returns_nonnull)) void *chk_resize(void *memory, size_t count, size_t size);
__attribute__((returns_nonnull, format(printf, 1, 2))) char *chk_format(const char *format, ...);

/* A message of bounded length. It holds valid UTF-8 without control characters, whatever went into it, so
 * text from a case file cannot steer a terminal or break a report. */
typedef struct chk_text {
    char text[1024];
} chk_text;

/* Both return false, so that a failing function can end with them. */
__attribute__((format(printf, 2, 3))) bool chk_say(chk_text *message, const char *format, ...);
__attribute__((format(printf, 2, 3))) bool chk_append(chk_text *message, const char *format, ...);

/* "5.2 GiB" */
chk_text chk_bytes_text(double bytes);

/* "[2,3]" */
chk_text chk_list_text(int count, const int64_t *items);

double chk_seconds(void);

#endif
