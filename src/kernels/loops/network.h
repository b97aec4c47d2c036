/* Sorting a few vectors of words in registers, by a bitonic network. It numbers the words across the vectors
 * first, since most of its steps are then between whole vectors, and turns them over at the end. */
#ifndef OSM_KERNELS_NETWORK_LOOPS_H
#define OSM_KERNELS_NETWORK_LOOPS_H

#include "kernels/loops/words.h"

#define WHOLLY_UNROLLED _Pragma("GCC unroll 16")

enum {
    NETWORK_VECTORS = 16
};

/* Word i meets word i ^ partner, and the one with the lower number gets the lesser. */
OSM_INLINE void exchange(vector *v, int count, int partner, int width) {
    const int within = partner / count, top = within == 0 ? 0 : 1 << (31 - __builtin_clz((unsigned)within));
    WHOLLY_UNROLLED
    for (int own = 0; own < count; own++) {
        const int other = own ^ partner % count;
        if (other < own)
            continue;
        const vector met = within == 0 ? v[other] : swap_lanes(v[other], within, width);
        const vector low = lesser_words(v[own], met, width), high = greater_words(v[own], met, width);
        v[other] = within == 0 ? high : swap_lanes(blend_lanes(high, low, top, width), within, width);
        v[own] = within == 0 ? low : blend_lanes(low, high, top, width);
    }
}

OSM_INLINE void turn_over(vector *v, int count, int width) {
    WHOLLY_UNROLLED
    for (int round = 0; round < __builtin_ctz((unsigned)count); round++) {
        vector zipped[NETWORK_VECTORS];
        WHOLLY_UNROLLED
        for (int i = 0; i < count; i++)
            zipped[i] = zip_lanes(v[i / 2], v[i / 2 + count / 2], i % 2, width);
        WHOLLY_UNROLLED
        for (int i = 0; i < count; i++)
            v[i] = zipped[i];
    }
}

/* For rows that fill more than half of `count` vectors, or any part of one. */
OSM_INLINE void sort_in_vectors(size_t rows, size_t n, const char *words, char *sorted, int count,
                                int width) {
    const int lanes = lanes_of(width), bytes = lanes * width;
    for (size_t row = 0; row < rows; row++, words += n * (size_t)width, sorted += n * (size_t)width) {
        vector v[NETWORK_VECTORS];
        WHOLLY_UNROLLED
        for (int i = 0; i < count; i++)
            v[i] = i < count / 2 ? load_words(words + i * bytes, width)
                                 : load_first(words + i * bytes, (int64_t)n - i * lanes, width);
        WHOLLY_UNROLLED
        for (int stage = 0; stage < __builtin_ctz((unsigned)(count * lanes)); stage++) {
            exchange(v, count, (2 << stage) - 1, width);
            WHOLLY_UNROLLED
            for (int step = 1; step < 8; step++)
                if (step <= stage)
                    exchange(v, count, 1 << (stage - step), width);
        }
        if (lanes > 1)
            turn_over(v, count, width);
        WHOLLY_UNROLLED
        for (int i = 0; i < count; i++) {
            if (i < count / 2)
                store_words(sorted + i * bytes, v[i], width);
            else
                store_first(sorted + i * bytes, (int64_t)n - i * lanes, v[i], width);
        }
    }
}

OSM_INLINE void sort_few_as(size_t rows, size_t n, const char *words, char *sorted, int width) {
    const size_t lanes = (size_t)lanes_of(width);
    if (n <= lanes)
        sort_in_vectors(rows, n, words, sorted, 1, width);
    else if (n <= 2 * lanes)
        sort_in_vectors(rows, n, words, sorted, 2, width);
    else if (n <= 4 * lanes)
        sort_in_vectors(rows, n, words, sorted, 4, width);
    else if (n <= 8 * lanes)
        sort_in_vectors(rows, n, words, sorted, 8, width);
    else
        sort_in_vectors(rows, n, words, sorted, NETWORK_VECTORS, width);
}

/* Sorts each row of n words, which fit NETWORK_VECTORS. `sorted` may be exactly `words`. */
__attribute__((noinline)) static void sort_few(size_t rows, size_t n, const char *words, char *sorted,
                                               int width) {
    if (width == 4)
        sort_few_as(rows, n, words, sorted, 4);
    else
        sort_few_as(rows, n, words, sorted, 8);
}

#endif
