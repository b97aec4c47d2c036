/* One test of a predicate, planned for its operand's type. */
#ifndef OSM_PREDICATE_LEAF_H
#define OSM_PREDICATE_LEAF_H

#include "predicate/key_set.h"
#include "predicate/source.h"

enum {
    OSM_MOST_RANGES = 8 /* a set of more numbers is hashed */
};

typedef enum osm_method {
    OSM_BY_RANGES, /* with none, no row is found */
    OSM_BY_SET,
    OSM_BY_TEXT_BOUNDS,
    OSM_BY_PAIR,
    OSM_BY_NULLS
} osm_method;

/* The leaf's result for each entry of one chunk's dictionary. */
typedef struct osm_lookup {
    uint64_t *passes; /* perhaps the previous chunk's */
    bool is_range;    /* whether the codes that pass are those of `range` */
    osm_predicate range;
} osm_lookup;

/* How one of a pair becomes their common dtype. */
typedef struct osm_side {
    int64_t factor;
    bool is_limited;
    osm_predicate beyond; /* finds the values that would change */
} osm_side;

/* A row is found if it has one of the relations to the text. `key` is what leaf_text.c compares first. */
typedef struct osm_text_bound {
    osm_text text;
    unsigned relations;
    uint64_t key;
} osm_text_bound;

typedef struct osm_leaf {
    osm_source source, other;
    osm_method method;
    bool negates; /* whether the rows that are not null pass where the method does not find them */
    int range_count;
    osm_range ranges[OSM_MOST_RANGES];
    osm_predicate range_tests[OSM_MOST_RANGES]; /* the same, for the kernels */
    osm_set set;                                /* of strings or wide decimals */
    osm_key_set keys;                           /* of anything else */
    osm_scratch members;                        /* of either, packed, unless they are strings */
    int bound_count;
    osm_text_bound bounds[2];
    osm_lookup *lookups;
    /* A pair is compared by a set of osm_relation without OSM_GREATER, and as `common` unless that is
     * OSM_NO_DTYPE. */
    unsigned relations;
    osm_dtype common;
    osm_side sides[2];
    osm_ratio ratio; /* of the other's steps to the source's, and the reverse */
    osm_ratio inverse;
} osm_leaf;

/* With `negates`, for the test's opposite. Close it even if it fails. */
osm_status osm_leaf_open(const osm_context *context, osm_leaf *leaf, const osm_term *term, bool negates);
void osm_leaf_close(const osm_context *context, osm_leaf *leaf);

/* Which of the stretch's first n rows are `live`, and make the test true. n is 1 to OSM_BLOCK_ROWS. NULL
 * means that all are live. `other` is for a pair. */
void osm_leaf_test(const osm_kernels *kernels, const osm_leaf *leaf, const osm_stretch *stretch,
                   const osm_stretch *other, int64_t n, const uint64_t *live, uint64_t *passed);

OSM_INLINE bool osm_is_floating(const osm_type *type) {
    return osm_dtype_in(type->dtype, OSM_SET_FLOAT);
}

#endif
