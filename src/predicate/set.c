#include "predicate/set.h"

#include <stdlib.h>

bool osm_set_open(osm_set *set, size_t most) {
    size_t slots = 16;
    *set = (osm_set){.shift = 60};
    for (; slots / 2 < most; set->shift--)
        slots *= 2;
    set->slots = calloc(slots, sizeof *set->slots + sizeof *set->signatures / 2);
    set->signatures = set->slots ? (int64_t *)(set->slots + slots) : NULL;
    return set->slots != NULL;
}

void osm_set_add(osm_set *set, osm_member member, uint64_t signature) {
    set->signatures[set->count++] = (int64_t)signature;
    *osm_set_place(set, member) = member;
}

bool osm_set_make_bloom(osm_set *set, bool may_be_exact) {
    enum {
        BITS_PER_SLOT = 6 /* as a power of two */
    };
    int64_t least = INT64_MAX, greatest = INT64_MIN;
    for (size_t i = 0; i < set->count; i++) {
        least = osm_min(least, set->signatures[i]);
        greatest = osm_max(greatest, set->signatures[i]);
    }
    const uint64_t span = (uint64_t)greatest - (uint64_t)least,
                   last = UINT64_MAX >> (set->shift - BITS_PER_SLOT);
    const bool is_exact = may_be_exact && span < 4 * last;
    osm_bloom *bloom = &set->bloom;
    *bloom = (osm_bloom){calloc((is_exact ? span + 1 : last) / 64 + 1, sizeof *bloom->bits), is_exact,
                         set->shift - BITS_PER_SLOT, (uint64_t)least, span + 1};
    for (size_t i = 0; bloom->bits && i < set->count; i++) {
        const uint64_t index = osm_bloom_index(bloom, (uint64_t)set->signatures[i], is_exact);
        bloom->bits[index / 64] |= (uint64_t)1 << index % 64;
    }
    return bloom->bits != NULL;
}

void osm_set_close(osm_set *set) {
    if (set->slots)
        free(set->bloom.bits);
    free(set->slots);
}
