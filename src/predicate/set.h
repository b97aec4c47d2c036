/* A hash set of strings, which it borrows. */
#ifndef OSM_PREDICATE_SET_H
#define OSM_PREDICATE_SET_H

#include "kernels/order.h"

typedef struct osm_member {
    uint64_t hash;
    const char *text; /* NULL in a free slot */
    size_t length;
} osm_member;

/* A Bloom filter with one hash, of each member's *signature*: anything that is quick to take from a value.
 * It rejects most values that are not members, without a branch to mispredict. */
typedef struct osm_bloom {
    uint64_t *bits;
    int shift;
} osm_bloom;

typedef struct osm_set {
    osm_member *slots;
    int shift; /* from a hash to its first slot */
    osm_bloom bloom;
} osm_set;

/* Room for `most` members. False if there is no memory. */
bool osm_set_open(osm_set *set, size_t most);
void osm_set_add(osm_set *set, osm_member member, uint64_t signature);
void osm_set_close(osm_set *set);

OSM_INLINE osm_member osm_text_member(const char *text, size_t length) {
    uint64_t hash = length;
    for (size_t done = 0; done + 8 < length; done += 8)
        hash = osm_hash(hash + osm_load_bits(text + done, 8));
    if (length >= 8)
        hash += osm_load_bits(text + length - 8, 8);
    else if (length >= 4)
        hash += osm_load_bits(text, 4) << 32 | osm_load_bits(text + length - 4, 4);
    else if (length > 0)
        hash += osm_load_bits(text, 1) << 24 | osm_load_bits(text + length / 2, 1) << 16 |
                osm_load_bits(text + length - 1, 1) << 8;
    return (osm_member){osm_hash(hash), text, length};
}

/* All ones if so. A comparison would be compiled as a branch. */
OSM_INLINE uint64_t osm_mask_if_below(uint64_t length, uint64_t limit) {
    return -((length - limit) >> 63);
}

/* From the first and last bytes. It reads 8 even of a shorter string. */
OSM_INLINE uint64_t osm_text_signature(const char *text, uint64_t length) {
    static const uint64_t masks[] = {
        0, 0xff, 0xffff, 0xffffff, 0xffffffff, 0xffffffffff, 0xffffffffffff, 0xffffffffffffff, UINT64_MAX};
    const uint64_t head = 8 + ((length - 8) & osm_mask_if_below(length, 8));
    return (osm_load_bits(text, 8) & masks[head]) +
           2 * (osm_load_bits(text + length - head, 8) & masks[head]) + length;
}

/* From what an Arrow view holds itself: the length, and a short string or a long one's first 4 bytes. */
OSM_INLINE uint64_t osm_view_signature(const char *view) {
    const uint64_t head = osm_load_bits(view, 8);
    return head + 3 * (osm_load_bits(view + 8, 8) & osm_mask_if_below((uint32_t)head, 13));
}

OSM_INLINE uint64_t osm_bloom_test(const osm_bloom *bloom, uint64_t signature) {
    const uint64_t index = osm_hash(signature) >> bloom->shift;
    return bloom->bits[index / 64] >> index % 64 & 1;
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

OSM_INLINE bool osm_set_has(const osm_set *set, osm_member member) {
    return osm_set_place(set, member)->text != NULL;
}

#endif
