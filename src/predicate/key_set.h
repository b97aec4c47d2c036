/* A set of values of one real or bool dtype, held as the order engine's keys. isin and predicates share
 * it. */
#ifndef OSM_PREDICATE_KEY_SET_H
#define OSM_PREDICATE_KEY_SET_H

#include "engine/order.h"

typedef struct osm_key_set {
    osm_packing packing;
    osm_word_set words;
    osm_scratch scratch;
} osm_key_set;

/* Of a line's elements, which do not change meanwhile, and include no NaN. Close it if this succeeds. */
osm_status osm_key_set_open(osm_key_set *set, const osm_team *team, const osm_line *members);
void osm_key_set_close(osm_key_set *set, const osm_context *context);

/* Of the integers below `count` whose bits are set. It borrows those, and a 0 must follow them. */
osm_key_set osm_key_set_of_bits(const osm_kernels *kernels, osm_dtype dtype, const uint64_t *bits,
                                int64_t count);

/* For at most OSM_KEY_STEP packed elements, sets each byte of `found` to 1 or 0. */
void osm_key_set_find(const osm_key_set *set, const osm_kernels *kernels, int64_t n, const char *elements,
                      char *found);

/* Whether each element of src equals any of `members`, which may have another dtype. All are in the host's
 * memory, and dst is bool. */
osm_status osm_find_among(const osm_context *context, osm_view *src, osm_view *members, osm_view *dst);

#endif
