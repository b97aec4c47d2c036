/* From elements to words and back, in plain loops for every ISA. */
#ifndef OSM_KERNELS_PACK_LOOPS_H
#define OSM_KERNELS_PACK_LOOPS_H

#include "kernels/loops/key.h"
#include "kernels/order.h"

typedef struct order_keying {
    osm_keying floats;
    uint64_t most; /* that a byte counts as */
    uint64_t flip; /* makes a signed key unsigned, and may complement it */
} order_keying;

OSM_INLINE order_keying order_keying_for(const osm_packing *packing) {
    const osm_dtype dtype = packing->dtype;
    const osm_keying floats = osm_keying_for(OSM_FOLD_ARGMAX, dtype);
    const uint64_t sign = (uint64_t)osm_dtype_in(dtype, OSM_SET_SIGNED | OSM_SET_FLOAT)
                          << (8 * osm_width(dtype) - 1);
    return (order_keying){{floats.magnitude, floats.infinity, 0},
                          dtype == OSM_BOOL ? 1 : UINT8_MAX,
                          packing->descending ? ~sign : sign};
}

#define LOOPS "kernels/loops/pack_of_width.h"
#include "kernels/loops/each_width.h"

static void measure(size_t n, const char *elements, const osm_packing *packing, osm_key_range *range) {
    const int width = osm_width(packing->dtype);
    if (n == 0)
        return;
    const osm_key_range own = (width == 1   ? measure_x8
                               : width == 2 ? measure_x16
                               : width == 4 ? measure_x32
                                            : measure_x64)(n, elements, order_keying_for(packing));
    osm_widen_range(range, own);
}

static void pack(size_t n, const char *elements, const osm_packing *packing, uint64_t first, char *words) {
    const int width = osm_width(packing->dtype);
    (width == 1   ? pack_x8
     : width == 2 ? pack_x16
     : width == 4 ? pack_x32
                  : pack_x64)(n, elements, packing, first, words);
}

static void unkey_words(size_t n, const char *words, const osm_packing *packing, char *elements) {
    const int width = osm_width(packing->dtype);
    (width == 1   ? unkey_x8
     : width == 2 ? unkey_x16
     : width == 4 ? unkey_x32
                  : unkey_x64)(n, words, packing, elements);
}

OSM_INLINE uint64_t index_mask(const osm_packing *packing) {
    return ((uint64_t)1 << packing->index_bits) - 1;
}

/* Words may lie in an output, where another thread could change them. */
OSM_INLINE const char *element_at(const osm_line *line, uint64_t index) {
    const uint64_t last = (uint64_t)line->length - 1;
    return line->data + (int64_t)(index < last ? index : last) * line->step;
}

static void repack(size_t n, char *words, const osm_packing *shared, const osm_line *shared_line) {
    const osm_packing packing = *shared;
    const osm_line line = *shared_line;
    const order_keying keying = order_keying_for(&packing);
    const size_t width = (size_t)packing.width, size = (size_t)osm_width(packing.dtype);
    for (size_t i = 0; i < n; i++) {
        const uint64_t index = osm_load_bits(words + i * width, width) & index_mask(&packing);
        const char *element = element_at(&line, index);
        const uint64_t key = size == 8   ? order_key_x64(element, 0, keying, true)
                             : size == 4 ? order_key_x32(element, 0, keying, true)
                             : size == 2 ? order_key_x16(element, 0, keying, true)
                                         : order_key_x8(element, 0, keying, false);
        osm_store_bits(words + i * width,
                       (key - packing.least) >> packing.dropped << packing.index_bits | index, width);
    }
}

OSM_INLINE void unpack_as(size_t n, const char *words, uint64_t mask, uint64_t last, int64_t *indices,
                          size_t width) {
    OSM_INDEPENDENT
    for (size_t i = 0; i < n; i++)
        osm_store_bits(
            indices + i,
            (uint64_t)osm_min((int64_t)(osm_load_bits(words + i * width, width) & mask), (int64_t)last), 8);
}

static void unpack(size_t n, const char *words, const osm_packing *packing, uint64_t last, int64_t *indices) {
    if (packing->width == 4)
        unpack_as(n, words, index_mask(packing), last, indices, 4);
    else
        unpack_as(n, words, index_mask(packing), last, indices, 8);
}

enum {
    NEIGHBOURS = 32 /* that are compared in vectors, before any of their elements is fetched */
};

/* How many of the words after the first have the prefix of the one before. */
OSM_INLINE uint64_t count_ties(const char *words, uint64_t mask, size_t width) {
    uint32_t narrow = 0;
    uint64_t wide = 0;
    OSM_AS_VECTORS
    for (size_t i = 0; i < NEIGHBOURS; i++) {
        const uint64_t difference =
            osm_load_bits(words + i * width, width) ^ osm_load_bits(words + (i + 1) * width, width);
        narrow += (uint32_t)difference <= (uint32_t)mask;
        wide += difference <= mask;
    }
    return width == 4 ? narrow : wide;
}

/* Among words [begin, end). With `are_dense`, ties are too many to be worth telling from the others first. */
OSM_INLINE size_t find_among(size_t begin, size_t end, const char *words, uint64_t mask, osm_line line,
                             size_t width, size_t size, bool are_dense) {
    uint64_t before = osm_load_bits(words + (begin - 1) * width, width),
             earlier = are_dense ? osm_load_bits(element_at(&line, before & mask), size) : 0;
    for (; begin < end; begin++) {
        const uint64_t word = osm_load_bits(words + begin * width, width), ties = (word ^ before) <= mask;
        if (are_dense || ties) {
            const uint64_t element = osm_load_bits(element_at(&line, word & mask), size);
            earlier = are_dense ? earlier : osm_load_bits(element_at(&line, before & mask), size);
            if (((element ^ earlier) & -ties) != 0)
                break;
            earlier = element;
        }
        before = word;
    }
    return begin;
}

OSM_INLINE size_t find_clash_as(size_t n, const char *words, uint64_t mask, osm_line line, size_t width,
                                size_t size) {
    for (size_t begin = 1; begin < n; begin += NEIGHBOURS) {
        const size_t end = n - begin < NEIGHBOURS ? n : begin + NEIGHBOURS;
        const uint64_t ties =
            end - begin < NEIGHBOURS ? 1 : count_ties(words + (begin - 1) * width, mask, width);
        const size_t clash = ties == 0  ? end
                             : ties < 3 ? find_among(begin, end, words, mask, line, width, size, false)
                                        : find_among(begin, end, words, mask, line, width, size, true);
        if (clash < end)
            return clash;
    }
    return n;
}

static size_t find_clash(size_t n, const char *words, const osm_packing *packing, const osm_line *line) {
    const size_t width = (size_t)packing->width, size = (size_t)osm_width(packing->dtype);
    if (width == 8 && size == 8)
        return find_clash_as(n, words, index_mask(packing), *line, 8, 8);
    if (width == 4 && size == 4)
        return find_clash_as(n, words, index_mask(packing), *line, 4, 4);
    return find_clash_as(n, words, index_mask(packing), *line, width, size);
}

#endif
