#include "table/set.h"

#include <stdlib.h>

bool osm_set_open(osm_set *set, size_t most) {
    size_t slots = 64;
    for (set->shift = 58; slots / 2 < most; set->shift--)
        slots *= 2;
    set->slots = calloc(slots, sizeof *set->slots + (1 << OSM_SIEVE_BITS) / 8);
    set->sieve = set->slots ? (uint64_t *)(set->slots + slots) : NULL;
    return set->slots != NULL;
}

void osm_set_close(osm_set *set) {
    free(set->slots);
}

void osm_set_add(osm_set *set, osm_member member) {
    const uint64_t index = member.hash >> (set->shift - OSM_SIEVE_BITS);
    set->sieve[index / 64] |= (uint64_t)1 << index % 64;
    *osm_set_place(set, member) = member;
}
