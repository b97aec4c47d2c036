/* The order engine's kernels. The rules of kernels.h hold, and every dtype here is real or bool.
 *
 * An element's *key* is an unsigned integer as wide as itself, which sorts as it does: -0 has the key of 0,
 * and every NaN has the greatest. A *word* is an unsigned integer of 4 or 8 bytes with an element's index in
 * its low bits, and above them a *prefix*: as much of the key as fits. Sorting words is therefore stable. A
 * *run* is all the words with one prefix. */
#ifndef OSM_KERNELS_ORDER_H
#define OSM_KERNELS_ORDER_H

#include "kernels/kernels.h"

/* Elements that lie `step` bytes apart. */
typedef struct osm_line {
    const char *data;
    int64_t length, step;
    osm_dtype dtype;
} osm_line;

/* Of keys, with both ends included. */
typedef struct osm_key_range {
    uint64_t low, high;
} osm_key_range;

OSM_INLINE void osm_widen_range(osm_key_range *range, osm_key_range by) {
    range->low = by.low < range->low ? by.low : range->low;
    range->high = by.high > range->high ? by.high : range->high;
}

/* A word is (key - least) >> dropped << index_bits | index. With all three 0, it is the key itself. */
typedef struct osm_packing {
    osm_dtype dtype;
    bool descending; /* whether keys are complemented */
    int width;       /* of a word */
    int dropped, index_bits;
    uint64_t least;
} osm_packing;

/* Only the words that belong at [first, end) need get there; the others stay on their side of those. A run
 * that reaches into that range is still sorted whole, if the words that differ only in `run_mask` form
 * one. */
typedef struct osm_wanted {
    size_t first, end;
    uint64_t run_mask;
} osm_wanted;

/* Trees and sets keep their words in *nodes*, which are aligned to their size. */
enum {
    OSM_NODE_BYTES = 64,
    OSM_MAX_TREE_DEPTH = 22
};

/* A B+ tree with no pointers. Level 0 is `count` keys followed by the greatest word, at least once and up to
 * the end of a node. Each further level has the last word of every node below it, padded likewise. */
typedef struct osm_search_tree {
    int width, depth;
    int64_t count;
    char *levels[OSM_MAX_TREE_DEPTH];
    int64_t sizes[OSM_MAX_TREE_DEPTH]; /* in words, without the padding that fills the last node */
} osm_search_tree;

typedef enum osm_set_form {
    OSM_SET_LISTED, /* `count` words, with which every word is compared */
    OSM_SET_BITMAP, /* of the words below `count`, followed by a 0 for all others */
    /* `count` nodes, in which a word that finds its own full takes the next. Free slots hold 0, so that must
     * be a member. */
    OSM_SET_HASHED
} osm_set_form;

/* Of words with no index. */
typedef struct osm_word_set {
    osm_set_form form;
    int width;
    uint64_t count;
    char *data;
    uint64_t seed; /* odd */
} osm_word_set;

/* One to one, and best in its high bits. */
OSM_INLINE uint64_t osm_hash(uint64_t word) {
    return (word ^ word >> 32) * 0x9e3779b97f4a7c15;
}

OSM_INLINE uint64_t osm_home_node(const osm_word_set *set, uint64_t word) {
    __extension__ typedef unsigned __int128 product;
    return (uint64_t)((product)osm_hash(word * set->seed) * set->count >> 64);
}

/* A put kernel that folds each term into its place, by OSM_FOLD_SUM, OSM_FOLD_MAXIMUM or OSM_FOLD_MINIMUM.
 * The places have the terms' dtype, except that sums of halves are fp32. An extreme passes NaN on, and keeps
 * the earlier of two equal values. */
typedef void osm_accumulate_fn(const osm_box *box, const int64_t *sources, const int64_t *targets,
                               int64_t first, osm_fold fold, osm_dtype dtype);

/* Element i of `listed` goes with the one at whole + bases[i] + indices[i] * step. An index is read once, and
 * never followed if it is above `last` or negative. */
typedef struct osm_element_list {
    size_t count;
    const int64_t *indices, *bases;
    uint64_t last;
    char *whole, *listed;
    int64_t step, listed_step;
} osm_element_list;

typedef struct osm_order_kernels {
    /* Widens the range to take in the keys of n elements. Only the packing's dtype and direction count. */
    void (*measure)(size_t n, const char *elements, const osm_packing *packing, osm_key_range *range);
    /* Their indices count from `first`. A key that does not fit gives some word with the right index. */
    void (*pack)(size_t n, const char *elements, const osm_packing *packing, uint64_t first, char *words);
    /* Gives each word the prefix that its element of the line has by this packing. */
    void (*repack)(size_t n, char *words, const osm_packing *packing, const osm_line *line);
    /* An index is at most `last`. `indices` may be exactly the words, if they are as wide. */
    void (*unpack)(size_t n, const char *words, const osm_packing *packing, uint64_t last, int64_t *indices);
    /* The reverse of pack, for words that hold their whole keys. Zero gets no sign, and NaN is some
     * NaN. */
    void (*unkey)(size_t n, const char *words, const osm_packing *packing, char *elements);
    /* Sorts each of `rows` rows of n words, in time O(n log n + n bits). */
    void (*sort)(size_t rows, size_t n, char *words, int width, const osm_wanted *wanted);
    /* The first word that has the prefix of the one before it, but an element of other bits; or else n. */
    size_t (*find_clash)(size_t n, const char *words, const osm_packing *packing, const osm_line *line);
    /* How many of the tree's keys are below each of n others, or else not above it if `right`. */
    void (*search)(const osm_search_tree *tree, size_t n, const char *keys, bool right, int64_t *places);
    /* Sets each byte of `found` to 1 or 0. */
    void (*find_members)(const osm_word_set *set, size_t n, const char *words, char *found);
    /* Copies from the whole, or else in order to it. At an index that is outside, it stops and returns
     * false. */
    bool (*move_elements)(const osm_element_list *list, bool takes, int width);
    /* As `accumulate`, for terms that are not halves to be summed. It stops likewise. */
    bool (*fold_elements)(const osm_element_list *list, osm_fold fold, osm_dtype dtype);
    osm_accumulate_fn *accumulate;
} osm_order_kernels;

#endif
