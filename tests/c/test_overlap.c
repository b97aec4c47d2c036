/* The overlap tests against brute force, on random small layouts. */
#include "core/overlap.h"
#include "unit.h"

enum {
    ARENA = 4096
};
static _Alignas(16) char arena[ARENA];

static osm_tensor random_layout(osm_extent *extent) {
    static const osm_dtype dtypes[] = {OSM_INT8, OSM_INT16, OSM_FP32, OSM_COMPLEX64};
    osm_tensor tensor = {arena + ARENA / 2 + 4 * random_between(-8, 8), dtypes[random_between(0, 3)],
                         .rank = (int32_t)random_between(0, 3)};
    for (int axis = 0; axis < tensor.rank; axis++) {
        tensor.shape[axis] = random_between(0, 20) == 0 ? 0 : random_between(1, 4);
        tensor.strides[axis] = random_between(-12, 12);
    }
    assert_ok(osm_tensor_measure("tensor", &tensor, extent));
    return tensor;
}

/* Counts in `uses` how many elements cover each byte. */
static void paint(const osm_tensor *tensor, const osm_extent *extent, uint8_t *uses) {
    const int64_t width = osm_width(tensor->dtype);
    memset(uses, 0, ARENA);
    for (int64_t position = 0; position < extent->count; position++) {
        int64_t byte = (char *)tensor->data - arena, rest = position;
        for (int axis = 0; axis < tensor->rank; rest /= tensor->shape[axis++])
            byte += rest % tensor->shape[axis] * tensor->strides[axis] * width;
        for (int64_t i = 0; i < width; i++)
            uses[byte + i]++;
    }
}

TEST(answers_are_exact) {
    int shared_seen = 0, folded_seen = 0;
    for (int round = 0; round < 20000; round++) {
        osm_extent a_extent, b_extent;
        const osm_tensor a = random_layout(&a_extent), b = random_layout(&b_extent);
        uint8_t a_uses[ARENA], b_uses[ARENA];
        paint(&a, &a_extent, a_uses);
        paint(&b, &b_extent, b_uses);
        bool shared = false, folded = false;
        for (int byte = 0; byte < ARENA; byte++) {
            shared |= a_uses[byte] && b_uses[byte];
            folded |= a_uses[byte] > 1;
        }
        assert_int_equal(osm_tensors_overlap(&a, &a_extent, &b, &b_extent), shared);
        assert_int_equal(osm_overlaps_itself(&a, &a_extent), folded);
        shared_seen += shared;
        folded_seen += folded;
    }
    assert_in_range(shared_seen, 2000, 18000);
    assert_in_range(folded_seen, 500, 18000);
}

TEST(halves_of_long_rows_are_disjoint) {
    const osm_tensor left = {arena, OSM_FP32, .rank = 3, .shape = {1000000, 999, 300},
                             .strides = {600000, 600, 1}};
    osm_tensor right = left;
    osm_extent extent;
    assert_ok(osm_tensor_measure("left", &left, &extent));
    right.data = arena + 1200;
    assert_false(osm_tensors_overlap(&left, &extent, &right, &extent));
    right.data = arena + 1196;
    assert_true(osm_tensors_overlap(&left, &extent, &right, &extent));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_are_exact),
        cmocka_unit_test(halves_of_long_rows_are_disjoint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
