#include "unit.h"

enum {
    ROWS = 100003,
    KEPT = (ROWS + 2) / 3,
    TENSORS = 3,
    UNWRITTEN = 0xe5
};

/* Tensors of shape (2, ROWS, ...) with rows of 1, 12 and 40 bytes, of which every third is selected. */
typedef struct batch {
    osm_tensor selves[TENSORS], outs[TENSORS], mask, count;
    const osm_tensor *self_list[TENSORS];
    osm_tensor *out_list[TENSORS];
    char *results[TENSORS];
    int64_t n;
    size_t provided, refused_index;
} batch;

static const size_t row_bytes[TENSORS] = {1, 12, 40};

static osm_tensor rows_of(size_t t, void *data, int64_t rows) {
    return t == 0   ? osm_dense(data, OSM_UINT8, SHAPE(2, rows))
           : t == 1 ? osm_dense(data, OSM_FP32, SHAPE(2, rows, 3))
                    : osm_dense(data, OSM_INT64, SHAPE(2, rows, 1, 5));
}

static batch *new_batch(int64_t capacity) {
    batch *b = allocate(sizeof *b);
    b->mask = osm_vector(allocate(ROWS), OSM_BOOL, ROWS);
    b->count = osm_scalar(&b->n, OSM_INT64);
    b->n = -1;
    b->refused_index = TENSORS;
    for (int64_t i = 0; i < ROWS; i += 3)
        ((bool *)b->mask.data)[i] = true;
    for (size_t t = 0; t < TENSORS; t++) {
        const size_t bytes = 2 * ROWS * row_bytes[t];
        b->selves[t] = rows_of(t, allocate(bytes), ROWS);
        random_bytes(b->selves[t].data, bytes);
        b->results[t] = memset(allocate(bytes), UNWRITTEN, bytes);
        b->outs[t] = rows_of(t, b->results[t], capacity);
        b->self_list[t] = &b->selves[t];
        b->out_list[t] = &b->outs[t];
    }
    return b;
}

static void free_batch(batch *b) {
    for (size_t t = 0; t < TENSORS; t++)
        free(b->selves[t].data), free(b->results[t]);
    free(b->mask.data), free(b);
}

static void *provide(void *user, size_t index, const osm_tensor *layout, size_t bytes) {
    batch *b = user;
    assert_true(index < TENSORS && layout->shape[1] == KEPT && bytes == 2 * KEPT * row_bytes[index]);
    b->provided++;
    return index == b->refused_index ? NULL : b->results[index];
}

static osm_status run(batch *b, osm_provide_fn *provider) {
    return osm_compress_many(NULL, TENSORS, b->self_list, &b->mask, 1, b->out_list, &b->count, provider, b);
}

/* Whether the first `kept` rows of each half are right, and all else is unwritten. */
static void assert_holds(const batch *b, size_t t, size_t capacity, size_t kept) {
    const size_t bytes = row_bytes[t];
    char *expected = memset(allocate(2 * ROWS * bytes), UNWRITTEN, 2 * ROWS * bytes);
    for (size_t half = 0; half < 2; half++)
        for (size_t row = 0; row < kept; row++)
            memcpy(expected + (half * capacity + row) * bytes,
                   (char *)b->selves[t].data + (half * ROWS + 3 * row) * bytes, bytes);
    assert_true(memcmp(b->results[t], expected, 2 * ROWS * bytes) == 0);
    free(expected);
}

static void assert_unwritten(const batch *b) {
    for (size_t t = 0; t < TENSORS; t++)
        assert_holds(b, t, 0, 0);
}

TEST(each_tensor_keeps_the_same_rows) {
    for (int64_t capacity = KEPT; capacity <= KEPT + 7; capacity += 7) {
        batch *b = new_batch(capacity);
        assert_ok(run(b, NULL));
        assert_int_equal(b->n, KEPT);
        for (size_t t = 0; t < TENSORS; t++)
            assert_holds(b, t, (size_t)capacity, KEPT);
        free_batch(b);
    }
}

TEST(blank_outs_are_provided_at_their_exact_size) {
    batch *b = new_batch(ROWS);
    b->outs[0] = b->outs[2] = (osm_tensor){0};
    assert_refused(run(b, NULL), OSM_ERR_DTYPE, "out");
    assert_ok(run(b, provide));
    assert_int_equal(b->provided, 2);
    assert_true(b->outs[2].data == b->results[2] && b->outs[2].rank == 4 && b->outs[2].shape[1] == KEPT);
    for (size_t t = 0; t < TENSORS; t++)
        assert_holds(b, t, t == 1 ? ROWS : KEPT, KEPT);
    free_batch(b);
}

TEST(a_provider_may_fail) {
    batch *b = new_batch(KEPT);
    b->outs[2] = (osm_tensor){0};
    b->refused_index = 2;
    assert_int_equal(run(b, provide), OSM_ERR_NO_MEMORY);
    assert_unwritten(b);
    free_batch(b);
}

TEST(one_short_out_leaves_all_unwritten) {
    batch *b = new_batch(KEPT);
    b->outs[2].shape[1]--;
    assert_refused(run(b, NULL), OSM_ERR_CAPACITY, "out");
    assert_int_equal(b->n, KEPT);
    assert_unwritten(b);
    free_batch(b);
}

TEST(one_bad_tensor_leaves_all_unwritten) {
    batch *b = new_batch(KEPT);
    b->selves[2].shape[1]--;
    assert_refused(run(b, NULL), OSM_ERR_ARGUMENT, "mask");
    b->self_list[2] = NULL;
    assert_refused(run(b, NULL), OSM_ERR_ARGUMENT, "NULL");
    assert_refused(osm_compress_many(NULL, 2, NULL, &b->mask, 1, b->out_list, &b->count, NULL, NULL),
                   OSM_ERR_ARGUMENT, "NULL");
    assert_unwritten(b);
    free_batch(b);
}

TEST(an_out_may_overlap_no_other_tensor_either) {
    batch *b = new_batch(KEPT);
    void *const others[] = {b->selves[0].data, b->selves[2].data, b->results[2], b->mask.data};
    for (size_t i = 0; i < LENGTH(others); i++) {
        b->outs[0].data = others[i];
        assert_refused(run(b, NULL), OSM_ERR_ARGUMENT, "overlaps");
    }
    b->outs[0].data = b->results[0];
    b->outs[1].data = b->selves[0].data;
    b->outs[1].shape[1] = 100;
    assert_refused(run(b, NULL), OSM_ERR_ARGUMENT, "overlaps");
    assert_unwritten(b);
    free_batch(b);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_tensor_keeps_the_same_rows),
        cmocka_unit_test(blank_outs_are_provided_at_their_exact_size),
        cmocka_unit_test(a_provider_may_fail),
        cmocka_unit_test(one_short_out_leaves_all_unwritten),
        cmocka_unit_test(one_bad_tensor_leaves_all_unwritten),
        cmocka_unit_test(an_out_may_overlap_no_other_tensor_either),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
