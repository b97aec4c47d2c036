/* A hash set of 64-bit keys, or else of strings, which it borrows. */
#ifndef OSM_TABLE_SET_H
#define OSM_TABLE_SET_H

#include "kernels/element.h"

typedef struct osm_member {
    uint64_t hash;
    const char *text; /* NULL in a free slot */
    size_t length;
} osm_member;

typedef struct osm_set {
    osm_member *slots;
    int shift; /* from a hash to its first slot */
    /* A bit for each value of a hash's first bits. It turns most strangers away with no unforeseen branch. */
    uint64_t *sieve;
} osm_set;

enum {
    OSM_SIEVE_BITS = 4 /* more than choose a slot */
};

/* Room for `most` members. False if there is no memory. */
bool osm_set_open(osm_set *set, size_t most);
void osm_set_close(osm_set *set);
void osm_set_add(osm_set *set, osm_member member);

/* One to one, so a key needs no text. */
OSM_INLINE osm_member osm_key_member(uint64_t key) {
    return (osm_member){(key ^ key >> 32) * 0x9e3779b97f4a7c15, ""};
}

OSM_INLINE osm_member osm_text_member(const char *text, size_t length) {
    uint64_t hash = length;
    for (size_t done = 0; done + 8 < length; done += 8)
        hash = osm_key_member(hash + osm_load_bits(text + done, 8)).hash;
    if (length >= 8)
        hash += osm_load_bits(text + length - 8, 8);
    else if (length >= 4)
        hash += osm_load_bits(text, 4) << 32 | osm_load_bits(text + length - 4, 4);
    else if (length > 0)
        hash += osm_load_bits(text, 1) << 24 | osm_load_bits(text + length / 2, 1) << 16 |
                osm_load_bits(text + length - 1, 1) << 8;
    return (osm_member){osm_key_member(hash).hash, text, length};
}

/* Its slot, or the free one that it would get. */
OSM_INLINE osm_member *osm_set_place(const osm_set *set, osm_member member) {
    for (uint64_t at = member.hash >> set->shift;; at = (at + 1) & UINT64_MAX >> set->shift) {
        osm_member *slot = &set->slots[at];
        if (!slot->text || (slot->hash == member.hash && slot->length == member.length &&
                            (member.length == 0 || memcmp(slot->text, member.text, member.length) == 0)))
            return slot;
    }
}

OSM_INLINE bool osm_set_may_have(const osm_set *set, osm_member member) {
    const uint64_t index = member.hash >> (set->shift - OSM_SIEVE_BITS);
    return set->sieve[index / 64] >> index % 64 & 1;
}

OSM_INLINE bool osm_set_has(const osm_set *set, osm_member member) {
    return osm_set_may_have(set, member) && osm_set_place(set, member)->text;
}

#endif
