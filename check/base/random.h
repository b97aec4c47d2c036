/* Counter-based random numbers: any batch can be made by itself, on any thread. Stored case files depend on
 * every detail here, so golden hashes pin it. */
#ifndef CHK_RANDOM_H
#define CHK_RANDOM_H

#include "check/base/util.h"

enum {
    CHK_BATCH_COUNTERS = 64,
    CHK_BATCH_WORDS = 4 * CHK_BATCH_COUNTERS,
    CHK_THREEFRY_ROUNDS = 12
};

typedef struct chk_stream {
    uint64_t seed;
    int64_t id;
    uint32_t position; /* of the input in its case */
    uint32_t purpose;
} chk_stream;

/* Threefry4x32 with the key (seed, id) and the counters (64 * batch + i, position, purpose), low halves
 * first. Output j of counter i is words[64 * j + i]. */
void chk_random_words(const chk_stream *stream, int64_t batch, uint32_t *words);

/* CHK_BATCH_WORDS normal values, by Box and Muller's method. */
void chk_random_normals(const chk_stream *stream, int64_t batch, double mean, double std, double *values);

#endif
