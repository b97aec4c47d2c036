/* The compact engine's loops, for every ISA. The including file defines the steps declared first, each
 * over the 64 elements of one word of bits, and calls install_compact. */
#ifndef OSM_KERNELS_COMPACT_LOOPS_H
#define OSM_KERNELS_COMPACT_LOOPS_H

#include "kernels/loops/column.h"

/* The range test, before negation. Integers come as the unsigned dtype of their width. */
OSM_INLINE uint64_t test_word(const char *src, const osm_predicate *predicate, osm_dtype dtype);

/* Both may write junk up to 64 elements from dst. */
OSM_INLINE void compress_word(uint64_t word, const char *src, char *dst, size_t width);
OSM_INLINE void positions_word(uint64_t word, int64_t first, char *dst, size_t width);

/* The indices of a word's few set bits, from `first`. It may write junk up to 66 of them. */
OSM_INLINE void list_word(uint64_t word, size_t first, uint16_t *dst);

/* May read 64 elements from `packed`. */
OSM_INLINE void expand_word(uint64_t word, const char *packed, const char *fallback, char *dst, size_t width);

/* Below this many set bits per word on average, visiting them one by one beats compress_word. */
OSM_INLINE size_t sparse_limit(size_t width);

OSM_INLINE size_t popcount(uint64_t word) {
    return (size_t)__builtin_popcountll(word);
}

OSM_INLINE void fetch_ahead(const char *word_of_elements, size_t width) {
#pragma GCC unroll 16
    for (size_t line = 0; line < width; line++)
        osm_fetch_ahead(word_of_elements, 64 * line);
}

OSM_INLINE uint64_t test_elements(size_t n, const char *src, const osm_predicate *predicate,
                                  osm_dtype dtype) {
    uint64_t word = 0;
    while (n-- > 0)
        word = word << 1 | osm_is_in_range(src + n * (size_t)osm_width(dtype), predicate, dtype);
    return word;
}

OSM_INLINE size_t compare_to_bits(size_t n, const char *src, const osm_predicate *shared, uint64_t *bits,
                                  osm_dtype dtype) {
    const osm_predicate predicate = *shared; /* a copy that stores to bits cannot alias */
    const uint64_t flip = predicate.negate ? UINT64_MAX : 0;
    size_t passed = 0;
    for (; n >= 64; n -= 64, src += 64 * (size_t)osm_width(dtype)) {
        fetch_ahead(src, (size_t)osm_width(dtype));
        const uint64_t word = test_word(src, &predicate, dtype) ^ flip;
        passed += popcount(word);
        *bits++ = word;
    }
    if (n > 0) {
        *bits = test_elements(n, src, &predicate, dtype) ^ flip >> (64 - n);
        passed += popcount(*bits);
    }
    return passed;
}

enum {
    GROUP_WORDS = 4,
    GROUP = 64 * GROUP_WORDS
};

/* What is being packed: the elements of `data`, or if `counts`, the numbers from `first`. */
typedef struct source {
    bool counts;
    const char *data;
    int64_t first;
    size_t width;
} source;

OSM_INLINE void copy_element(source from, size_t index, char *dst) {
    if (from.counts)
        osm_store_bits(dst, (uint64_t)from.first + index, from.width);
    else
        memcpy(dst, from.data + index * from.width, from.width);
}

/* Writes nothing but the selected elements, and reads no others. */
OSM_INLINE size_t pack_exactly(size_t word, size_t words, const uint64_t *bits, source from, char *dst) {
    size_t written = 0;
    for (; word < words; word++)
        for (uint64_t rest = bits[word]; rest != 0; rest &= rest - 1)
            copy_element(from, word * 64 + (size_t)__builtin_ctzll(rest), dst + written++ * from.width);
    return written;
}

/* A loop over each word's bits would mispredict at every word. So list a fixed number per step, whether or
 * not there are that many. */
OSM_INLINE void list_by_steps(uint64_t word, size_t first, uint16_t *next) {
    do {
        for (int i = 0; i < 3; i++, word &= word - 1)
            *next++ = (uint16_t)(first + (size_t)__builtin_ctzll(word | (uint64_t)1 << 63));
    } while (word != 0);
}

/* Lists the indices first, and then fetches the elements with all their cache misses in flight. */
OSM_INLINE size_t pack_sparse(size_t first, size_t words, const uint64_t *bits, source from, char *dst) {
    enum {
        BATCH = 1024,
        BATCH_WORDS = 1024,
        STEP = 8
    };
    uint16_t indices[BATCH + 64 * STEP + 2];
    size_t written = 0;
    for (size_t batch = first, word; batch < words; batch += word) {
        const size_t batch_words = words - batch < BATCH_WORDS ? words - batch : BATCH_WORDS;
        const uint64_t *set = bits + batch;
        size_t listed = 0;
        for (word = 0; word < batch_words && listed < BATCH;) {
            const size_t end = word + STEP < batch_words ? word + STEP : batch_words;
            uint64_t any = end - word < STEP;
            for (size_t i = 0; end - word == STEP && i < STEP; i++)
                any |= set[word + i];
            for (word = any != 0 ? word : end; word < end; word++) {
                list_word(set[word], word * 64, indices + listed);
                listed += popcount(set[word]);
            }
        }
        for (size_t i = 0; i < listed; i++)
            copy_element(from, batch * 64 + indices[i],
                         dst + written++ * from.width); // NOLINT: all are listed
    }
    return written;
}

OSM_INLINE size_t pack_word(const uint64_t *bits, size_t word, source from, char *dst) {
    const uint64_t set = bits[word];
    if (from.counts) {
        positions_word(set, from.first + (int64_t)word * 64, dst, from.width);
    } else {
        fetch_ahead(from.data + word * 64 * from.width, from.width);
        compress_word(set, from.data + word * 64 * from.width, dst, from.width);
    }
    return popcount(set);
}

/* Empty and full stretches take shortcuts four words at a time. Single such words are too common in random
 * masks: at 1% or 99% the branch would be a coin toss. Goes on from *word while whole groups have room. */
OSM_INLINE size_t pack_groups(size_t *word, size_t words, const uint64_t *bits, source from, char *dst,
                              size_t room) {
    size_t written = 0, at = *word;
    for (; at + GROUP_WORDS <= words && written + GROUP <= room; at += GROUP_WORDS) {
        const uint64_t *set = bits + at;
        if ((set[0] | set[1] | set[2] | set[3]) == 0)
            continue;
        if (!from.counts && (set[0] & set[1] & set[2] & set[3]) == UINT64_MAX) {
            fetch_ahead(from.data + at * 64 * from.width, GROUP_WORDS * from.width);
            memcpy(dst + written * from.width, from.data + at * 64 * from.width, GROUP * from.width);
            written += GROUP;
            continue;
        }
        for (size_t i = 0; i < GROUP_WORDS; i++)
            written += pack_word(bits, at + i, from, dst + written * from.width);
    }
    *word = at;
    return written;
}

/* Passes the empty groups at the start, and judges by the next. */
OSM_INLINE bool is_clustered(size_t *word, size_t words, const uint64_t *bits) {
    for (; *word + GROUP_WORDS <= words; *word += GROUP_WORDS) {
        const uint64_t *set = bits + *word, any = set[0] | set[1] | set[2] | set[3];
        if (any != 0)
            return popcount(any) > 48;
    }
    return true;
}

/* The last few elements are packed on the stack, where there is room for junk. */
OSM_INLINE size_t pack(size_t n, const uint64_t *bits, source from, char *dst, size_t room) {
    char last[(GROUP + 64) * OSM_MAX_WIDTH];
    size_t word = 0, written[2];
    if (room < n / 64 * sparse_limit(from.width) && !is_clustered(&word, n / 64, bits))
        return pack_sparse(word, (n + 63) / 64, bits, from, dst);
#pragma GCC unroll 1
    for (int turn = 0; turn < 2; turn++)
        written[turn] =
            pack_groups(&word, n / 64, bits, from, turn == 0 ? dst : last, turn == 0 ? room : SIZE_MAX);
    for (; word < n / 64; word++)
        written[1] += pack_word(bits, word, from, last + written[1] * from.width);
    written[1] += pack_exactly(word, (n + 63) / 64, bits, from, last + written[1] * from.width);
    if (written[1] > 0)
        memcpy(dst + written[0] * from.width, last, written[1] * from.width);
    return written[0] + written[1];
}

/* Stores every element and advances by its bit, so there is no branch to mispredict. */
OSM_INLINE void pack_word_by_element(uint64_t word, source from, char *dst) {
#pragma GCC unroll 8
    for (size_t i = 0; i < 64; i++, word >>= 1) {
        copy_element(from, i, dst);
        dst += (word & 1) * from.width;
    }
}

OSM_INLINE void expand_by_element(size_t n, uint64_t word, const char *packed, const char *fallback,
                                  char *dst, size_t width) {
    for (size_t i = 0; i < n; i++, word >>= 1) {
        const char *const sources[] = {fallback + i * width, packed};
        memcpy(dst + i * width, sources[word & 1], width);
        packed += (word & 1) * width;
    }
}

OSM_INLINE size_t expand(size_t n, const uint64_t *bits, const char *packed, size_t available,
                         const char *fallback, char *dst, size_t width) {
    size_t taken = 0;
    for (size_t done = 0; done < n; done += 64) {
        const uint64_t word = bits[done / 64];
        if (done + 64 <= n && taken + 64 <= available)
            expand_word(word, packed + taken * width, fallback + done * width, dst + done * width, width);
        else if (word == 0 && done + 64 <= n)
            memcpy(dst + done * width, fallback + done * width, 64 * width);
        else
            expand_by_element(n - done < 64 ? n - done : 64, word, packed + taken * width,
                              fallback + done * width, dst + done * width, width);
        taken += popcount(word);
    }
    return taken;
}

static size_t compare_x8(size_t n, const void *src, const osm_predicate *predicate, uint64_t *bits) {
    return compare_to_bits(n, src, predicate, bits, OSM_UINT8);
}

static size_t compare_x16(size_t n, const void *src, const osm_predicate *predicate, uint64_t *bits) {
    return compare_to_bits(n, src, predicate, bits, OSM_UINT16);
}

static size_t compare_x32(size_t n, const void *src, const osm_predicate *predicate, uint64_t *bits) {
    return compare_to_bits(n, src, predicate, bits, OSM_UINT32);
}

static size_t compare_x64(size_t n, const void *src, const osm_predicate *predicate, uint64_t *bits) {
    return compare_to_bits(n, src, predicate, bits, OSM_UINT64);
}

static size_t compare_fp16(size_t n, const void *src, const osm_predicate *predicate, uint64_t *bits) {
    return compare_to_bits(n, src, predicate, bits, OSM_FP16);
}

static size_t compare_bf16(size_t n, const void *src, const osm_predicate *predicate, uint64_t *bits) {
    return compare_to_bits(n, src, predicate, bits, OSM_BF16);
}

static size_t compare_fp32(size_t n, const void *src, const osm_predicate *predicate, uint64_t *bits) {
    return compare_to_bits(n, src, predicate, bits, OSM_FP32);
}

static size_t compare_fp64(size_t n, const void *src, const osm_predicate *predicate, uint64_t *bits) {
    return compare_to_bits(n, src, predicate, bits, OSM_FP64);
}

static size_t compress_x8(size_t n, const uint64_t *bits, const void *src, void *dst, size_t room) {
    return pack(n, bits, (source){.data = src, .width = 1}, dst, room);
}

static size_t compress_x16(size_t n, const uint64_t *bits, const void *src, void *dst, size_t room) {
    return pack(n, bits, (source){.data = src, .width = 2}, dst, room);
}

static size_t compress_x32(size_t n, const uint64_t *bits, const void *src, void *dst, size_t room) {
    return pack(n, bits, (source){.data = src, .width = 4}, dst, room);
}

static size_t compress_x64(size_t n, const uint64_t *bits, const void *src, void *dst, size_t room) {
    return pack(n, bits, (source){.data = src, .width = 8}, dst, room);
}

static size_t compress_x128(size_t n, const uint64_t *bits, const void *src, void *dst, size_t room) {
    return pack(n, bits, (source){.data = src, .width = 16}, dst, room);
}

static size_t positions_x32(size_t n, const uint64_t *bits, int64_t first, void *dst, size_t room) {
    return pack(n, bits, (source){.counts = true, .first = first, .width = 4}, dst, room);
}

static size_t positions_x64(size_t n, const uint64_t *bits, int64_t first, void *dst, size_t room) {
    return pack(n, bits, (source){.counts = true, .first = first, .width = 8}, dst, room);
}

static size_t expand_x8(size_t n, const uint64_t *bits, const void *packed, size_t available,
                        const void *fallback, void *dst) {
    return expand(n, bits, packed, available, fallback, dst, 1);
}

static size_t expand_x16(size_t n, const uint64_t *bits, const void *packed, size_t available,
                         const void *fallback, void *dst) {
    return expand(n, bits, packed, available, fallback, dst, 2);
}

static size_t expand_x32(size_t n, const uint64_t *bits, const void *packed, size_t available,
                         const void *fallback, void *dst) {
    return expand(n, bits, packed, available, fallback, dst, 4);
}

static size_t expand_x64(size_t n, const uint64_t *bits, const void *packed, size_t available,
                         const void *fallback, void *dst) {
    return expand(n, bits, packed, available, fallback, dst, 8);
}

static size_t expand_x128(size_t n, const uint64_t *bits, const void *packed, size_t available,
                          const void *fallback, void *dst) {
    return expand(n, bits, packed, available, fallback, dst, 16);
}

static void install_compact(osm_kernels *table) {
    table->compare_to_bits[OSM_BOOL] = compare_x8;
    table->compare_to_bits[OSM_INT8] = table->compare_to_bits[OSM_UINT8] = compare_x8;
    table->compare_to_bits[OSM_INT16] = table->compare_to_bits[OSM_UINT16] = compare_x16;
    table->compare_to_bits[OSM_INT32] = table->compare_to_bits[OSM_UINT32] = compare_x32;
    table->compare_to_bits[OSM_INT64] = table->compare_to_bits[OSM_UINT64] = compare_x64;
    table->compare_to_bits[OSM_FP16] = compare_fp16;
    table->compare_to_bits[OSM_BF16] = compare_bf16;
    table->compare_to_bits[OSM_FP32] = compare_fp32;
    table->compare_to_bits[OSM_FP64] = compare_fp64;
    table->compress[OSM_X8] = compress_x8;
    table->compress[OSM_X16] = compress_x16;
    table->compress[OSM_X32] = compress_x32;
    table->compress[OSM_X64] = compress_x64;
    table->compress[OSM_X128] = compress_x128;
    table->expand[OSM_X8] = expand_x8;
    table->expand[OSM_X16] = expand_x16;
    table->expand[OSM_X32] = expand_x32;
    table->expand[OSM_X64] = expand_x64;
    table->expand[OSM_X128] = expand_x128;
    table->positions[OSM_X32] = positions_x32;
    table->positions[OSM_X64] = positions_x64;
    table->compress_bits = compress_bits;
    table->copy_runs = copy_runs;
}

#endif
