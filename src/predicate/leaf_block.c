#include "predicate/leaf_block.h"

#include "engine/convert.h"

enum {
    SPARSE = 48 /* with fewer than one row in this many wanted, only those are fetched */
};

const char *osm_packed_values(const osm_kernels *kernels, const osm_stretch *stretch, int64_t row, int64_t n,
                              osm_dtype dtype, osm_block *space) {
    osm_view own;
    int64_t first = 0;
    const osm_view *view = osm_view_values(stretch, &own, &first);
    return osm_read_as(kernels, view, first + row, n, dtype, space);
}

static void compare_to_any(const osm_leaf_block *t, const osm_predicate *range_tests, int count, int64_t n,
                           const char *values, uint64_t *found) {
    osm_compare_to_bits_fn *compare_to_bits = t->kernels->compare_to_bits[t->stretch->type->dtype];
    uint64_t more[OSM_BLOCK_WORDS];
    compare_to_bits((size_t)n, values, &range_tests[0], found);
    for (int i = 1; i < count; i++) {
        compare_to_bits((size_t)n, values, &range_tests[i], more);
        for (int64_t word = 0; word < osm_words(n); word++)
            found[word] |= more[word];
    }
}

void osm_find_by_ranges(const osm_leaf_block *t, const osm_predicate *range_tests, int count) {
    osm_view own;
    osm_block space;
    int64_t first = 0;
    const osm_view *view = osm_view_values(t->stretch, &own, &first);
    const int64_t wanted =
        t->wanted && view->width >= 4 ? (int64_t)t->kernels->count_bits((size_t)t->n, t->wanted) : t->n;
    if (wanted < t->n / SPARSE) {
        int32_t rows[OSM_BLOCK_ROWS / SPARSE];
        uint64_t passed[OSM_BLOCK_WORDS / SPARSE + 1];
        t->kernels->positions[OSM_X32]((size_t)t->n, t->wanted, 0, rows, (size_t)wanted);
        osm_gather_at(view, first, rows, wanted, space.bytes);
        compare_to_any(t, range_tests, count, wanted, space.bytes, passed);
        memset(t->found, 0, (size_t)osm_words(t->n) * sizeof *t->found);
        for (int64_t i = 0; i < wanted; i++)
            t->found[(uint32_t)rows[i] / 64] |= (uint64_t)osm_bit(passed, i) << (uint32_t)rows[i] % 64;
        return;
    }
    const int64_t step = osm_view_is_flat(view) ? t->n : OSM_BLOCK_BYTES / view->width;
    for (int64_t row = 0; row < t->n; row += step) {
        const int64_t n = osm_min(step, t->n - row);
        compare_to_any(t, range_tests, count, n,
                       osm_packed_values(t->kernels, t->stretch, row, n, view->dtype, &space),
                       t->found + row / 64);
    }
}

void osm_clear_nat(const osm_leaf_block *t, const osm_stretch *stretch, uint64_t *bits) {
    static const osm_predicate not_nat = {true, {(uint64_t)INT64_MIN, 0}};
    uint64_t times[OSM_BLOCK_WORDS];
    if (!osm_has_nat(stretch->source))
        return;
    osm_find_by_ranges(&(osm_leaf_block){t->kernels, t->leaf, stretch, t->n, NULL, times}, &not_nat, 1);
    for (int64_t word = 0; word < osm_words(t->n); word++)
        bits[word] &= times[word]; // NOLINT: all were written
}
