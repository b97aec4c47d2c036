#include "predicate/set.h"

#include "core/error.h"

enum {
    LONG = 0xff
};

osm_status osm_set_open(osm_set *set, const osm_context *context, size_t most) {
    enum {
        CACHED_SLOTS = 1 << 14
    };
    size_t slots = 64;
    *set = (osm_set){.shift = 58};
    for (; slots / (slots < CACHED_SLOTS ? 8 : 2) < most; set->shift--)
        slots *= 2;
    const size_t bytes = slots * (sizeof *set->slots + 1); /* 8 bits of the filter for each */
    OSM_TRY(osm_scratch_acquire(context, bytes, &set->scratch));
    set->slots = memset(set->scratch.memory, 0, bytes);
    set->bloom = (osm_bloom){(uint64_t *)(set->slots + slots), set->shift - 3};
    return OSM_OK;
}

void osm_set_close(osm_set *set, const osm_context *context) {
    osm_scratch_release(context, &set->scratch);
}

OSM_INLINE uint64_t mixed(uint64_t hash, uint64_t more) {
    hash = osm_hash(hash + more);
    return hash ^ hash >> 29;
}

/* It also starts to fetch the member's first slot, which it returns. */
OSM_INLINE uint64_t make_member(const osm_set *set, osm_text text, osm_member *member) {
    uint64_t hash = text.length;
    if (text.length <= OSM_INLINE_BYTES) {
        const uint64_t first = osm_at_most(text.length, 4);
        *member = (osm_member){(osm_load_leading(text.bytes, first) << 32 | text.length) + 1,
                               {osm_load_leading(text.bytes + 4, text.length - first)}};
        hash = osm_hash(mixed(member->head, 0) + member->tail);
    } else {
        for (size_t done = 0; done + 8 < text.length; done += 8)
            hash = mixed(hash, osm_load_bits(text.bytes + done, 8));
        hash = osm_hash(hash + osm_load_bits(text.bytes + text.length - 8, 8));
        *member = (osm_member){text.length << 24 | (hash >> 16 & 0xffff00) | LONG, {.bytes = text.bytes}};
    }
    __builtin_prefetch(&set->slots[hash >> set->shift]);
    return hash >> set->shift;
}

/* Its slot, or the free one that it would get. */
OSM_INLINE osm_member *place_of(const osm_set *set, osm_member member, uint64_t at) {
    for (;; at = (at + 1) & UINT64_MAX >> set->shift) {
        osm_member *slot = &set->slots[at];
        if (slot->head == 0 ||
            (slot->head == member.head &&
             ((uint8_t)member.head == LONG ? memcmp(slot->bytes, member.bytes, member.head >> 24) == 0
                                           : slot->tail == member.tail)))
            return slot;
    }
}

/* As an Arrow view of no buffer, in which a short string is followed by zeros. */
static void write_view(osm_text text, char *view) {
    memset(view, 0, OSM_VIEW_BYTES);
    osm_store_bits(view, text.length, 4);
    for (size_t i = 0; i < text.length && i < OSM_INLINE_BYTES; i++)
        view[4 + i] = text.bytes[i];
}

static uint64_t signature_with(osm_text text, const char *view, osm_layout layout) {
    return layout == OSM_LAYOUT_VIEWS
               ? osm_view_signature(view)
               : osm_text_signature(text.length < 8 ? view + 4 : text.bytes, text.length);
}

uint64_t osm_signature_of(osm_text text, osm_layout layout) {
    char view[OSM_VIEW_BYTES];
    write_view(text, view);
    return signature_with(text, view, layout);
}

void osm_set_add(osm_set *set, size_t n, const osm_text *texts, osm_layout layout) {
    osm_member members[OSM_SET_STEP];
    uint64_t homes[OSM_SET_STEP];
    char views[OSM_SET_STEP][OSM_VIEW_BYTES];
    for (size_t i = 0; i < n; i++) /* apart, since a load would wait for the bytes' stores */
        write_view(texts[i], views[i]);
    for (size_t i = 0; i < n; i++) {
        const osm_text text = texts[i];
        const uint64_t index = osm_hash(signature_with(text, views[i], layout)) >> set->bloom.shift;
        set->bloom.bits[index / 64] |= (uint64_t)1 << index % 64;
        homes[i] = make_member(
            set, (osm_text){text.length <= OSM_INLINE_BYTES ? views[i] + 4 : text.bytes, text.length},
            &members[i]);
    }
    for (size_t i = 0; i < n; i++)
        *place_of(set, members[i], homes[i]) = members[i];
}

void osm_set_find(const osm_set *shared, size_t n, const osm_text *texts, char *found) {
    const osm_set set = *shared; /* a copy that stores to `found` cannot alias */
    osm_member members[OSM_SET_STEP];
    uint64_t homes[OSM_SET_STEP];
    for (size_t i = 0; i < n; i++)
        homes[i] = make_member(&set, texts[i], &members[i]);
    for (size_t i = 0; i < n; i++)
        found[i] = (char)(place_of(&set, members[i], homes[i])->head != 0);
}
