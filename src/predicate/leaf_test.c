/* Testing a block of rows against literals, and the rules of nulls. */
#include "predicate/leaf_block.h"

/* By halves, which takes no branch. */
OSM_INLINE bool is_in_range(osm_int128 steps, const osm_range *range) {
    __extension__ typedef unsigned __int128 distance;
    const distance own = (distance)steps - (distance)range->low,
                   span = (distance)range->high - (distance)range->low;
    const uint64_t own_top = (uint64_t)(own >> 64), top = (uint64_t)(span >> 64);
    return (own_top < top) | ((own_top == top) & ((uint64_t)own <= (uint64_t)span));
}

static bool is_found(const osm_leaf *leaf, osm_int128 steps) {
    bool found = false;
    for (int i = 0; i < leaf->range_count; i++)
        found |= is_in_range(steps, &leaf->ranges[i]);
    return found;
}

static void find_in_bits(const osm_leaf_block *t) {
    char found[2];
    if (t->leaf->method == OSM_BY_SET)
        osm_key_set_find(&t->leaf->keys, t->kernels, 2, (const char[]){0, 1}, found);
    for (int bit = 0; t->leaf->method != OSM_BY_SET && bit < 2; bit++)
        found[bit] = (char)is_found(t->leaf, bit);
    const uint64_t ones = -(uint64_t)found[1], zeros = -(uint64_t)found[0];
    osm_read_bits(t->stretch->array->buffers[1], t->stretch->first, t->n, t->found);
    for (int64_t word = 0; (zeros != 0 || ones == 0) && word < osm_words(t->n); word++)
        t->found[word] = (t->found[word] & ones) | (~t->found[word] & zeros);
}

/* The part of a range that int64 holds, as a test of the low halves. */
static osm_predicate low_half_test(osm_range range) {
    if (range.low > INT64_MAX || range.high < INT64_MIN)
        return (osm_predicate){true, {0, UINT64_MAX}};
    const uint64_t low = (uint64_t)(range.low < INT64_MIN ? INT64_MIN : range.low),
                   high = (uint64_t)(range.high > INT64_MAX ? INT64_MAX : range.high);
    return (osm_predicate){false, {low, high - low}};
}

/* Up to 64 values. Even a wide column's nearly always fit 64 bits, for which there is a vector kernel. */
static uint64_t test_int128s(const osm_leaf_block *t, int64_t n, const char *values, int64_t width) {
    uint64_t lows[64], wide = 0, found = 0;
    for (int64_t i = 0; i < n; i++) {
        osm_fetch_ahead(values, (size_t)(i * width));
        lows[i] = osm_load_bits(values + i * width, 8);
        wide |= osm_load_bits(values + i * width + 8, 8) + (lows[i] >> 63);
    }
    for (int i = 0; wide == 0 && i < t->leaf->range_count; i++) {
        const osm_predicate test = low_half_test(t->leaf->ranges[i]);
        uint64_t inside = 0;
        t->kernels->compare_to_bits[OSM_UINT64]((size_t)n, lows, &test, &inside);
        found |= inside;
    }
    for (int64_t i = 0; wide != 0 && i < n; i++) {
        osm_int128 steps;
        memcpy(&steps, values + i * width, sizeof steps);
        found |= (uint64_t)is_found(t->leaf, steps) << i;
    }
    return found;
}

static void find_int128s(const osm_leaf_block *t) {
    const osm_leaf *leaf = t->leaf;
    const int64_t width = t->stretch->type->width;
    for (int64_t row = 0; row < t->n; row += 64) {
        const char *values = (const char *)t->stretch->array->buffers[1] + (t->stretch->first + row) * width;
        uint64_t found = 0;
        const int64_t n = osm_wanted_word(t, row / 64) != 0 ? osm_min(64, t->n - row) : 0;
        if (leaf->method == OSM_BY_SET) {
            osm_text texts[64];
            char are_members[64];
            for (int64_t i = 0; i < n; i++)
                texts[i] = (osm_text){values + i * width, sizeof(osm_int128)};
            osm_set_find(&leaf->set, (size_t)n, texts, are_members);
            t->kernels->compare_to_bits[OSM_BOOL]((size_t)n, are_members, &(osm_predicate){.negate = true},
                                                  &found);
        } else if (n > 0) {
            found = test_int128s(t, n, values, width);
        }
        t->found[row / 64] = found;
    }
}

static void find_keys(const osm_leaf_block *t, const osm_key_set *set) {
    enum {
        STEP = 512
    };
    osm_block space;
    char found[STEP];
    for (int64_t row = 0, n; row < t->n; row += n) {
        n = osm_min(STEP, t->n - row);
        if (t->wanted && osm_find_bit(t->wanted, row, row + n, true) == row + n)
            memset(found, 0, (size_t)n);
        else
            osm_key_set_find(set, t->kernels, n,
                             osm_packed_values(t->kernels, t->stretch, row, n, set->packing.dtype, &space),
                             found);
        t->kernels->compare_to_bits[OSM_BOOL]((size_t)n, found, &(osm_predicate){.negate = true},
                                              t->found + row / 64);
    }
}

/* On which side of each of the leaf's bounds a row lies, as one number. */
static uint64_t sides_of(const osm_leaf_block *t, int64_t row) {
    const osm_leaf *leaf = t->leaf;
    const osm_cell cell = osm_cell_at(t->stretch, row);
    const osm_quantity value = cell.quantity;
    uint64_t sides = 0;
    for (int i = 0; i < leaf->bound_count; i++)
        sides = sides << 3 | osm_relation_of_texts(cell.text, leaf->bounds[i].text);
    for (const osm_range *range = leaf->ranges; range < leaf->ranges + leaf->range_count; range++)
        sides = sides << 2 |
                (value.is_real ? 2U * (value.real < range->real_low) + (value.real <= range->real_high)
                               : 2U * (value.integer < range->low) + (value.integer <= range->high));
    return sides;
}

/* Whether a sorted column's block has no bound within it, so that its first row can stand for all. */
static bool is_uniform(const osm_leaf_block *t) {
    const osm_leaf *leaf = t->leaf;
    const int64_t last = t->n - 1;
    const osm_operand *operand = leaf->source.operand;
    return operand->column && operand->is_sorted && last > 0 && leaf->source.codes.dtype == OSM_NO_DTYPE &&
           (leaf->method == OSM_BY_TEXT_BOUNDS || (leaf->method == OSM_BY_RANGES && leaf->range_count > 0)) &&
           (!t->wanted || (osm_bit(t->wanted, 0) && osm_bit(t->wanted, last))) &&
           sides_of(t, 0) == sides_of(t, last);
}

/* Returns whether what it found is still to be negated. */
static bool find(const osm_leaf_block *t, const osm_stretch *other) {
    const osm_leaf *leaf = t->leaf;
    const osm_type *type = t->stretch->type;
    if (leaf->method == OSM_BY_PAIR)
        return osm_find_by_pair(t, other);
    if (is_uniform(t)) {
        const bool negates = find(&(osm_leaf_block){t->kernels, leaf, t->stretch, 1, NULL, t->found}, other);
        memset(t->found, t->found[0] & 1 ? 0xff : 0, (size_t)osm_words(t->n) * sizeof *t->found);
        return negates;
    }
    if (type == &leaf->source.codes) {
        const osm_lookup *lookup = &leaf->lookups[t->stretch->piece];
        if (lookup->is_range) {
            osm_find_by_ranges(t, &lookup->range, 1);
        } else {
            const osm_key_set codes = osm_key_set_of_bits(t->kernels, type->dtype, lookup->passes,
                                                          t->stretch->array->dictionary->length);
            find_keys(t, &codes);
        }
        return false;
    }
    if (leaf->method == OSM_BY_NULLS || (leaf->method == OSM_BY_RANGES && leaf->range_count == 0)) {
        memset(t->found, leaf->method == OSM_BY_NULLS ? 0xff : 0, (size_t)osm_words(t->n) * sizeof *t->found);
        if (leaf->method == OSM_BY_NULLS)
            osm_clear_nat(t, t->stretch, t->found);
        return leaf->negates != (leaf->method == OSM_BY_NULLS);
    }
    if (type->layout == OSM_LAYOUT_BITS)
        find_in_bits(t);
    else if (type->reading == OSM_READ_TEXT)
        osm_find_texts(t);
    else if (type->reading == OSM_READ_INT128)
        find_int128s(t);
    else if (leaf->method == OSM_BY_RANGES)
        osm_find_by_ranges(t, leaf->range_tests, leaf->range_count);
    else
        find_keys(t, &leaf->keys);
    return leaf->negates;
}

static const uint64_t *narrowed(const uint64_t *wanted, int64_t words, uint64_t *valid) {
    for (int64_t word = 0; wanted && word < words; word++)
        valid[word] &= wanted[word];
    return valid;
}

void osm_leaf_test(const osm_kernels *kernels, const osm_leaf *leaf, const osm_stretch *stretch,
                   const osm_stretch *other, int64_t n, const uint64_t *live, uint64_t *passed) {
    const int64_t words = osm_words(n);
    uint64_t valid[OSM_BLOCK_WORDS], both_valid[OSM_BLOCK_WORDS];
    const uint64_t *wanted = live;
    if (osm_read_validity(kernels, stretch, n, valid))
        wanted = narrowed(wanted, words, valid);
    if (leaf->method == OSM_BY_PAIR && osm_read_validity(kernels, other, n, both_valid))
        wanted = narrowed(wanted, words, both_valid);
    const uint64_t flip =
        -(uint64_t)find(&(osm_leaf_block){kernels, leaf, stretch, n, wanted, passed}, other);
    if (wanted)
        for (int64_t word = 0; word < words; word++)
            passed[word] = (passed[word] ^ flip) & wanted[word];
    else if (flip != 0)
        for (int64_t word = 0; word < words; word++)
            passed[word] ^= flip;
    if (leaf->method == OSM_BY_NULLS && !leaf->negates && wanted == valid)
        for (int64_t word = 0; word < words; word++)
            passed[word] |= (live ? live[word] : UINT64_MAX) & ~valid[word];
    osm_trim_bits(passed, n);
}
