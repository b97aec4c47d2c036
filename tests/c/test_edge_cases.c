/* Small inputs that other libraries got wrong, and the same kinds at awkward and threaded lengths. */
#include <math.h>

#include "unit.h"

static const int64_t lengths[] = {31, 32, 33, 65, 300007};

static void assert_selects(osm_tensor self, osm_tensor mask, const int32_t *expected, int64_t length) {
    int32_t *values = allocate((size_t)(length + 1) * 4);
    int64_t n = -1;
    const osm_tensor out = osm_vector(values, OSM_INT32, length + 1), count = osm_scalar(&n, OSM_INT64);
    values[length] = -7;
    assert_ok(osm_masked_select(NULL, &self, &mask, &out, &count));
    assert_int_equal(n, length);
    assert_memory_equal(values, expected, (size_t)length * 4);
    assert_int_equal(values[length], -7);
    free(values);
}

static osm_tensor transposed(const int32_t *data, int64_t rows, int64_t columns) {
    return (osm_tensor){(void *)data, OSM_INT32, .rank = 2, .shape = {rows, columns}, .strides = {1, rows}};
}

TEST(selection_follows_logical_order) {
    assert_selects(transposed((int32_t[]){0, 1, 2, 3, 4, 5}, 3, 2),
                   osm_dense((bool[]){1, 1, 0, 1, 1, 0}, OSM_BOOL, SHAPE(3, 2)), (int32_t[]){0, 3, 4, 2}, 4);
}

TEST(zeros_are_selected_like_other_values) {
    assert_selects(osm_vector((int32_t[]){5, 0, 7, 0}, OSM_INT32, 4),
                   osm_vector((bool[]){1, 1, 0, 1}, OSM_BOOL, 4), (int32_t[]){5, 0, 0}, 3);
}

TEST(a_false_mask_selects_nothing) {
    assert_selects(osm_vector((int32_t[]){5, 6}, OSM_INT32, 2), osm_vector((bool[]){0, 0}, OSM_BOOL, 2),
                   (int32_t[]){0}, 0);
}

TEST(self_broadcasts_up_to_the_mask) {
    const osm_tensor column = osm_dense((int32_t[]){1, 2}, OSM_INT32, SHAPE(2, 1));
    assert_selects(column, osm_vector((bool[]){1, 0, 1}, OSM_BOOL, 3), (int32_t[]){1, 1, 2, 2}, 4);
    assert_selects(column, osm_vector(NULL, OSM_BOOL, 0), (int32_t[]){0}, 0);
}

TEST(rank_0_selects_one_element) {
    assert_selects(osm_scalar(&(int32_t){9}, OSM_INT32), osm_scalar(&(bool){1}, OSM_BOOL), (int32_t[]){9}, 1);
}

TEST(selection_kinds_hold_at_every_length) {
    for (size_t l = 0; l < LENGTH(lengths); l++) {
        const int64_t n = lengths[l];
        int32_t *data = allocate((size_t)n * 8), *expected = allocate((size_t)n * 8);
        uint8_t *mask = allocate((size_t)n * 2);
        assert_selects(osm_vector(data, OSM_INT32, n), osm_vector(mask, OSM_BOOL, n), expected, 0);
        int64_t kept = 0;
        for (int64_t i = 0; i < 2 * n; i++) {
            data[i] = i % 5 == 0 ? 0 : (int32_t)i;
            mask[i] = (uint8_t)(i % 3 == 0 ? 0 : 1 << i % 8);
        }
        for (int64_t i = 0; i < 2 * n; i++)
            if (mask[i])
                expected[kept++] = data[i / 2 + i % 2 * n];
        assert_selects(transposed(data, n, 2), osm_dense(mask, OSM_BOOL, SHAPE(n, 2)), expected, kept);
        for (int64_t i = 0; i < 2 * n; i++)
            expected[i] = data[i / 2];
        assert_selects(osm_dense(data, OSM_INT32, SHAPE(n, 1)), osm_vector((bool[]){1, 0, 1}, OSM_BOOL, 3),
                       expected, 2 * n);
        free(data), free(expected), free(mask);
    }
}

TEST(an_overlapping_out_is_refused) {
    for (size_t l = 0; l < LENGTH(lengths); l++) {
        uint8_t *bytes = allocate((size_t)lengths[l] * 3);
        int64_t n = -1;
        const osm_tensor self = osm_vector(bytes, OSM_UINT8, lengths[l]), count = osm_scalar(&n, OSM_INT64);
        const osm_tensor mask = osm_vector(bytes + lengths[l], OSM_UINT8, lengths[l]);
        osm_tensor folded = osm_vector(bytes + 2 * lengths[l], OSM_UINT8, lengths[l]);
        folded.strides[0] = 0;
        assert_refused(osm_masked_select(NULL, &self, &mask, &self, &count), OSM_ERR_ARGUMENT,
                       "out overlaps self");
        assert_refused(osm_masked_select(NULL, &self, &mask, &mask, &count), OSM_ERR_ARGUMENT,
                       "out overlaps mask");
        assert_refused(osm_masked_select(NULL, &self, &mask, &folded, &count), OSM_ERR_ARGUMENT,
                       "out overlaps itself");
        assert_int_equal(n, -1);
        free(bytes);
    }
}

TEST(select_counts_from_the_end) {
    int32_t data[] = {0, 1, 2, 3, 4, 5};
    osm_tensor self = osm_dense(data, OSM_INT32, SHAPE(2, 3)), view;
    assert_refused(osm_select(NULL, &self, -1, -4, &view), OSM_ERR_INDEX, "index is -4");
    assert_refused(osm_select(NULL, &self, INT64_MIN, 0, &view), OSM_ERR_INDEX, "dim is");
    assert_ok(osm_select(NULL, &self, -1, -1, &self));
    assert_ptr_equal(self.data, &data[2]);
    assert_true(self.rank == 1 && self.shape[0] == 2 && self.strides[0] == 3);
}

TEST(groups_must_divide_the_channels) {
    const osm_tensor self = osm_dense((float[4]){0}, OSM_FP32, SHAPE(1, 4, 1, 1)),
                     out = osm_dense((float[4]){0}, OSM_FP32, SHAPE(1, 4, 1, 1));
    const int64_t refused[] = {0, -1, 3, 8, INT64_MIN};
    for (size_t i = 0; i < LENGTH(refused); i++)
        assert_refused(osm_channel_shuffle(NULL, &self, refused[i], &out), OSM_ERR_ARGUMENT, "groups is");
}

static void assert_shuffles_at_a_guard_page(int64_t half) {
    const size_t bytes = (size_t)half * 8;
    const guarded from = map_guarded(bytes), to = map_guarded(bytes);
    int32_t *src = (void *)(from.end - bytes), *dst = (void *)(to.end - bytes);
    for (int32_t i = 0; i < 2 * half; i++)
        src[i] = i;
    const osm_tensor self = osm_dense(src, OSM_INT32, SHAPE(1, 2 * half, 1, 1)),
                     out = osm_dense(dst, OSM_INT32, SHAPE(1, 2 * half, 1, 1));
    assert_ok(osm_channel_shuffle(NULL, &self, 2, &out));
    for (int64_t i = 0; i < half; i++)
        assert_true(dst[2 * i] == i && dst[2 * i + 1] == half + i);
    unmap_guarded(from), unmap_guarded(to);
}

TEST(a_shuffle_stays_inside_its_buffers) {
    assert_shuffles_at_a_guard_page(6);
    for (size_t l = 0; l < LENGTH(lengths); l++)
        assert_shuffles_at_a_guard_page(lengths[l]);
}

/* Repeats the pair of fp32 bit patterns along each length. An expected 0x7fc00000 stands for any NaN. */
static void assert_roots(osm_dtype dtype, const uint32_t *input, const uint32_t *expected) {
    const int64_t parts = (int64_t)osm_dtype_size(dtype) / 4;
    for (size_t l = 0; l <= LENGTH(lengths); l++) {
        const int64_t n = l < LENGTH(lengths) ? lengths[l] : 1;
        uint32_t *bits = allocate((size_t)(n * parts) * 4);
        for (int64_t i = 0; i < n * parts; i++)
            bits[i] = input[i % 2];
        const osm_tensor tensor = osm_vector(bits, dtype, n);
        assert_ok(osm_sqrt(NULL, &tensor, &tensor));
        for (int64_t i = 0; i < n * parts; i++)
            assert_int_equal((bits[i] & 0x7fffffff) > 0x7f800000 ? 0x7fc00000 : bits[i], expected[i % 2]);
        free(bits);
    }
}

TEST(sqrt_rounds_correctly) {
    assert_roots(OSM_FP32, (uint32_t[]){0x3f00bdcc, 0x3f00bdcc}, (uint32_t[]){0x3f358af7, 0x3f358af7});
}

TEST(sqrt_keeps_infinity_and_zeros) {
    assert_roots(OSM_FP32, (uint32_t[]){0x7f800000, 0}, (uint32_t[]){0x7f800000, 0});
    assert_roots(OSM_FP32, (uint32_t[]){0x80000000, 0xbf800000}, (uint32_t[]){0x80000000, 0x7fc00000});
}

TEST(the_sign_of_zero_picks_the_side_of_the_cut) {
    assert_roots(OSM_COMPLEX64, (uint32_t[]){0xc0800000, 0}, (uint32_t[]){0, 0x40000000});
    assert_roots(OSM_COMPLEX64, (uint32_t[]){0xc0800000, 0x80000000}, (uint32_t[]){0, 0xc0000000});
    double z[] = {-4, 0.0, -4, -0.0};
    const osm_tensor tensor = osm_vector(z, OSM_COMPLEX128, 2);
    assert_ok(osm_sqrt(NULL, &tensor, &tensor));
    assert_memory_equal(z, ((double[]){0, 2, 0, -2}), sizeof z);
}

TEST(a_converted_root_is_rounded_once) {
    const double root = 1 + 0x1p-11 + 0x1p-26; /* via the nearest fp32, it would be a tie */
    uint16_t half = 0;
    const osm_tensor self = osm_scalar(&(double){root * root}, OSM_FP64), out = osm_scalar(&half, OSM_FP16);
    assert_ok(osm_sqrt(NULL, &self, &out));
    assert_int_equal(half, 0x3c01);
}

static int32_t taken(osm_tensor mask, const char *mode, double val) {
    int32_t n = -1;
    const osm_tensor count = osm_scalar(&n, OSM_INT32);
    assert_ok(osm_cond_take(NULL, &mask, &mask, mode, val, 1e-6, NULL, NULL, &count));
    return n;
}

TEST(cond_take_compares_as_documented) {
    assert_int_equal(taken(osm_vector((uint16_t[]){0x34cd}, OSM_FP16, 1), "GT", 0.3), 1);
    assert_int_equal(taken(osm_vector((float[]){0.3F}, OSM_FP32, 1), "GT", 0.3), 0);
    assert_int_equal(taken(osm_vector((float[]){INFINITY}, OSM_FP32, 1), "EQ", INFINITY), 0);
    assert_int_equal(taken(osm_vector((float[]){NAN}, OSM_FP32, 1), "neq", 0), 1);
    assert_int_equal(taken(osm_vector((double[]){1e-6, -1e-6, 9e-7}, OSM_FP64, 3), "EQ", 0), 1);
    assert_int_equal(taken(osm_vector((int32_t[]){1, 2, 3}, OSM_INT32, 3), "LT", 2.5), 2);
    assert_int_equal(taken(osm_vector((int64_t[]){(1LL << 53) + 1, INT64_MAX}, OSM_INT64, 2), "GT", 0x1p53),
                     2);
    assert_int_equal(taken(osm_vector((uint8_t[]){0, 1, 2, 255}, OSM_BOOL, 4), "EQ", 1), 3);
}

static int32_t taken_by_name(osm_tensor mask, const char *mode, osm_value val, osm_value eps) {
    int32_t n = -1;
    osm_tensor count = osm_scalar(&n, OSM_INT32);
    assert_ok(osm_op_call(NULL, osm_op_find("cond_take"), (const osm_tensor *[]){&mask, &mask}, 2,
                          (osm_value[]){{OSM_VALUE_STRING, .as.string = mode}, val, eps}, 3,
                          (osm_tensor *[]){NULL, NULL, &count}, 3));
    return n;
}

static osm_value integer(int64_t value) {
    return (osm_value){OSM_VALUE_INT, .as.i = value};
}

TEST(cond_take_keeps_an_integer_val_exact) {
    const int64_t even = 1LL << 53;
    const osm_value odd = integer(even + 1), usual = {OSM_VALUE_NONE};
    const osm_tensor ids = osm_vector((int64_t[]){even, even + 1, even + 1}, OSM_INT64, 3),
                     hashes = osm_vector((uint64_t[]){UINT64_MAX - 1, UINT64_MAX}, OSM_UINT64, 2),
                     doubles = osm_vector((double[]){0x1p53, 0x1p53 + 2, 0x1p53 + 4}, OSM_FP64, 3);
    assert_int_equal(taken_by_name(ids, "EQ", odd, usual), 2);
    assert_int_equal(taken_by_name(ids, "LT", odd, usual), 1);
    assert_int_equal(taken_by_name(hashes, "GEQ", (osm_value){OSM_VALUE_UINT, .as.u = UINT64_MAX}, usual), 1);
    assert_int_equal(taken_by_name(hashes, "GT", integer(-1), usual), 2);
    assert_int_equal(taken_by_name(doubles, "LT", odd, usual), 1);
    assert_int_equal(taken_by_name(doubles, "EQ", odd, integer(1)), 0);
    assert_int_equal(taken_by_name(doubles, "EQ", odd, integer(3)), 2);
    /* By way of a double, this val would become a tie, and then 2^60. */
    assert_int_equal(taken_by_name(osm_scalar(&(float){0x1p60F}, OSM_FP32), "LT",
                                   integer((1LL << 60) + (1LL << 36) + 1), usual),
                     1);
}

TEST(cond_take_ignores_an_eps_that_it_does_not_use) {
    const osm_tensor floats = osm_vector((float[]){1, 2, 3}, OSM_FP32, 3),
                     integers = osm_vector((int8_t[]){1, 2, 3}, OSM_INT8, 3),
                     count = osm_scalar(&(int32_t){0}, OSM_INT32);
    assert_int_equal(taken_by_name(floats, "GEQ", integer(2), integer(0)), 2);
    assert_int_equal(taken_by_name(integers, "EQ", integer(2), integer(0)), 1);
    assert_refused(osm_cond_take(NULL, &floats, &floats, "NEQ", 2, 0, NULL, NULL, &count), OSM_ERR_ARGUMENT,
                   "eps is 0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(selection_follows_logical_order),
        cmocka_unit_test(zeros_are_selected_like_other_values),
        cmocka_unit_test(a_false_mask_selects_nothing),
        cmocka_unit_test(self_broadcasts_up_to_the_mask),
        cmocka_unit_test(rank_0_selects_one_element),
        cmocka_unit_test(selection_kinds_hold_at_every_length),
        cmocka_unit_test(an_overlapping_out_is_refused),
        cmocka_unit_test(select_counts_from_the_end),
        cmocka_unit_test(groups_must_divide_the_channels),
        cmocka_unit_test(a_shuffle_stays_inside_its_buffers),
        cmocka_unit_test(sqrt_rounds_correctly),
        cmocka_unit_test(sqrt_keeps_infinity_and_zeros),
        cmocka_unit_test(the_sign_of_zero_picks_the_side_of_the_cut),
        cmocka_unit_test(a_converted_root_is_rounded_once),
        cmocka_unit_test(cond_take_compares_as_documented),
        cmocka_unit_test(cond_take_keeps_an_integer_val_exact),
        cmocka_unit_test(cond_take_ignores_an_eps_that_it_does_not_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
