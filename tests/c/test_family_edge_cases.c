/* Small inputs that other libraries got wrong in the families. Each is also repeated to awkward and threaded
 * lengths. */
#include <math.h>

#include "unit.h"

static const int64_t lengths[] = {1, 31, 32, 33, 65, 300007};

/* A pattern, repeated along a vector. Free its data. */
static osm_tensor tiled(const void *pattern, osm_dtype dtype, int64_t period, int64_t length) {
    const size_t width = osm_dtype_size(dtype);
    char *data = allocate((size_t)length * width);
    for (size_t i = 0; i < (size_t)length; i++)
        memcpy(data + i * width, (const char *)pattern + i % (size_t)period * width, width);
    return osm_vector(data, dtype, length);
}

static osm_tensor unwritten(osm_dtype dtype, int64_t length) {
    return tiled((uint64_t[]){0xe5e5e5e5e5e5e5e5}, dtype, 1, length);
}

/* Frees the tensor's data. */
static void assert_tiled(osm_tensor tensor, const void *pattern, int64_t period) {
    const osm_tensor expected = tiled(pattern, tensor.dtype, period, tensor.shape[0]);
    assert_memory_equal(tensor.data, expected.data, (size_t)tensor.shape[0] * osm_dtype_size(tensor.dtype));
    free(tensor.data), free(expected.data);
}

/* The pattern's own length, and then the others. */
static int64_t length_at(size_t l, int64_t period) {
    return l == 0 ? period : lengths[l];
}

TEST(masked_scatter_broadcasts_its_mask) {
    for (size_t l = 0; l < LENGTH(lengths); l++) {
        const int64_t n = length_at(l, 2);
        int32_t *zeros = allocate((size_t)n * 8), *results = unwritten(OSM_INT32, 2 * n).data;
        const osm_tensor self = osm_dense(zeros, OSM_INT32, SHAPE(2, n)),
                         out = osm_dense(results, OSM_INT32, SHAPE(2, n));
        const osm_tensor mask = osm_dense((bool[]){0, 1}, OSM_BOOL, SHAPE(2, 1)),
                         source = tiled((int32_t[]){7, 8, 9}, OSM_INT32, 3, n + 1);
        assert_ok(osm_masked_scatter(NULL, &self, &mask, &source, &out));
        assert_memory_equal(results, zeros, (size_t)n * 4);
        assert_memory_equal(results + n, source.data, (size_t)n * 4);
        free(zeros), free(results), free(source.data);
    }
}

TEST(where_keeps_the_sign_of_zero) {
    for (size_t l = 0; l < LENGTH(lengths); l++) {
        const int64_t n = length_at(l, 2);
        const osm_tensor condition = tiled((bool[]){1, 0}, OSM_BOOL, 2, n),
                         self = tiled((float[]){-0.0F, 1}, OSM_FP32, 2, n);
        const osm_tensor other = osm_vector((float[]){-0.0F}, OSM_FP32, 1), out = unwritten(OSM_FP32, n);
        assert_ok(osm_where(NULL, &condition, &self, &other, &out));
        assert_tiled(out, (float[]){-0.0F}, 1);
        free(condition.data), free(self.data);
    }
}

static void *provide_nothing(void *user, size_t index, const osm_tensor *layout, size_t bytes) {
    (void)user, (void)index, (void)layout;
    assert_int_equal(bytes, 0);
    return NULL;
}

/* The result of an operator whose first output is empty. */
static osm_tensor empty_result(const char *name, const osm_tensor *const *inputs, size_t count,
                               const osm_value *attribute) {
    osm_tensor out = {0}, selected = osm_scalar(&(int64_t){0}, OSM_INT64);
    assert_ok(osm_op_call_providing(NULL, osm_op_find(name), inputs, count, attribute, attribute ? 1 : 0,
                                    (osm_tensor *[]){&out, &selected}, attribute ? 1 : 2, provide_nothing,
                                    NULL));
    return out;
}

static void assert_shape(osm_tensor tensor, int32_t rank, const int64_t *shape) {
    assert_int_equal(tensor.rank, rank);
    assert_memory_equal(tensor.shape, shape, (size_t)rank * sizeof *shape);
}

TEST(nonzero_of_rank_0_has_rows_without_columns) {
    const osm_tensor five = osm_scalar(&(float){5}, OSM_FP32), zero = osm_scalar(&(float){0}, OSM_FP32);
    assert_shape(empty_result("nonzero", (const osm_tensor *[]){&five}, 1, NULL), SHAPE(1, 0));
    assert_shape(empty_result("nonzero", (const osm_tensor *[]){&zero}, 1, NULL), SHAPE(0, 0));
}

TEST(no_index_fits_an_axis_of_size_0) {
    for (size_t l = 0; l < LENGTH(lengths); l++) {
        const osm_tensor self = osm_dense(NULL, OSM_FP32, SHAPE(0, 4)),
                         index = tiled((int64_t[]){0}, OSM_INT64, 1, lengths[l]);
        const osm_tensor flat = unwritten(OSM_FP32, 4 * lengths[l]),
                         out = osm_dense(flat.data, OSM_FP32, SHAPE(lengths[l], 4));
        assert_refused(osm_index_select(NULL, &self, 0, &index, &out), OSM_ERR_INDEX, "index");
        assert_tiled(flat, (uint32_t[]){0xe5e5e5e5}, 1);
        free(index.data);
    }
}

TEST(a_bad_last_index_is_refused_before_anything_is_written) {
    for (size_t l = 0; l < LENGTH(lengths); l++) {
        const osm_tensor self = osm_vector((float[]){1, 2, 3}, OSM_FP32, 3),
                         out = unwritten(OSM_FP32, lengths[l]);
        const osm_tensor index = tiled((int32_t[]){0, 1, 2}, OSM_INT32, 3, lengths[l]);
        ((int32_t *)index.data)[lengths[l] - 1] = l % 2 == 0 ? 3 : -1;
        assert_refused(osm_index_select(NULL, &self, 0, &index, &out), OSM_ERR_INDEX, "index");
        assert_tiled(out, (uint32_t[]){0xe5e5e5e5}, 1);
        free(index.data);
    }
}

TEST(empty_results_have_the_right_shape) {
    for (size_t l = 0; l < LENGTH(lengths); l++) {
        const int64_t n = length_at(l, 3);
        float *data = allocate((size_t)n * 12);
        const osm_tensor self = osm_dense(data, OSM_FP32, SHAPE(3, n)),
                         index = osm_vector(NULL, OSM_INT64, 0);
        assert_shape(empty_result("index_select", (const osm_tensor *[]){&self, &index}, 2,
                                  &(osm_value){OSM_VALUE_INT}),
                     SHAPE(0, n));
        const osm_tensor images = osm_dense(NULL, OSM_FP32, SHAPE(0, n, 4, 4));
        assert_shape(empty_result("pixel_unshuffle", (const osm_tensor *[]){&images}, 1,
                                  &(osm_value){OSM_VALUE_INT, .as.i = 2}),
                     SHAPE(0, 4 * n, 2, 2));
        free(data);
    }
}

TEST(rsqrt_keeps_the_sign_of_zero) {
    static const float expected[] = {0, INFINITY, -INFINITY};
    for (size_t l = 0; l < LENGTH(lengths); l++) {
        const osm_tensor self = tiled((float[]){INFINITY, 0, -0.0F, -1}, OSM_FP32, 4, length_at(l, 4));
        const float *roots = self.data;
        assert_ok(osm_rsqrt(NULL, &self, &self));
        for (int64_t i = 0; i < self.shape[0]; i++)
            assert_true(i % 4 == 3 ? isnan(roots[i])
                                   : roots[i] == expected[i % 4] && !signbit(roots[i]) == (i % 4 < 2));
        free(self.data);
    }
}

TEST(signbit_sees_the_sign_of_zero_and_nan) {
    for (size_t l = 0; l < LENGTH(lengths); l++) {
        const osm_tensor self = tiled((uint16_t[]){0x8000, 0xfe00, 0x7e00, 0}, OSM_FP16, 4, length_at(l, 4));
        const osm_tensor out = unwritten(OSM_BOOL, self.shape[0]);
        assert_ok(osm_signbit(NULL, &self, &out));
        assert_tiled(out, (bool[]){1, 1, 0, 0}, 4);
        free(self.data);
    }
}

TEST(cast_rounds_once) {
    for (size_t l = 0; l < LENGTH(lengths); l++) {
        const osm_tensor self = tiled((double[]){1 + 0x1p-11 + 0x1p-30}, OSM_FP64, 1, lengths[l]);
        const osm_tensor out = unwritten(OSM_FP16, lengths[l]);
        assert_ok(osm_cast(NULL, &self, OSM_FP16, &out));
        assert_tiled(out, (uint16_t[]){0x3c01}, 1);
        free(self.data);
    }
}

/* X is arange(6).reshape(2, 3) transposed, and so is its gradient's layout. */
TEST(the_gradient_of_a_selection_follows_logical_order) {
    static const float rows[3][2] = {{10, 20}, {0, 30}, {40, 0}};
    for (size_t l = 0; l < LENGTH(lengths); l++) {
        const int64_t n = 3 * lengths[l];
        const osm_tensor flags = tiled((bool[]){1, 1, 0, 1, 1, 0}, OSM_BOOL, 6, 2 * n),
                         mask = osm_dense(flags.data, OSM_BOOL, SHAPE(n, 2));
        const osm_tensor grad = tiled((float[]){10, 20, 30, 40}, OSM_FP32, 4, 4 * lengths[l]);
        float *sums = unwritten(OSM_FP32, 2 * n).data;
        assert_ok(osm_masked_select_backward(
            NULL, &grad, &mask,
            &(osm_tensor){sums, OSM_FP32, .rank = 2, .shape = {n, 2}, .strides = {1, n}}));
        for (int64_t i = 0; i < n; i++)
            assert_true(sums[i] == rows[i % 3][0] && sums[n + i] == rows[i % 3][1]);
        free(flags.data), free(grad.data), free(sums);
    }
}

TEST(the_gradient_of_a_broadcast_self_is_summed) {
    for (size_t l = 0; l < LENGTH(lengths); l++) {
        const int64_t n = length_at(l, 2);
        const osm_tensor grad = tiled((float[]){1, 2, 3, 4}, OSM_FP32, 4, 2 * n),
                         mask = osm_vector((bool[]){1, 0, 1}, OSM_BOOL, 3);
        const osm_tensor flat = unwritten(OSM_FP32, n), column = osm_dense(flat.data, OSM_FP32, SHAPE(n, 1));
        assert_ok(osm_masked_select_backward(NULL, &grad, &mask, &column));
        assert_tiled(flat, (float[]){3, 7}, 2);
        free(grad.data);
    }
}

TEST(unused_source_gets_a_gradient_of_zero) {
    for (size_t l = 0; l < LENGTH(lengths); l++) {
        const int64_t n = length_at(l, 4), used = n - (n + 1) / 4;
        const osm_tensor mask = tiled((bool[]){1, 1, 0, 1}, OSM_BOOL, 4, n),
                         grad = tiled((float[]){1, 2, 3, 4}, OSM_FP32, 4, n);
        const osm_tensor out = unwritten(OSM_FP32, n);
        assert_ok(osm_op_backward(NULL, osm_op_find("masked_scatter"),
                                  (const osm_tensor *[]){&out, &mask, &out}, 3, NULL, 0, NULL, &grad, 2,
                                  &out));
        for (int64_t i = 0; i < n; i++)
            assert_true(((float *)out.data)[i] == (i < used ? (float)(1 << i % 3) : 0));
        free(mask.data), free(grad.data), free(out.data);
    }
}

TEST(repeated_indices_add_their_gradients) {
    for (size_t l = 0; l < LENGTH(lengths); l++) {
        const osm_tensor index = tiled((int64_t[]){1, 1, 0}, OSM_INT64, 3, 3 * lengths[l]);
        const osm_tensor grad = tiled((float[]){1, 2, 4}, OSM_FP32, 3, 3 * lengths[l]),
                         out = unwritten(OSM_FP32, 3);
        assert_ok(osm_op_backward(NULL, osm_op_find("index_select"), (const osm_tensor *[]){&out, &index}, 2,
                                  &(osm_value){OSM_VALUE_INT}, 1, NULL, &grad, 0, &out));
        assert_tiled(out, (float[]){4 * (float)lengths[l], 3 * (float)lengths[l], 0}, 3);
        free(index.data), free(grad.data);
    }
}

TEST(the_gradient_of_rsqrt_is_infinite_at_zero) {
    for (size_t l = 0; l < LENGTH(lengths); l++) {
        const int64_t n = length_at(l, 3);
        const osm_tensor roots = tiled((float[]){0, 0, 4}, OSM_FP32, 3, n),
                         grad = tiled((float[]){1, -1, 1}, OSM_FP32, 3, n);
        const osm_tensor out = unwritten(OSM_FP32, n);
        assert_ok(osm_rsqrt(NULL, &roots, &roots));
        assert_ok(osm_op_backward(NULL, osm_op_find("rsqrt"), (const osm_tensor *[]){&out}, 1, NULL, 0,
                                  &roots, &grad, 0, &out));
        assert_tiled(out, (float[]){-INFINITY, INFINITY, -0.0625F}, 3);
        free(roots.data), free(grad.data);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(masked_scatter_broadcasts_its_mask),
        cmocka_unit_test(where_keeps_the_sign_of_zero),
        cmocka_unit_test(nonzero_of_rank_0_has_rows_without_columns),
        cmocka_unit_test(no_index_fits_an_axis_of_size_0),
        cmocka_unit_test(a_bad_last_index_is_refused_before_anything_is_written),
        cmocka_unit_test(empty_results_have_the_right_shape),
        cmocka_unit_test(rsqrt_keeps_the_sign_of_zero),
        cmocka_unit_test(signbit_sees_the_sign_of_zero_and_nan),
        cmocka_unit_test(cast_rounds_once),
        cmocka_unit_test(the_gradient_of_a_selection_follows_logical_order),
        cmocka_unit_test(the_gradient_of_a_broadcast_self_is_summed),
        cmocka_unit_test(unused_source_gets_a_gradient_of_zero),
        cmocka_unit_test(repeated_indices_add_their_gradients),
        cmocka_unit_test(the_gradient_of_rsqrt_is_infinite_at_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
