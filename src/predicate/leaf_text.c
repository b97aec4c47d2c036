/* Testing strings. Each row first gives a *key* of 8 bytes, which settles most of them without a branch. Only
 * the others are read whole. */
#include "predicate/leaf_block.h"
#include "predicate/leaf_plan.h"

enum {
    STEP = OSM_SET_STEP,
    WORDS = STEP / 64
};

/* Rows [row, row + n) of the block. The first `keyed` have keys, and OSM_INLINE_BYTES can be read from
 * each. */
typedef struct batch {
    int64_t row, n, keyed;
    uint64_t keys[STEP];
} batch;

/* It orders as the first bytes of the strings do. A view holds only 4 of a long one's. */
OSM_INLINE uint64_t prefix_of(const char *text, uint64_t length, bool is_view) {
    return __builtin_bswap64(is_view ? osm_load_bits(text, 4)
                                     : osm_load_leading(text, osm_at_most(length, 8)));
}

OSM_INLINE void take_keys_by(const osm_stretch *stretch, batch *b, bool are_prefixes, size_t width) {
    const struct ArrowArray *array = stretch->array;
    const char *entries = (const char *)array->buffers[1] + (size_t)(stretch->first + b->row) * width;
    const char *bytes = array->buffers[2];
    int64_t n = b->n;
    if (width != OSM_VIEW_BYTES) {
        const uint64_t readable = osm_load_bits(
            (const char *)array->buffers[1] + (size_t)(array->offset + array->length) * width, width);
        while (n > 0 && osm_load_bits(entries + (size_t)(n - 1) * width, width) + OSM_INLINE_BYTES > readable)
            n--;
    }
    b->keyed = n;
    for (int64_t i = 0; i < n; i++, entries += width) {
        if (width == OSM_VIEW_BYTES) {
            osm_fetch_ahead(entries, 0);
            b->keys[i] = are_prefixes ? prefix_of(entries + 4, 4, true) : osm_view_signature(entries);
        } else {
            const uint64_t begin = osm_load_bits(entries, width),
                           length = osm_load_bits(entries + width, width) - begin;
            osm_fetch_ahead(bytes, begin);
            b->keys[i] = are_prefixes ? prefix_of(bytes + begin, length, false)
                                      : osm_text_signature(bytes + begin, length);
        }
    }
}

OSM_INLINE void take_keys_of_kind(const osm_stretch *stretch, batch *b, bool are_prefixes) {
    switch (stretch->type->width) {
    case 4: take_keys_by(stretch, b, are_prefixes, 4); break;
    case 8: take_keys_by(stretch, b, are_prefixes, 8); break;
    default: take_keys_by(stretch, b, are_prefixes, OSM_VIEW_BYTES); break;
    }
}

static void take_keys(const osm_leaf_block *t, batch *b, bool are_prefixes) {
    b->keyed = 0;
    if (t->stretch->type->layout != OSM_LAYOUT_FIXED)
        are_prefixes ? take_keys_of_kind(t->stretch, b, true) : take_keys_of_kind(t->stretch, b, false);
}

/* The keys in [low, high]. A row without one counts too. */
static void find_keys_in(const osm_leaf_block *t, const batch *b, uint64_t low, uint64_t high,
                         uint64_t *bits) {
    memset(bits, 0, WORDS * sizeof *bits);
    t->kernels->compare_to_bits[OSM_UINT64]((size_t)b->keyed, b->keys,
                                            &(osm_predicate){false, {low, high - low}}, bits);
    if (b->keyed < b->n)
        osm_set_bits(bits, b->keyed, b->n);
}

/* Clears the rows that are not in that relation to the bound. */
static void require_bound(const osm_leaf_block *t, const batch *b, const osm_text_bound *bound,
                          uint64_t *found) {
    const osm_stretch stretch = *t->stretch;
    const osm_text_bound own = *bound;
    uint64_t tied[WORDS], passing[WORDS];
    find_keys_in(t, b, own.key, own.key, tied);
    find_keys_in(t, b, own.relations & OSM_LESS ? 0 : own.key,
                 own.relations & OSM_GREATER ? UINT64_MAX : own.key, passing);
    for (int64_t word = 0; word < osm_words(b->n); word++) {
        uint64_t failing = 0;
        for (uint64_t rest = tied[word] & found[word]; rest != 0; rest &= rest - 1) {
            const osm_text text = osm_text_at(&stretch, b->row + 64 * word + __builtin_ctzll(rest));
            failing |=
                rest & -rest & -(uint64_t)((osm_relation_of_texts(text, own.text) & own.relations) == 0);
        }
        found[word] &= passing[word] & ~failing;
    }
}

/* Clears the rows that are not in the set. */
static void require_member(const osm_leaf_block *t, const batch *b, uint64_t *found) {
    const osm_stretch stretch = *t->stretch;
    const osm_bloom bloom = t->leaf->set.bloom;
    osm_text texts[STEP];
    char padded[STEP][OSM_INLINE_BYTES], are_members[STEP];
    size_t count = 0;
    for (int64_t word = 0; word < osm_words(b->n); word++) {
        uint64_t possible = UINT64_MAX;
        for (int64_t i = osm_min(64 * word + 64, b->keyed); i-- > 64 * word;)
            possible = possible << 1 | osm_bloom_test(&bloom, b->keys[i]);
        for (uint64_t rest = found[word] &= possible; rest != 0; rest &= rest - 1, count++) {
            const int64_t i = 64 * word + __builtin_ctzll(rest);
            osm_text *text = &texts[count];
            *text = osm_text_at(&stretch, b->row + i);
            if (i >= b->keyed && text->length < OSM_INLINE_BYTES)
                text->bytes = memcpy(memset(padded[count], 0, OSM_INLINE_BYTES), text->bytes, text->length);
        }
    }
    osm_set_find(&t->leaf->set, count, texts, are_members);
    const char *next = are_members;
    for (int64_t word = 0; word < osm_words(b->n); word++)
        for (uint64_t rest = found[word]; rest != 0; rest &= rest - 1)
            found[word] ^= rest & -rest & ((uint64_t)*next++ - 1); // NOLINT: there is one for each bit
}

void osm_find_texts(const osm_leaf_block *t) {
    const osm_leaf *leaf = t->leaf;
    const bool is_set = leaf->method == OSM_BY_SET;
    batch b;
    for (b.row = 0; b.row < t->n; b.row += STEP) {
        uint64_t *found = t->found + b.row / 64, any = 0;
        b.n = osm_min(STEP, t->n - b.row);
        for (int64_t word = 0; word < osm_words(b.n); word++)
            any |= found[word] = osm_wanted_word(t, b.row / 64 + word);
        if (any == 0)
            continue;
        take_keys(t, &b, !is_set && leaf->bounds[0].relations != OSM_EQUAL);
        if (is_set)
            require_member(t, &b, found);
        for (int i = 0; !is_set && i < leaf->bound_count; i++)
            require_bound(t, &b, &leaf->bounds[i], found);
    }
}

void osm_add_text_bound(osm_leaf *leaf, osm_text text, unsigned relations) {
    const osm_layout layout = leaf->source.type.layout;
    char padded[8] = {0};
    memcpy(padded, text.bytes, osm_at_most(text.length, 8));
    leaf->method = OSM_BY_TEXT_BOUNDS;
    leaf->bounds[leaf->bound_count++] =
        (osm_text_bound){text, relations,
                         relations == OSM_EQUAL ? osm_signature_of(text, layout)
                                                : prefix_of(padded, 8, layout == OSM_LAYOUT_VIEWS)};
}
