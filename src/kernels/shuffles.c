#include "kernels/shuffles.h"

#include <string.h>

osm_shuffle_tables osm_shuffles;

static void list_set_bits(int byte) {
    size_t lane = 0;
    for (int bit = 0; bit < 8; bit++) {
        if ((byte >> bit & 1) == 0)
            continue;
        osm_shuffles.set_bits[byte][lane] = (uint8_t)bit;
        osm_shuffles.set_pairs[byte][2 * lane] = (uint8_t)(2 * bit);
        osm_shuffles.set_pairs[byte][2 * lane + 1] = (uint8_t)(2 * bit + 1);
        osm_shuffles.ranks[byte][bit] = (uint8_t)lane;
        osm_shuffles.rank_pairs[byte][2 * bit] = (uint8_t)(2 * lane);
        osm_shuffles.rank_pairs[byte][2 * bit + 1] = (uint8_t)(2 * lane + 1);
        osm_shuffles.set_first[byte][lane++] = (uint8_t)bit;
    }
    for (int bit = 0; bit < 8; bit++)
        if ((byte >> bit & 1) == 0)
            osm_shuffles.set_first[byte][lane++] = (uint8_t)bit;
}

void osm_shuffles_init(void) {
    memset(osm_shuffles.ranks, 0x80, sizeof osm_shuffles.ranks);
    memset(osm_shuffles.rank_pairs, 0x80, sizeof osm_shuffles.rank_pairs);
    for (int byte = 0; byte < 256; byte++)
        list_set_bits(byte);
    memset(osm_shuffles.interleave3, 0x80, sizeof osm_shuffles.interleave3);
    for (int slot = 0; slot < 4; slot++) {
        const int width = 1 << slot;
        for (int byte = 0; byte < 48; byte++) {
            const int element = byte / width;
            osm_shuffles.interleave3[slot][byte / 16][element % 3][byte % 16] =
                (uint8_t)(element / 3 * width + byte % width);
        }
    }
}
