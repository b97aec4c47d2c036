/* Byte-shuffle tables that the vector kernels share. They are filled before any kernel runs. */
#ifndef OSM_KERNELS_SHUFFLES_H
#define OSM_KERNELS_SHUFFLES_H

#include <stdalign.h>
#include <stdint.h>

typedef struct osm_shuffle_tables {
    /* Row b lists the set bits of b. Tables beat pext, which is very slow before Zen 3. */
    alignas(64) uint8_t set_bits[256][8];
    /* Row b lists its set bits, and then its clear ones. */
    uint8_t set_first[256][8];
    /* set_bits with each i spelled 2i, 2i + 1, for lanes twice as wide as the shuffle's. */
    uint8_t set_pairs[256][16];
    /* The reverse of set_bits and set_pairs: where each lane finds its element among the packed ones, or 0x80
     * if its bit is clear. */
    uint8_t ranks[256][8];
    uint8_t rank_pairs[256][16];
    /* [width slot][out][in]: what 16-byte vector `in` gives to vector `out` when three are interleaved. An
     * index of 0x80 selects zero. */
    uint8_t interleave3[4][3][3][16];
} osm_shuffle_tables;

extern __attribute__((visibility("hidden"))) osm_shuffle_tables osm_shuffles;

void osm_shuffles_init(void);

#endif
