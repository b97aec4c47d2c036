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
        found[i] = (char)(osm_load_bits(set.data + bit / 64 * 8, 8) >> bit % 64 & 1);
    }
}

OSM_INLINE bool is_full(const osm_word_set *set, uint64_t node, int width) {
    return osm_load_bits(set->data + (node + 1) * OSM_NODE_BYTES - width, (size_t)width) != 0;
}

OSM_INLINE void find_in_nodes(osm_word_set set, size_t n, const char *words, char *found, int width) {
    const size_t size = (size_t)width;
    uint64_t homes[LOOKUPS];
    for (size_t i = 0; i < n; i++) {
        homes[i] = osm_home_node(&set, osm_load_bits(words + i * size, size));
        if (set.count > NEAR_NODES / 8)
            __builtin_prefetch(set.data + homes[i] * OSM_NODE_BYTES);
    }
    for (size_t i = 0; i < n; i++) {
        const uint64_t word = osm_load_bits(words + i * size, size);
        uint64_t node = homes[i];
        bool has = node_has(set.data + node * OSM_NODE_BYTES, word, width);
        while (__builtin_expect(is_full(&set, node, width), 0)) {
            node = node + 1 < set.count ? node + 1 : 0;
            has |= node_has(set.data + node * OSM_NODE_BYTES, word, width);
        }
        found[i] = (char)has;
    }
}

/* A whole step at a time, whose answers stay in registers. */
OSM_INLINE void find_in_list(osm_word_set set, size_t n, const char *words, char *found, size_t width) {
    enum {
        STEP = 32
    };
    for (size_t done = 0; done < n; done += STEP) {
        char padded[STEP * 8], answers[STEP];
        const char *own = n - done < STEP ? memcpy(memset(padded, 0, sizeof padded), words + done * width,
                                                   (n - done) * width)
                                          : words + done * width;
        uint32_t narrow[STEP];
        uint64_t wide[STEP];
        for (size_t i = 0; i < STEP; i++)
            wide[i] = narrow[i] = 0;
        for (size_t member = 0; member < set.count; member++) {
            const uint64_t word = osm_load_bits(set.data + member * width, width);
            for (size_t i = 0; width == 4 && i < STEP; i++)
                narrow[i] = (uint32_t)osm_load_bits(own + 4 * i, 4) == (uint32_t)word ? 1 : narrow[i];
            for (size_t i = 0; width == 8 && i < STEP; i++)
                wide[i] = osm_load_bits(own + 8 * i, 8) == word ? 1 : wide[i];
        }
        for (size_t i = 0; i < STEP; i++)
            answers[i] = (char)(width == 4 ? narrow[i] : wide[i]);
        if (n - done < STEP)
            memcpy(found + done, answers, n - done);
        else
            memcpy(found + done, answers, STEP);
    }
}

OSM_INLINE void find_members_as(const osm_word_set *set, size_t n, const char *words, char *found,
                                int width) {
    if (set->form == OSM_SET_LISTED)
        find_in_list(*set, n, words, found, (size_t)width);
    else if (set->form == OSM_SET_BITMAP)
        find_in_bitmap(*set, n, words, found, (size_t)width);
    else
        for (size_t done = 0; done < n; done += LOOKUPS)
            find_in_nodes(*set, n - done < LOOKUPS ? n - done : LOOKUPS, words + done * (size_t)width,
                          found + done, width);
}

static void find_members(const osm_word_set *set, size_t n, const char *words, char *found) {
    if (set->width == 4)
        find_members_as(set, n, words, found, 4);
    else
        find_members_as(set, n, words, found, 8);
}

#endif
