/* A hash set of strings. It borrows the long ones. */
#ifndef OSM_PREDICATE_SET_H
#define OSM_PREDICATE_SET_H

#include "core/context.h"
#include "kernels/order.h"
#include "table/type.h"

typedef struct osm_text {
    const char *bytes;
    size_t length;
} osm_text;

/* A short string is its own Arrow view, plus 1. A long one has its length, 16 bits of its hash and 0xff in
 * `head`, and its address in `tail`. A free slot's head is 0. */
typedef struct osm_member {
    uint64_t head;
    union {
        uint64_t tail;
        const char *bytes;
    };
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
    osm_scratch scratch;
} osm_set;

enum {
    OSM_SET_STEP = 256 /* strings at a time, so that their cache misses overlap */
};

/* Room for `most` members. One whose scratch has no memory may be closed too. */
osm_status osm_set_open(osm_set *set, const osm_context *context, size_t most);
void osm_set_close(osm_set *set, const osm_context *context);

/* The signatures are those that rows of that layout will have. */
void osm_set_add(osm_set *set, size_t n, const osm_text *texts, osm_layout layout);

/* Sets each byte of `found` to 1 or 0. OSM_INLINE_BYTES must be readable from the start of every text. */
void osm_set_find(const osm_set *shared, size_t n, const osm_text *texts, char *found);

uint64_t osm_signature_of(osm_text text, osm_layout layout);

/* All ones if so. A comparison would be compiled as a branch. */
OSM_INLINE uint64_t osm_mask_if_below(uint64_t length, uint64_t limit) {
    return -((length - limit) >> 63);
}

OSM_INLINE uint64_t osm_at_most(uint64_t length, uint64_t limit) {
    return limit + ((length - limit) & osm_mask_if_below(length, limit));
}

/* The first `count` of 8 bytes, all of which it reads. */
OSM_INLINE uint64_t osm_load_leading(const char *bytes, uint64_t count) {
    static const uint64_t masks[] = {
        0, 0xff, 0xffff, 0xffffff, 0xffffffff, 0xffffffffff, 0xffffffffffff, 0xffffffffffffff, UINT64_MAX};
    return osm_load_bits(bytes, 8) & masks[count];
}

/* From the first and last bytes. It reads 8 even of a shorter string. */
OSM_INLINE uint64_t osm_text_signature(const char *text, uint64_t length) {
    const uint64_t head = osm_at_most(length, 8);
    return osm_load_leading(text, head) + 2 * osm_load_leading(text + length - head, head) + length;
}

/* From what an Arrow view holds itself: the length, and a short string or a long one's first 4 bytes. */
OSM_INLINE uint64_t osm_view_signature(const char *view) {
    const uint64_t head = osm_load_bits(view, 8);
    return head + 3 * (osm_load_bits(view + 8, 8) & osm_mask_if_below((uint32_t)head, OSM_INLINE_BYTES + 1));
}

OSM_INLINE uint64_t osm_bloom_test(const osm_bloom *bloom, uint64_t signature) {
    const uint64_t index = osm_hash(signature) >> bloom->shift;
    return bloom->bits[index / 64] >> index % 64 & 1;
}

#endif
