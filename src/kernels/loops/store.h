/* Storing under a mask, for every ISA. The including file defines the step declared first, and calls
 * install_store. */
#ifndef OSM_KERNELS_STORE_LOOPS_H
#define OSM_KERNELS_STORE_LOOPS_H

#include "kernels/loops/compact.h"
#include "kernels/shuffles.h"

enum {
    STORE_BATCH = 2048
};

/* As osm_store_fn, for at most STORE_BATCH elements. */
OSM_INLINE size_t store_batch(size_t n, const uint64_t *bits, const char *src, bool is_packed, char *dst,
                              size_t width);

/* As list_word, for any number of set bits. It may write junk up to 64 indices. */
OSM_INLINE void list_by_bytes(uint64_t word, size_t first, uint16_t *restrict dst) {
#pragma GCC unroll 8
    for (size_t i = 0; i < 64; i += 8) {
        const size_t set = word >> i & 0xff;
        for (size_t lane = 0; lane < 8; lane++)
            dst[lane] = (uint16_t)(first + (uint8_t)(i + osm_shuffles.set_bits[set][lane]));
        dst += popcount(set);
    }
}

/* The bits that differ from the one before them. */
OSM_INLINE uint64_t edges_of(const uint64_t *bits, size_t word) {
    return bits[word] ^ (bits[word] << 1 | (word > 0 ? bits[word - 1] >> 63 : 0));
}

OSM_INLINE void store_runs(size_t words, const uint64_t *bits, const char *src, bool is_packed, char *dst,
                           size_t width, uint16_t *edges) {
    size_t listed = 0, taken = 0;
    for (size_t word = 0; word < words; word++) {
        if (!is_packed) /* a packed source may be far shorter */
            fetch_ahead(src + word * 64 * width, width);
        fetch_ahead(dst + word * 64 * width, width);
        list_word(edges_of(bits, word), word * 64, edges + listed);
        listed += popcount(edges_of(bits, word));
    }
    edges[listed] = (uint16_t)(words * 64); /* where a run that is still open ends */
    for (size_t i = 0; i < listed; i += 2) {
        const size_t begin = edges[i], length = edges[i + 1] - begin;
        memcpy(dst + begin * width, src + (is_packed ? taken : begin) * width, length * width);
        taken += length;
    }
}

/* store_batch, without masked stores. Long runs of set bits are copied whole. Otherwise the indices are
 * listed first, since a loop over each word's bits would mispredict at every word. */
OSM_INLINE size_t store_by_list(size_t n, const uint64_t *bits, const char *src, bool is_packed, char *dst,
                                size_t width) {
    enum {
        FEW_PER_WORD = 3,
        EDGE_COST = 20 /* in elements stored singly */
    };
    uint16_t indices[STORE_BATCH + 66];
    const size_t words = (n + 63) / 64;
    size_t count = 0, edges = 0;
    for (size_t word = 0; word < words; word++) {
        count += popcount(bits[word]);
        edges += popcount(edges_of(bits, word));
    }
    if (count == 0)
        return 0;
    if (edges * EDGE_COST <= count) {
        store_runs(words, bits, src, is_packed, dst, width, indices);
        return count;
    }
    for (size_t word = 0, listed = 0; word < words; listed += popcount(bits[word++])) {
        if (2 * count >= words * width) { /* most lines are needed */
            fetch_ahead(src + (is_packed ? listed : word * 64) * width, width);
            fetch_ahead(dst + word * 64 * width, width);
        }
        if (count <= words * FEW_PER_WORD)
            list_word(bits[word], word * 64, indices + listed);
        else
            list_by_bytes(bits[word], word * 64, indices + listed);
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        const size_t index = indices[i]; // NOLINT: all are listed
        memcpy(dst + index * width, src + (is_packed ? i : index) * width, width);
    }
    return count;
}

OSM_INLINE size_t store(size_t n, const uint64_t *bits, const char *src, bool is_packed, char *dst,
                        size_t width) {
    size_t stored = 0;
    for (size_t done = 0; done < n; done += STORE_BATCH) {
        const size_t length = n - done < STORE_BATCH ? n - done : STORE_BATCH;
        const uint64_t *set = bits + done / 64;
        stored += is_packed ? store_batch(length, set, src + stored * width, true, dst + done * width, width)
                            : store_batch(length, set, src + done * width, false, dst + done * width, width);
    }
    return stored;
}

static size_t store_x8(size_t n, const uint64_t *bits, const void *src, bool is_packed, void *dst) {
    return store(n, bits, src, is_packed, dst, 1);
}

static size_t store_x16(size_t n, const uint64_t *bits, const void *src, bool is_packed, void *dst) {
    return store(n, bits, src, is_packed, dst, 2);
}

static size_t store_x32(size_t n, const uint64_t *bits, const void *src, bool is_packed, void *dst) {
    return store(n, bits, src, is_packed, dst, 4);
}

static size_t store_x64(size_t n, const uint64_t *bits, const void *src, bool is_packed, void *dst) {
    return store(n, bits, src, is_packed, dst, 8);
}

static size_t store_x128(size_t n, const uint64_t *bits, const void *src, bool is_packed, void *dst) {
    return store(n, bits, src, is_packed, dst, 16);
}

static void install_store(osm_kernels *table) {
    table->store[OSM_X8] = store_x8;
    table->store[OSM_X16] = store_x16;
    table->store[OSM_X32] = store_x32;
    table->store[OSM_X64] = store_x64;
    table->store[OSM_X128] = store_x128;
}

#endif
