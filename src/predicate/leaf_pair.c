/* Comparing two columns: by the map engine's kernels wherever one dtype holds a block of both exactly, and
 * otherwise a row at a time. */
#include "predicate/leaf_block.h"
#include "predicate/leaf_plan.h"

/* Values beyond `most`, either way, would change as the common dtype. */
static osm_side side_within(osm_dtype dtype, int64_t most, int64_t factor) {
    const bool is_signed = osm_dtype_in(dtype, OSM_SET_SIGNED);
    const uint64_t greatest = UINT64_MAX >> (64 - 8 * osm_width(dtype) + is_signed);
    const uint64_t below = is_signed ? (uint64_t)most : 0;
    return (osm_side){factor,
                      osm_dtype_in(dtype, OSM_SET_INTEGRAL) && greatest >= (uint64_t)most + !is_signed,
                      {true, {-below, below + (uint64_t)most}}};
}

static void plan_common_dtype(osm_leaf *leaf) {
    const osm_dtype dtypes[] = {leaf->source.type.dtype, leaf->other.type.dtype};
    const osm_int128 factors[] = {leaf->ratio.under, leaf->ratio.over};
    const uint64_t both = (uint64_t)1 << dtypes[0] | (uint64_t)1 << dtypes[1];
    const bool scales = factors[0] != factors[1], is_real = (both & OSM_SET_FLOAT) != 0;
    if (!scales && dtypes[0] == dtypes[1] && dtypes[0] != OSM_BOOL) {
        leaf->common = dtypes[0];
        leaf->sides[0] = leaf->sides[1] = (osm_side){1};
    } else if (!(scales && is_real) && factors[0] <= INT64_MAX && factors[1] <= INT64_MAX) {
        leaf->common = is_real ? OSM_FP64 : OSM_INT64;
        for (int i = 0; i < 2; i++) {
            const int64_t factor = (int64_t)factors[i];
            leaf->sides[i] = side_within(dtypes[i], is_real ? (int64_t)1 << 53 : INT64_MAX / factor, factor);
            leaf->sides[i].is_limited &= is_real || factor > 1 || dtypes[i] == OSM_UINT64;
        }
    }
}

void osm_plan_pair(osm_leaf *leaf, unsigned relations) {
    if (relations & OSM_GREATER) {
        const osm_source swapped = leaf->source;
        leaf->source = leaf->other;
        leaf->other = swapped;
    }
    const osm_type *own = &leaf->source.type, *other = &leaf->other.type;
    leaf->method = OSM_BY_PAIR;
    leaf->relations = relations & OSM_GREATER ? osm_mirrored(relations) : relations;
    leaf->common = OSM_NO_DTYPE;
    if (own->reading == OSM_READ_TEXT)
        return;
    leaf->ratio = osm_steps_in(&other->measure, &own->measure);
    leaf->inverse = (osm_ratio){leaf->ratio.under, leaf->ratio.over};
    if (osm_lies_as_dtype(&leaf->source) && osm_lies_as_dtype(&leaf->other))
        plan_common_dtype(leaf);
}

static bool is_within(const osm_leaf_block *t, const osm_stretch *stretch, const osm_side *side) {
    uint64_t beyond[OSM_BLOCK_WORDS], any = 0;
    if (!side->is_limited)
        return true;
    osm_find_by_ranges(&(osm_leaf_block){t->kernels, t->leaf, stretch, t->n, t->wanted, beyond},
                       &side->beyond, 1);
    osm_clear_nat(t, stretch, beyond);
    for (int64_t word = 0; word < osm_words(t->n); word++)
        any |= beyond[word] & osm_wanted_word(t, word);
    return any == 0;
}

static const char *as_common(const osm_leaf_block *t, const osm_stretch *stretch, int64_t factor, int64_t row,
                             int64_t n, osm_block *space) {
    const osm_dtype dtype = t->leaf->common;
    const char *values = osm_packed_values(t->kernels, stretch, row, n, dtype, space);
    for (int64_t i = 0; factor > 1 && i < n; i++)
        osm_store_bits(space->bytes + 8 * i, osm_load_bits(values + 8 * i, 8) * (uint64_t)factor, 8);
    return factor > 1 ? space->bytes : values;
}

static void compare_as_common(const osm_leaf_block *t, const osm_stretch *other) {
    static const osm_predicate is_true = {.negate = true};
    const osm_leaf *leaf = t->leaf;
    const osm_function function = leaf->relations == OSM_EQUAL  ? OSM_FUNCTION_EQUAL
                                  : leaf->relations == OSM_LESS ? OSM_FUNCTION_LESS
                                                                : OSM_FUNCTION_AT_MOST;
    osm_block left, right;
    char truths[OSM_STEP_ROWS];
    for (int64_t row = 0; row < t->n; row += OSM_STEP_ROWS) {
        const int64_t n = osm_min(OSM_STEP_ROWS, t->n - row);
        const char *const operands[OSM_MAX_ARITY] = {
            as_common(t, t->stretch, leaf->sides[0].factor, row, n, &left),
            as_common(t, other, leaf->sides[1].factor, row, n, &right)};
        t->kernels->apply((size_t)n, operands, truths, function, leaf->common);
        t->kernels->compare_to_bits[OSM_BOOL]((size_t)n, truths, &is_true, t->found + row / 64);
    }
    osm_clear_nat(t, t->stretch, t->found);
    osm_clear_nat(t, other, t->found);
}

static bool are_related(const osm_leaf *leaf, const osm_cell *own, const osm_cell *other) {
    const osm_quantity a = own->quantity, b = other->quantity;
    if (own->text.bytes)
        return (leaf->relations != OSM_EQUAL || own->text.length == other->text.length) &&
               (osm_relation_of_texts(own->text, other->text) & leaf->relations) != 0;
    if ((a.is_real && isnan(a.real)) || (b.is_real && isnan(b.real)))
        return false;
    bool at_most = a.real <= b.real, at_least = a.real >= b.real;
    const osm_type *left = &leaf->source.type, *right = &leaf->other.type;
    if (!a.is_real) {
        const osm_range equal = osm_stored_equal_to(left, b, &right->measure, leaf->ratio);
        at_most = a.integer <= equal.high, at_least = a.integer >= equal.low;
    } else if (!b.is_real) {
        const osm_range equal = osm_stored_equal_to(right, a, &left->measure, leaf->inverse);
        at_most = b.integer >= equal.low, at_least = b.integer <= equal.high;
    }
    return (leaf->relations & (!at_least ? OSM_LESS : at_most ? OSM_EQUAL : OSM_GREATER)) != 0;
}

/* Beside a real, a decimal is the real that it rounds to. */
static osm_cell cell_beside(const osm_stretch *stretch, int64_t row, const osm_source *other) {
    osm_cell cell = osm_cell_at(stretch, row);
    const osm_measure *measure = &stretch->source->type.measure;
    if (measure->meaning == OSM_EXACT && osm_is_floating(&other->type))
        cell.quantity = (osm_quantity){true, osm_nearest_real(cell.quantity.integer, measure)};
    return cell;
}

/* It negates by itself, since only here are a dictionary's nulls seen. */
static void compare_one_by_one(const osm_leaf_block *t, const osm_stretch *other) {
    for (int64_t word = 0; word < osm_words(t->n); word++) {
        t->found[word] = 0;
        for (uint64_t rest = osm_wanted_word(t, word); rest != 0; rest &= rest - 1) {
            const int64_t row = 64 * word + __builtin_ctzll(rest);
            const osm_cell left = cell_beside(t->stretch, row, other->source),
                           right = cell_beside(other, row, t->stretch->source);
            const bool passes =
                !left.is_null && !right.is_null && are_related(t->leaf, &left, &right) != t->leaf->negates;
            t->found[word] |= rest & -rest & -(uint64_t)passes;
        }
    }
}

bool osm_find_by_pair(const osm_leaf_block *t, const osm_stretch *other) {
    const osm_leaf *leaf = t->leaf;
    const bool is_common = leaf->common != OSM_NO_DTYPE && is_within(t, t->stretch, &leaf->sides[0]) &&
                           is_within(t, other, &leaf->sides[1]);
    (is_common ? compare_as_common : compare_one_by_one)(t, other);
    return leaf->negates && is_common;
}
