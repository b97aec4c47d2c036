/* One leaf on one block of rows. Each method *finds* rows, and may say anything of those that are not
 * wanted. */
#ifndef OSM_PREDICATE_LEAF_BLOCK_H
#define OSM_PREDICATE_LEAF_BLOCK_H

#include "engine/bitmap.h"
#include "engine/iterator.h"
#include "predicate/leaf.h"

enum {
    OSM_STEP_ROWS = OSM_BLOCK_BYTES / 8 /* are gathered or converted at a time */
};

typedef struct osm_leaf_block {
    const osm_kernels *kernels;
    const osm_leaf *leaf;
    const osm_stretch *stretch;
    int64_t n;
    const uint64_t *wanted; /* NULL for all */
    uint64_t *found;
} osm_leaf_block;

OSM_INLINE uint64_t osm_wanted_word(const osm_leaf_block *t, int64_t word) {
    return t->wanted ? t->wanted[word] : UINT64_MAX >> (64 - osm_min(64, t->n - 64 * word));
}

/* Rows [row, row + n) as `dtype`, packed: in place if they are, or else in `space`. */
const char *osm_packed_values(const osm_kernels *kernels, const osm_stretch *stretch, int64_t row, int64_t n,
                              osm_dtype dtype, osm_block *space);

/* The rows that pass any of the range tests. */
void osm_find_by_ranges(const osm_leaf_block *t, const osm_predicate *range_tests, int count);

/* For a set of strings, or bounds on them. */
void osm_find_texts(const osm_leaf_block *t);

/* Clears the bits of the rows that are NaT in `stretch`. */
void osm_clear_nat(const osm_leaf_block *t, const osm_stretch *stretch, uint64_t *bits);

/* Returns whether what it found is still to be negated. */
bool osm_find_by_pair(const osm_leaf_block *t, const osm_stretch *other);

#endif
