/* Bitmaps that start at any bit. Those given as words start at bit 0, and the rest of their last word is
 * 0. */
#ifndef OSM_ENGINE_BITMAP_H
#define OSM_ENGINE_BITMAP_H

#include "kernels/kernels.h"

/* Rows are worked on in blocks, whose bits lie on the stack and whose values fit the second-level cache. */
enum {
    OSM_BLOCK_ROWS = 8192,
    OSM_BLOCK_WORDS = OSM_BLOCK_ROWS / 64
};

OSM_INLINE int64_t osm_words(int64_t bits) {
    return (int64_t)(((uint64_t)bits + 63) / 64);
}

OSM_INLINE bool osm_bit(const void *bitmap, int64_t index) {
    return ((const uint8_t *)bitmap)[(uint64_t)index / 8] >> (uint64_t)index % 8 & 1;
}

/* Clears what follows the first n bits in their last word. */
OSM_INLINE void osm_trim_bits(uint64_t *words, int64_t n) {
    if (n % 64 != 0)
        words[n / 64] &= UINT64_MAX >> (64 - n % 64);
}

/* Reads only the bytes that hold bits [first, first + n), for n > 0. */
void osm_read_bits(const void *bitmap, int64_t first, int64_t n, uint64_t *words);

/* Writes bits [first, first + n) as bytes, each 0 or else not. */
void osm_unpack_bits(const void *bitmap, int64_t first, int64_t n, char *bytes);

/* Puts n bits at `first`, where all were 0. Other threads may do so on either side. */
void osm_merge_bits(const uint64_t *words, int64_t n, uint64_t *bitmap, int64_t first);

void osm_set_bits(uint64_t *bitmap, int64_t begin, int64_t end);

int64_t osm_count_bits_between(const uint64_t *bitmap, int64_t begin, int64_t end);

/* The first of bits [from, end) that is `wanted`, or else `end`. */
int64_t osm_find_bit(const uint64_t *bitmap, int64_t from, int64_t end, bool wanted);

#endif
