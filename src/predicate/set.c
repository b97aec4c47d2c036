#include "predicate/set.h"

#include <stdlib.h>

bool osm_set_open(osm_set *set, size_t most) {
    size_t slots = 16;
    *set = (osm_set){.shift = 60};
    for (; slots / 2 < most; set->shift--)
        slots *= 2;
    set->slots =
        calloc(slots, sizeof *set->slots + sizeof *set->bloom.bits); /* a word of the filter for each */
    set->bloom = (osm_bloom){set->slots ? (uint64_t *)(set->slots + slots) : NULL, set->shift - 6};
    return set->slots != NULL;
}

void osm_set_add(osm_set *set, osm_member member, uint64_t signature) {
    const uint64_t index = osm_hash(signature) >> set->bloom.shift;
    set->bloom.bits[index / 64] |= (uint64_t)1 << index % 64;
    *osm_set_place(set, member) = member;
}

void osm_set_close(osm_set *set) {
    free(set->slots);
}
