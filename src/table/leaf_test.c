/* Testing a block of rows. Each method *finds* rows, and may say anything of those that are not wanted. */
#include "engine/convert.h"
#include "table/bits.h"
#include "table/leaf.h"

enum {
    STEP = OSM_BLOCK_BYTES / 8, /* values that are gathered or converted at a time */
    SPARSE = 48                 /* with fewer than one row in this many wanted, only those are fetched */
};

typedef struct block {
    const osm_kernels *kernels;
    const osm_leaf *leaf;
    const osm_stretch *stretch;
    int64_t n;
    const uint64_t *wanted; /* NULL for all */
    uint64_t *found;
} block;

static uint64_t wanted_word(const block *b, int64_t word) {
    return b->wanted ? b->wanted[word] : UINT64_MAX >> (64 - osm_min(64, b->n - 64 * word));
}

/* Rows [row, row + n) as `dtype`, packed: in place if they are, or else in `space`. */
static const char *packed(const osm_kernels *kernels, const osm_stretch *stretch, int64_t row, int64_t n,
                          osm_dtype dtype, osm_block *space) {
    osm_view own;
    int64_t first = 0;
    const osm_view *view = osm_view_values(stretch, &own, &first);
    if (osm_view_is_flat(view) && view->dtype == dtype)
        return view->data + (first + row) * view->width;
    if (osm_view_is_flat(view))
        osm_convert(kernels, n, view->data + (first + row) * view->width, view->dtype, space->bytes, dtype);
    else if (view->dtype == dtype)
        osm_gather(kernels, view, first + row, n, space->bytes);
    else
        osm_gather_converting(kernels, view, first + row, n, space->bytes, dtype);
    return space->bytes;
}

static void mark_any(const block *b, const osm_predicate *marks, int count, int64_t n, const char *values,
                     uint64_t *found) {
    osm_mark_fn *mark = b->kernels->mark[b->stretch->type->dtype];
    uint64_t more[OSM_BLOCK_WORDS];
    mark((size_t)n, values, &marks[0], found);
    for (int i = 1; i < count; i++) {
        mark((size_t)n, values, &marks[i], more);
        for (int64_t word = 0; word < osm_words(n); word++)
            found[word] |= more[word];
    }
}

static void find_by_marks(const block *b, const osm_predicate *marks, int count) {
    osm_view own;
    osm_block space;
    int64_t first = 0;
    const osm_view *view = osm_view_values(b->stretch, &own, &first);
    const int64_t wanted =
        b->wanted && view->width >= 4 ? (int64_t)b->kernels->count_bits((size_t)b->n, b->wanted) : b->n;
    if (wanted < b->n / SPARSE) {
        int32_t rows[OSM_BLOCK_ROWS / SPARSE];
        uint64_t passed[OSM_BLOCK_WORDS / SPARSE + 1];
        b->kernels->positions[OSM_X32]((size_t)b->n, b->wanted, 0, rows, (size_t)wanted);
        osm_gather_at(view, first, rows, wanted, space.bytes);
        mark_any(b, marks, count, wanted, space.bytes, passed);
        memset(b->found, 0, (size_t)osm_words(b->n) * sizeof *b->found);
        for (int64_t i = 0; i < wanted; i++)
            b->found[(uint32_t)rows[i] / 64] |= (uint64_t)osm_bit(passed, i) << (uint32_t)rows[i] % 64;
        return;
    }
    const int64_t step = osm_view_is_flat(view) ? b->n : OSM_BLOCK_BYTES / view->width;
    for (int64_t row = 0; row < b->n; row += step) {
        const int64_t n = osm_min(step, b->n - row);
        mark_any(b, marks, count, n, packed(b->kernels, b->stretch, row, n, view->dtype, &space),
                 b->found + row / 64);
    }
}

static bool is_found(const osm_leaf *leaf, osm_whole steps) {
    if (leaf->method == OSM_BY_SET)
        return osm_set_has(&leaf->set, leaf->wholes ? osm_text_member((const char *)&steps, sizeof steps)
                                                    : osm_key_member((uint64_t)steps));
    bool found = false;
    for (int i = 0; i < leaf->range_count; i++)
        found |= (steps >= leaf->ranges[i].low) & (steps <= leaf->ranges[i].high);
    return found;
}

static void find_in_bits(const block *b) {
    const uint64_t ones = -(uint64_t)is_found(b->leaf, 1), zeros = -(uint64_t)is_found(b->leaf, 0);
    osm_read_bits(b->stretch->array->buffers[1], b->stretch->first, b->n, b->found);
    for (int64_t word = 0; (zeros != 0 || ones == 0) && word < osm_words(b->n); word++)
        b->found[word] = (b->found[word] & ones) | (~b->found[word] & zeros);
}

/* For text and wide decimals. */
OSM_INLINE void find_one_by_one(const block *b, bool is_text) {
    const osm_stretch stretch = *b->stretch;
    for (int64_t word = 0; word < osm_words(b->n); word++) {
        uint64_t found = 0;
        for (uint64_t rest = wanted_word(b, word); rest != 0; rest &= rest - 1) {
            const int64_t row = 64 * word + __builtin_ctzll(rest);
            size_t length = 0;
            const char *text = is_text ? osm_text_at(&stretch, row, &length) : NULL;
            if (is_text ? osm_set_has(&b->leaf->set, osm_text_member(text, length))
                        : is_found(b->leaf, osm_cell_at(&stretch, row).quantity.steps))
                found |= rest & -rest;
        }
        b->found[word] = found;
    }
}

OSM_INLINE osm_member member_at(const char *values, int64_t row, bool is_floating) {
    return is_floating ? osm_real_member(osm_load_fp64(values + 8 * row))
                       : osm_key_member(osm_load_bits(values + 8 * row, 8));
}

/* The dtype of 8 bytes that holds every value of another. */
static osm_dtype widest_like(osm_dtype dtype) {
    return osm_dtype_in(dtype, OSM_SET_FLOAT) ? OSM_FP64 : dtype == OSM_UINT64 ? OSM_UINT64 : OSM_INT64;
}

/* With a lookup, the values are its codes. Those of null rows may be anything. */
OSM_INLINE void find_by_keys(const block *b, bool is_floating, const osm_lookup *lookup) {
    const uint64_t entries = lookup ? (uint64_t)b->stretch->array->dictionary->length : 0;
    const osm_set set = b->leaf->set;
    osm_block space;
    const char *values = NULL;
    for (int64_t row = 0; row < b->n; row += 64, values += 64 * 8) {
        if (row % STEP == 0)
            values = packed(b->kernels, b->stretch, row, osm_min(STEP, b->n - row),
                            widest_like(b->stretch->type->dtype), &space);
        const uint64_t wanted = wanted_word(b, row / 64);
        uint64_t found = 0;
        for (int64_t i = wanted != 0 ? osm_min(64, b->n - row) : 0; i-- > 0;) {
            const uint64_t code = osm_load_bits(values + 8 * i, 8);
            found = 2 * found + (lookup ? osm_bit(lookup->passes, (int64_t)(code < entries ? code : entries))
                                        : osm_set_may_have(&set, member_at(values, i, is_floating)));
        }
        for (uint64_t rest = lookup ? 0 : found & wanted; rest != 0; rest &= rest - 1)
            if (!osm_set_place(&set, member_at(values, __builtin_ctzll(rest), is_floating))->text)
                found ^= rest & -rest;
        b->found[row / 64] = found;
    }
}

static void clear_nat(const block *b, const osm_stretch *stretch, uint64_t *bits) {
    static const osm_predicate not_nat = {true, {(uint64_t)INT64_MIN, 0}};
    uint64_t times[OSM_BLOCK_WORDS];
    if (!osm_has_nat(stretch->source))
        return;
    find_by_marks(&(block){b->kernels, b->leaf, stretch, b->n, NULL, times}, &not_nat, 1);
    for (int64_t word = 0; word < osm_words(b->n); word++)
        bits[word] &= times[word]; // NOLINT: all were marked
}

static void compare_as_common(const block *b, const osm_stretch *other) {
    static const osm_predicate is_true = {.negate = true};
    const osm_leaf *leaf = b->leaf;
    const osm_function function = leaf->relation == OSM_TEST_EQ   ? OSM_FUNCTION_EQUAL
                                  : leaf->relation == OSM_TEST_LT ? OSM_FUNCTION_LESS
                                                                  : OSM_FUNCTION_AT_MOST;
    osm_block left, right;
    char truths[STEP];
    for (int64_t row = 0; row < b->n; row += STEP) {
        const int64_t n = osm_min(STEP, b->n - row);
        const char *const operands[OSM_MAX_OPERANDS] = {
            packed(b->kernels, b->stretch, row, n, leaf->common, &left),
            packed(b->kernels, other, row, n, leaf->common, &right)};
        b->kernels->apply((size_t)n, operands, truths, function, leaf->common);
        b->kernels->mark[OSM_BOOL]((size_t)n, truths, &is_true, b->found + row / 64);
    }
    clear_nat(b, b->stretch, b->found);
    clear_nat(b, other, b->found);
}

static bool are_related(const osm_leaf *leaf, const osm_cell *own, const osm_cell *other) {
    const osm_quantity a = own->quantity, b = other->quantity;
    if (own->text)
        return own->length == other->length && memcmp(own->text, other->text, own->length) == 0;
    if ((a.is_real && isnan(a.real)) || (b.is_real && isnan(b.real)))
        return false;
    bool at_most = a.real <= b.real, at_least = a.real >= b.real;
    if (!a.is_real) {
        const osm_whole_bounds bounds = osm_bounds_in_steps(b, leaf->ratio, &leaf->source.type.measure);
        at_most = a.steps <= bounds.below, at_least = a.steps >= bounds.above;
    } else if (!b.is_real) {
        const osm_whole_bounds bounds = osm_bounds_in_steps(a, leaf->inverse, &leaf->other.type.measure);
        at_most = b.steps >= bounds.above, at_least = b.steps <= bounds.below;
    }
    return leaf->relation == OSM_TEST_LT ? !at_least : at_most && (at_least || leaf->relation == OSM_TEST_LE);
}

/* Beside a real, a decimal is the real that it rounds to. */
static osm_cell cell_beside(const osm_stretch *stretch, int64_t row, const osm_source *other) {
    osm_cell cell = osm_cell_at(stretch, row);
    const osm_measure *measure = &stretch->source->type.measure;
    if (measure->meaning == OSM_EXACT && osm_is_floating(&other->type))
        cell.quantity = (osm_quantity){true, osm_nearest_real(cell.quantity.steps, measure)};
    return cell;
}

/* It negates by itself, since only here are a dictionary's nulls seen. */
static void compare_one_by_one(const block *b, const osm_stretch *other) {
    for (int64_t word = 0; word < osm_words(b->n); word++) {
        b->found[word] = 0;
        for (uint64_t rest = wanted_word(b, word); rest != 0; rest &= rest - 1) {
            const int64_t row = 64 * word + __builtin_ctzll(rest);
            const osm_cell left = cell_beside(b->stretch, row, other->source),
                           right = cell_beside(other, row, b->stretch->source);
            const bool passes =
                !left.is_null && !right.is_null && are_related(b->leaf, &left, &right) != b->leaf->negates;
            b->found[word] |= rest & -rest & -(uint64_t)passes;
        }
    }
}

/* Returns whether what it found is still to be negated. */
static bool find(const block *b, const osm_stretch *other) {
    const osm_leaf *leaf = b->leaf;
    const osm_type *type = b->stretch->type;
    if (leaf->method == OSM_BY_PAIR) {
        (leaf->common != OSM_NO_DTYPE ? compare_as_common : compare_one_by_one)(b, other);
        return leaf->negates && leaf->common != OSM_NO_DTYPE;
    }
    if (type == &leaf->source.codes) {
        const osm_lookup *lookup = &leaf->lookups[b->stretch->piece];
        if (lookup->is_range)
            find_by_marks(b, &lookup->range, 1);
        else
            find_by_keys(b, false, lookup);
        return false;
    }
    if (leaf->method == OSM_BY_NULLS || (leaf->method == OSM_BY_RANGES && leaf->range_count == 0)) {
        memset(b->found, leaf->method == OSM_BY_NULLS ? 0xff : 0, (size_t)osm_words(b->n) * sizeof *b->found);
        if (leaf->method == OSM_BY_NULLS)
            clear_nat(b, b->stretch, b->found);
        return leaf->negates != (leaf->method == OSM_BY_NULLS);
    }
    if (type->layout == OSM_LAYOUT_BITS)
        find_in_bits(b);
    else if (type->reading == OSM_READ_TEXT)
        find_one_by_one(b, true);
    else if (type->reading == OSM_READ_WHOLE)
        find_one_by_one(b, false);
    else if (leaf->method == OSM_BY_RANGES)
        find_by_marks(b, leaf->marks, leaf->range_count);
    else if (osm_is_floating(type))
        find_by_keys(b, true, NULL);
    else
        find_by_keys(b, false, NULL);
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
    const uint64_t flip = -(uint64_t)find(&(block){kernels, leaf, stretch, n, wanted, passed}, other);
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
