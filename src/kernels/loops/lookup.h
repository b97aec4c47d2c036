/* Looking many words up at once. Each loop takes them all a step further, so that their loads overlap. */
#ifndef OSM_KERNELS_LOOKUP_LOOPS_H
#define OSM_KERNELS_LOOKUP_LOOPS_H

#include "kernels/loops/words.h"

enum {
    NEAR_NODES = 4096, /* more than these are worth fetching ahead */
    LOOKUPS = 128      /* at a time, so that the nodes fetched are still there when they are read */
};

OSM_INLINE void descend(const osm_search_tree *tree, int level, size_t n, const char *keys, int64_t *places,
                        int width, bool is_root, bool fetches) {
    const int64_t fanout = OSM_NODE_BYTES / width, last = tree->sizes[level] - 1;
    const char *nodes = tree->levels[level], *below = fetches ? tree->levels[level - 1] : NULL;
    OSM_UNROLLED
    for (size_t i = 0; i < n; i++) {
        const int64_t node = is_root ? 0 : places[i];
        const uint64_t key = osm_load_bits(keys + i * (size_t)width, (size_t)width);
        const int64_t place =
            osm_min(node * fanout + (int64_t)count_below(nodes + node * OSM_NODE_BYTES, key, width), last);
        places[i] = place;
        if (fetches)
            __builtin_prefetch(below + place * OSM_NODE_BYTES);
    }
}

OSM_INLINE void search_as(const osm_search_tree *tree, size_t n, const char *keys, bool right,
                          int64_t *places, int width) {
    const size_t size = (size_t)width;
    const uint64_t greatest = UINT64_MAX >> (64 - 8 * width);
    const int64_t count = tree->count;
    char next[LOOKUPS * 8];
    for (size_t i = 0; right && i < n; i++)
        osm_store_bits(next + i * size, osm_load_bits(keys + i * size, size) + 1, size);
    const char *sought = right ? next : keys;
    descend(tree, tree->depth - 1, n, sought, places, width, true, false);
    for (int level = tree->depth - 2; level >= 0; level--) {
        if (level > 0 && tree->sizes[level] > NEAR_NODES)
            descend(tree, level, n, sought, places, width, false, true);
        else
            descend(tree, level, n, sought, places, width, false, false);
    }
    for (size_t i = 0; right && i < n; i++)
        places[i] = osm_load_bits(keys + i * size, size) == greatest ? count : places[i];
}

static void search(const osm_search_tree *tree, size_t n, const char *keys, bool right, int64_t *places) {
    for (size_t done = 0; done < n; done += LOOKUPS) {
        const size_t count = n - done < LOOKUPS ? n - done : LOOKUPS;
        if (tree->width == 4)
            search_as(tree, count, keys + 4 * done, right, places + done, 4);
        else
            search_as(tree, count, keys + 8 * done, right, places + done, 8);
    }
}

OSM_INLINE void find_in_bitmap(osm_word_set set, size_t n, const char *words, char *found, size_t width) {
    OSM_UNROLLED
    for (size_t i = 0; i < n; i++) {
        const uint64_t word = osm_load_bits(words + i * width, width),
                       bit = word < set.count ? word : set.count;
        found[i] = (char)(set.bits[bit / 64] >> bit % 64 & 1);
    }
}

OSM_INLINE bool is_full(const osm_word_set *set, uint64_t node, int width) {
    return osm_load_bits(set->nodes + (node + 1) * OSM_NODE_BYTES - width, (size_t)width) != 0;
}

OSM_INLINE void find_in_nodes(osm_word_set set, size_t n, const char *words, char *found, int width) {
    const size_t size = (size_t)width;
    uint64_t homes[LOOKUPS];
    for (size_t i = 0; i < n; i++) {
        homes[i] = osm_home_node(&set, osm_load_bits(words + i * size, size));
        __builtin_prefetch(set.nodes + homes[i] * OSM_NODE_BYTES);
    }
    for (size_t i = 0; i < n; i++) {
        const uint64_t word = osm_load_bits(words + i * size, size);
        uint64_t node = homes[i];
        bool has = node_has(set.nodes + node * OSM_NODE_BYTES, word, width);
        while (__builtin_expect(is_full(&set, node, width), 0)) {
            node = node + 1 < set.count ? node + 1 : 0;
            has |= node_has(set.nodes + node * OSM_NODE_BYTES, word, width);
        }
        found[i] = (char)has;
    }
}

static void find_members(const osm_word_set *set, size_t n, const char *words, char *found) {
    for (size_t done = 0; done < n; done += LOOKUPS) {
        const size_t count = n - done < LOOKUPS ? n - done : LOOKUPS;
        const char *own = words + done * (size_t)set->width;
        if (set->bits && set->width == 4)
            find_in_bitmap(*set, count, own, found + done, 4);
        else if (set->bits)
            find_in_bitmap(*set, count, own, found + done, 8);
        else if (set->width == 4)
            find_in_nodes(*set, count, own, found + done, 4);
        else
            find_in_nodes(*set, count, own, found + done, 8);
    }
}

static bool locate(size_t n, const int64_t *restrict indices, uint64_t last, int64_t step,
                   const int64_t *restrict bases, int64_t *restrict offsets) {
    uint64_t clipped = 0;
    for (size_t i = 0; i < n; i++) {
        const uint64_t index = osm_load_bits(indices + i, 8), within = index < last ? index : last;
        clipped |= index ^ within;
        offsets[i] = bases[i] + (int64_t)within * step;
    }
    return clipped == 0;
}

#endif
