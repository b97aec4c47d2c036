#include "check/base/random.h"

#include <math.h>

static inline uint32_t rotate(uint32_t word, int places) {
    return word << places | word >> (32 - places);
}

CHK_VECTORISED void chk_random_words(const chk_stream *stream, int64_t batch, uint32_t *restrict words) {
    static const int turns[8][2] = {{10, 26}, {11, 21}, {13, 27}, {23, 5},
                                    {6, 20},  {17, 11}, {25, 10}, {18, 20}};
    const uint64_t id = (uint64_t)stream->id, first = (uint64_t)batch * CHK_BATCH_COUNTERS;
    uint32_t key[5] = {(uint32_t)stream->seed, (uint32_t)(stream->seed >> 32), (uint32_t)id,
                       (uint32_t)(id >> 32)};
    key[4] = 0x1bd11bda ^ key[0] ^ key[1] ^ key[2] ^ key[3];
    const uint32_t position = stream->position, purpose = stream->purpose;

    for (uint32_t i = 0; i < CHK_BATCH_COUNTERS; i++) {
        uint32_t x[4] = {(uint32_t)first + i + key[0], (uint32_t)(first >> 32) + key[1], position + key[2],
                         purpose + key[3]};
#pragma GCC unroll 12
        for (uint32_t round = 0; round < CHK_THREEFRY_ROUNDS; round++) {
            const int a = round % 2 == 0 ? 1 : 3, b = 4 - a;
            x[0] += x[a];
            x[a] = rotate(x[a], turns[round % 8][0]) ^ x[0];
            x[2] += x[b];
            x[b] = rotate(x[b], turns[round % 8][1]) ^ x[2];
            if (round % 4 == 3) {
                const uint32_t injection = round / 4 + 1;
                x[0] += key[injection % 5];
                x[1] += key[(injection + 1) % 5];
                x[2] += key[(injection + 2) % 5];
                x[3] += key[(injection + 3) % 5] + injection;
            }
        }
        for (uint32_t j = 0; j < 4; j++)
            words[j * CHK_BATCH_COUNTERS + i] = x[j];
    }
}

typedef union pun {
    float value;
    uint32_t bits;
} pun;

/* The C library's log and sin differ between systems and do not vectorise, so these use series. */

/* -2 ln u, for u in (0, 1]. With u = m 2^e and m near 1, ln m = 2 atanh((m - 1) / (m + 1)). */
static inline float squared_radius(float u) {
    const int32_t exponent = (int32_t)(((pun){u}.bits + (0x3f800000 - 0x3f3504f3)) >> 23) - 127;
    const float m = (pun){.bits = (pun){u}.bits - ((uint32_t)exponent << 23)}.value;
    const float s = (m - 1) / (m + 1), z = s * s;
    const float log_m = s * (2 + z * (2.0F / 3 + z * (2.0F / 5 + z * (2.0F / 7))));
    return -2 * (log_m + (float)exponent * 0.69314718F);
}

CHK_VECTORISED void chk_random_normals(const chk_stream *stream, int64_t batch, double mean, double std,
                                       double *restrict values) {
    enum {
        PAIRS = CHK_BATCH_WORDS / 2
    };
    uint32_t words[CHK_BATCH_WORDS];
    chk_random_words(stream, batch, words);
    for (int i = 0; i < PAIRS; i++) {
        const float radius = sqrtf(squared_radius(((float)(int32_t)(words[i] >> 1) + 0.5F) * 0x1p-31F));
        /* An angle within a quarter turn around 0; two more bits mirror it into the other three. */
        const uint32_t turn = words[PAIRS + i];
        const float angle = (float)(int32_t)(turn & ~3U) * (0.78539816F * 0x1p-31F), z = angle * angle;
        const float sine = angle * (1 - z * (1.0F / 6 - z * (1.0F / 120 - z * (1.0F / 5040))));
        const float cosine = 1 - z * (0.5F - z * (1.0F / 24 - z * (1.0F / 720 - z * (1.0F / 40320))));
        const float signed_cosine = (pun){.bits = (pun){cosine}.bits ^ turn << 31}.value;
        const bool swaps = (turn & 2) != 0;
        values[i] = mean + std * (double)(radius * (swaps ? sine : signed_cosine));
        values[PAIRS + i] = mean + std * (double)(radius * (swaps ? signed_cosine : sine));
    }
}
