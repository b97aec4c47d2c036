/* Sorting and selecting words in place, by a quicksort that partitions in vectors. */
#ifndef OSM_KERNELS_QUICKSORT_LOOPS_H
#define OSM_KERNELS_QUICKSORT_LOOPS_H

#include "kernels/loops/network.h"

OSM_INLINE uint64_t word_at(const char *words, size_t i, int width) {
    return osm_load_bits(words + i * (size_t)width, (size_t)width);
}

/* Moves the words below the pivot to the front, and returns their number. There are more than NETWORK_VECTORS
 * of them. A step's worth is set aside at each end, and the end with less room is always the one read. */
OSM_INLINE size_t partition(size_t n, char *words, uint64_t pivot, int width) {
    enum {
        VECTORS = NETWORK_VECTORS / 2
    };
    const size_t size = (size_t)width, bytes = (size_t)lanes_of(width) * size, step = VECTORS * bytes;
    const vector pivots = splat_word(pivot, width);
    _Alignas(64) char held[3 * VECTORS * sizeof(vector)];
    char *left = words, *right = words + n * size;
    const char *begin = left + step, *end = right - step;
    memcpy(held, left, step);
    memcpy(held + step, end, step);
    while ((size_t)(end - begin) >= step) {
        const size_t from_right = right - end < begin - left ? step : 0;
        const char *src = from_right ? end - step : begin;
        end -= from_right;
        begin += step - from_right;
        vector v[VECTORS];
        WHOLLY_UNROLLED
        for (size_t i = 0; i < VECTORS; i++)
            v[i] = load_words(src + i * bytes, width);
        WHOLLY_UNROLLED
        for (size_t i = 0; i < VECTORS; i++) {
            const size_t below = split_words(v[i], pivots, left, right, width) * size;
            left += below;
            right -= bytes - below;
        }
    }
    memcpy(held + 2 * step, begin, step);
    size_t rest = (size_t)(right - left);
    for (; rest % bytes != 0; rest -= size) {
        const uint64_t word = osm_load_bits(held + rest - size, size);
        const size_t below = word < pivot ? size : 0;
        osm_store_bits(left, word, size);
        osm_store_bits(right - size, word, size);
        left += below;
        right -= size - below;
    }
    for (size_t done = 0; done < rest; done += bytes) {
        const size_t below = split_words(load_words(held + done, width), pivots, left, right, width) * size;
        left += below;
        right -= bytes - below;
    }
    return (size_t)(left - words) / size;
}

OSM_INLINE uint64_t median_of(uint64_t a, uint64_t b, uint64_t c) {
    const uint64_t low = a < b ? a : b, high = a < b ? b : a, capped = high < c ? high : c;
    return low < capped ? capped : low;
}

/* Near the median, or else a little beyond the wanted words if they all lie on one side of that. */
OSM_INLINE uint64_t choose_pivot(size_t n, const char *words, size_t first, size_t end, int width) {
    enum {
        MOST = 64
    };
    const size_t few = NETWORK_VECTORS * (size_t)lanes_of(width);
    if (n < 8 * few && end > n / 4 && first < n - n / 4) {
        const size_t step = n / 9;
        uint64_t medians[3];
        for (size_t i = 0, at = step / 2; i < 3; i++, at += step)
            medians[i] = median_of(word_at(words, at, width), word_at(words, at + 3 * step, width),
                                   word_at(words, at + 6 * step, width));
        return median_of(medians[0], medians[1], medians[2]);
    }
    const size_t count = n < 32 * few || few < MOST ? 16 : MOST, step = (n / count - 1) | 1;
    char sample[MOST * 8];
    for (size_t i = 0; i < count; i++)
        osm_store_bits(sample + i * (size_t)width, word_at(words, i * step + step / 2, width), (size_t)width);
    sort_few(1, count, sample, sample, width);
    const int64_t margin = count == MOST ? 3 : 1, middle = (int64_t)count / 2;
    const int64_t after = (int64_t)(end / step) + margin, before = (int64_t)(first / step) - margin - 1;
    return word_at(sample, (size_t)osm_min(osm_min(osm_max(before, middle), after), (int64_t)count - 2),
                   width);
}

typedef struct piece {
    size_t begin, end;
    uint64_t low, high; /* no word of it is outside these */
    int chances;        /* of a poor pivot. After them it is halved by value, which takes 64 rounds at most */
    bool is_run;        /* and so wanted whole */
} piece;

OSM_INLINE void quicksort_as(size_t n, char *words, osm_wanted wanted, int width) {
    piece waiting[64], p = {0, n, 0, UINT64_MAX >> (64 - 8 * width), 2 * (64 - __builtin_clzll(n))};
    for (int depth = 0;;) {
        char *own = words + p.begin * (size_t)width;
        const size_t length = p.end - p.begin;
        const bool is_done =
            length < 2 || p.low == p.high || (!p.is_run && (p.end <= wanted.first || p.begin >= wanted.end));
        if (is_done || length <= NETWORK_VECTORS * (size_t)lanes_of(width)) {
            if (!is_done)
                sort_few(1, length, own, own, width);
            if (depth == 0)
                return;
            p = waiting[--depth];
            continue;
        }
        p.is_run |= (p.low | wanted.run_mask) >= p.high;
        const uint64_t mask = p.is_run ? 0 : wanted.run_mask;
        const size_t first = p.is_run || wanted.first < p.begin ? 0 : wanted.first - p.begin,
                     end = p.is_run || wanted.end > p.end ? length : wanted.end - p.begin;
        uint64_t pivot = p.chances-- > 0 ? choose_pivot(length, own, first, end, width) : UINT64_MAX;
        if (p.chances < 0 || pivot > p.high)
            pivot = p.high - (p.high - p.low) / 2;
        pivot = (pivot & ~mask) > p.low ? pivot & ~mask : (p.low | mask) + 1;
        const size_t middle = p.begin + partition(length, own, pivot, width);
        const piece lower = {p.begin, middle, p.low, pivot - 1, p.chances, p.is_run},
                    upper = {middle, p.end, pivot, p.high, p.chances, p.is_run};
        const bool lower_is_less = middle - p.begin < p.end - middle;
        waiting[depth++] = lower_is_less ? upper : lower;
        p = lower_is_less ? lower : upper;
    }
}

/* Whether no word is below the one before it or, if `descends`, above it. */
OSM_INLINE bool is_monotonic(size_t n, const char *words, bool descends, int width) {
    enum {
        STEP = 32
    };
    const char *earlier = words + (descends ? width : 0), *later = words + (descends ? 0 : width);
    size_t done = 0, faults = 0;
    for (; faults == 0 && done + STEP < n; done += STEP) {
        OSM_AS_VECTORS
        for (size_t i = 0; i < STEP; i++)
            faults |= word_at(earlier, done + i, width) > word_at(later, done + i, width);
    }
    for (; faults == 0 && done + 1 < n; done++)
        faults = word_at(earlier, done, width) > word_at(later, done, width);
    return faults == 0;
}

OSM_INLINE void sort_many_as(size_t n, char *words, const osm_wanted *wanted, int width) {
    const bool descends = word_at(words, 0, width) > word_at(words, n - 1, width);
    if (!is_monotonic(n, words, descends, width)) {
        quicksort_as(n, words, *wanted, width);
        return;
    }
    for (size_t i = 0; descends && i < n / 2; i++) {
        const uint64_t early = word_at(words, i, width);
        osm_store_bits(words + i * (size_t)width, word_at(words, n - 1 - i, width), (size_t)width);
        osm_store_bits(words + (n - 1 - i) * (size_t)width, early, (size_t)width);
    }
}

static void sort(size_t rows, size_t n, char *words, int width, const osm_wanted *wanted) {
    if (n <= NETWORK_VECTORS * (size_t)lanes_of(width)) {
        /* Not in place, where a row's load would wait for the partial store of the row before. */
        _Alignas(64) char sorted[4096];
        for (size_t done = 0, bytes = n * (size_t)width, count; n > 1 && done < rows; done += count) {
            count = (size_t)osm_min((int64_t)(rows - done), (int64_t)(sizeof sorted / bytes));
            sort_few(count, n, words + done * bytes, sorted, width);
            memcpy(words + done * bytes, sorted, count * bytes);
        }
        return;
    }
    for (size_t row = 0; row < rows; row++, words += n * (size_t)width) {
        if (width == 4)
            sort_many_as(n, words, wanted, 4);
        else
            sort_many_as(n, words, wanted, 8);
    }
}

#endif
