/* The steps of loops/words.h, on one word at a time. */
#ifndef OSM_KERNELS_SCALAR_WORDS_H
#define OSM_KERNELS_SCALAR_WORDS_H

#include <stdint.h>

typedef uint64_t vector;
enum {
    VECTOR_BYTES = 0
};

#include "kernels/loops/words.h"

OSM_INLINE vector splat_word(uint64_t word, int width) {
    (void)width;
    return word;
}

OSM_INLINE vector load_words(const char *src, int width) {
    return osm_load_bits(src, (size_t)width);
}

OSM_INLINE void store_words(char *dst, vector words, int width) {
    osm_store_bits(dst, words, (size_t)width);
}

OSM_INLINE vector load_first(const char *src, int64_t n, int width) {
    return n > 0 ? load_words(src, width) : UINT64_MAX;
}

OSM_INLINE void store_first(char *dst, int64_t n, vector words, int width) {
    if (n > 0)
        store_words(dst, words, width);
}

OSM_INLINE vector lesser_words(vector a, vector b, int width) {
    (void)width;
    return a < b ? a : b;
}

/* Not by a second choice, which compilers would join with the first into a branch. */
OSM_INLINE vector greater_words(vector a, vector b, int width) {
    return a ^ b ^ lesser_words(a, b, width);
}

OSM_INLINE vector swap_lanes(vector words, int partner, int width) {
    (void)partner, (void)width;
    return words;
}

OSM_INLINE vector blend_lanes(vector clear, vector set, int bit, int width) {
    (void)set, (void)bit, (void)width;
    return clear;
}

OSM_INLINE vector zip_lanes(vector a, vector b, int half, int width) {
    (void)width;
    return half == 0 ? a : b;
}

OSM_INLINE size_t split_words(vector words, vector pivot, char *left, char *right, int width) {
    store_words(left, words, width);
    store_words(right - width, words, width);
    return words < pivot;
}

OSM_INLINE size_t count_below(const char *node, uint64_t word, int width) {
    uint32_t count = 0;
    OSM_AS_VECTORS
    for (int at = 0; at < OSM_NODE_BYTES; at += width)
        count += width == 4 ? (uint32_t)load_words(node + at, 4) < (uint32_t)word
                            : load_words(node + at, 8) < word;
    return count;
}

OSM_INLINE bool node_has(const char *node, uint64_t word, int width) {
    uint32_t has = 0;
    OSM_AS_VECTORS
    for (int at = 0; at < OSM_NODE_BYTES; at += width)
        has |= width == 4 ? (uint32_t)load_words(node + at, 4) == (uint32_t)word
                          : load_words(node + at, 8) == word;
    return has != 0;
}

#endif
