#include "check/base/checksum.h"

#include <string.h>

#include <stdatomic.h>

#include "check/base/slabs.h"

enum {
    LANES = 8
};

typedef struct checksum_job {
    const uint64_t *words;
    _Atomic uint64_t total;
} checksum_job;

/* Each step is a bijection of the running value, so no later word can hide a change. */
CHK_VECTORISED static uint64_t mix_lines(const uint64_t *words, int64_t lines) {
    uint64_t lanes[LANES] = {0}, mixed = 0;
    for (int64_t line = 0; line < lines; line++)
        for (int i = 0; i < LANES; i++)
            lanes[i] = (lanes[i] ^ lanes[i] >> 7) + words[line * LANES + i];
    for (int i = 0; i < LANES; i++)
        mixed = (mixed ^ mixed >> 29) * 0x9e3779b97f4a7c15U + lanes[i];
    return mixed;
}

static void add_slab(void *job_pointer, int64_t begin, int64_t n, int worker) {
    (void)worker;
    checksum_job *job = job_pointer;
    job->total += mix_lines(job->words + begin, n / LANES) * (2 * (uint64_t)begin + 1);
}

uint64_t chk_checksum(const void *start, int64_t lines) {
    checksum_job job = {start};
    chk_for_each_slab(lines * LANES, add_slab, &job);
    return job.total;
}

uint64_t chk_digest(uint64_t hash, const void *bytes, size_t count) {
    for (size_t done = 0; done < count; done += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + done, count - done < sizeof word ? count - done : sizeof word);
        hash = (hash + word + 1) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 29;
    }
    return hash;
}
