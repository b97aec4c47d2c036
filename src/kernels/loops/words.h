/* What each ISA's words.h supplies, after the type `vector` and VECTOR_BYTES: steps on vectors of words. The
 * width is 4 or 8, and it and every count of lanes are constants. A vector may hold its words in any form. */
#ifndef OSM_KERNELS_WORDS_LOOPS_H
#define OSM_KERNELS_WORDS_LOOPS_H

#include "kernels/bodies/element.h"
#include "kernels/order.h"

/* A VECTOR_BYTES of 0 stands for scalars. */
OSM_INLINE int lanes_of(int width) {
    return VECTOR_BYTES == 0 ? 1 : VECTOR_BYTES / width;
}

OSM_INLINE vector splat_word(uint64_t word, int width);
OSM_INLINE vector load_words(const char *src, int width);
OSM_INLINE void store_words(char *dst, vector words, int width);

/* Touch only the first n lanes, where n is any number. The others are loaded as the greatest word. */
OSM_INLINE vector load_first(const char *src, int64_t n, int width);
OSM_INLINE void store_first(char *dst, int64_t n, vector words, int width);

OSM_INLINE vector lesser_words(vector a, vector b, int width);
OSM_INLINE vector greater_words(vector a, vector b, int width);

/* Lane i receives lane i ^ partner. */
OSM_INLINE vector swap_lanes(vector words, int partner, int width);

/* Lanes whose number has `bit` come from `set`. */
OSM_INLINE vector blend_lanes(vector clear, vector set, int bit, int width);

/* Lanes of a and b in turn, from their first or second halves. */
OSM_INLINE vector zip_lanes(vector a, vector b, int half, int width);

/* Stores the words below the pivot from `left` on, and the others so that they end at `right`. Returns how
 * many the former are. It may write a whole vector at each place; the two are then the same, or do not
 * overlap. */
OSM_INLINE size_t split_words(vector words, vector pivot, char *left, char *right, int width);

/* How many of a node's words are below this one, and whether any equals it. */
OSM_INLINE size_t count_below(const char *node, uint64_t word, int width);
OSM_INLINE bool node_has(const char *node, uint64_t word, int width);

#endif
