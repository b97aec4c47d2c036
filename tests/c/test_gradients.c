/* The typed gradient functions, and what every gradient refuses. The built-in suite checks the values. */
#include <math.h>

#include "unit.h"

static float sums[6];

static osm_tensor fresh_sums(int32_t rank, const int64_t *shape) {
    memcpy(sums, (float[]){-7, -7, -7, -7, -7, -7}, sizeof sums);
    return osm_dense(sums, OSM_FP32, rank, shape);
}

static void assert_sums(const float *expected) {
    assert_memory_equal(sums, expected, sizeof sums);
}

static void assert_writes_nothing(osm_status status, osm_status expected, const char *words) {
    assert_refused(status, expected, words);
    assert_sums((float[]){-7, -7, -7, -7, -7, -7});
}

static const float counting[] = {1, 2, 3, 4, 5, 6};

TEST(masked_select_needs_a_grad_of_the_exact_length) {
    const osm_tensor mask = osm_vector((bool[]){1, 0, 1}, OSM_BOOL, 3), out = fresh_sums(SHAPE(2, 3));
    osm_tensor grad = osm_vector(counting, OSM_FP32, 3);
    assert_writes_nothing(osm_masked_select_backward(NULL, &grad, &mask, &out), OSM_ERR_ARGUMENT, "grad");
    grad.shape[0] = 5;
    assert_writes_nothing(osm_masked_select_backward(NULL, &grad, &mask, &out), OSM_ERR_ARGUMENT, "grad");
    grad.shape[0] = 4;
    assert_writes_nothing(osm_masked_select_backward(NULL, &grad, NULL, &out), OSM_ERR_ARGUMENT, "mask");
    assert_ok(osm_masked_select_backward(NULL, &grad, &mask, &out));
    assert_sums((float[]){1, 0, 2, 3, 0, 4});
}

TEST(cond_take_scatters_by_the_same_comparison) {
    const osm_tensor mask = osm_vector(counting, OSM_FP32, 6), grad = osm_vector(counting, OSM_FP32, 3);
    const osm_tensor out = fresh_sums(SHAPE(6));
    assert_writes_nothing(osm_cond_take_backward(NULL, &grad, &mask, "LE", 4, 1.5, &out), OSM_ERR_ARGUMENT,
                          "mode");
    assert_writes_nothing(osm_cond_take_backward(NULL, &grad, &mask, "EQ", 4, 0.5, &out), OSM_ERR_ARGUMENT,
                          "grad");
    assert_ok(osm_cond_take_backward(NULL, &grad, &mask, "EQ", 4, 1.5, &out));
    assert_sums((float[]){0, 0, 1, 2, 3, 0});
}

TEST(select_fills_its_slice) {
    const osm_tensor grad = osm_vector(counting, OSM_FP32, 2), out = fresh_sums(SHAPE(2, 3));
    assert_writes_nothing(osm_select_backward(NULL, &grad, 1, 3, &out), OSM_ERR_INDEX, "index");
    assert_writes_nothing(osm_select_backward(NULL, &grad, 0, 0, &out), OSM_ERR_ARGUMENT, "grad has shape");
    assert_ok(osm_select_backward(NULL, &grad, -1, 1, &out));
    assert_sums((float[]){0, 1, 0, 0, 2, 0});
}

TEST(channel_shuffle_is_undone) {
    const osm_tensor grad = osm_dense(counting, OSM_FP32, SHAPE(1, 6, 1)), out = fresh_sums(SHAPE(1, 6, 1));
    assert_writes_nothing(osm_channel_shuffle_backward(NULL, &grad, 4, &out), OSM_ERR_ARGUMENT, "groups");
    assert_writes_nothing(osm_channel_shuffle_backward(NULL, &out, 2, &out), OSM_ERR_ARGUMENT,
                          "overlaps grad");
    assert_ok(osm_channel_shuffle_backward(NULL, &grad, 2, &out));
    assert_sums((float[]){1, 3, 5, 2, 4, 6});
}

TEST(sqrt_divides_by_twice_the_conjugate) {
    const osm_tensor grad = osm_vector(counting, OSM_COMPLEX64, 3),
                     roots = osm_vector((float[]){0, 1, 2, 0, 1, 1}, OSM_COMPLEX64, 3);
    fresh_sums(SHAPE(6));
    const osm_tensor out = osm_vector(sums, OSM_COMPLEX64, 3),
                     fewer = osm_vector(roots.data, OSM_COMPLEX64, 2);
    assert_writes_nothing(osm_sqrt_backward(NULL, &grad, NULL, &out), OSM_ERR_ARGUMENT, "result is NULL");
    assert_writes_nothing(osm_sqrt_backward(NULL, &grad, &fewer, &out), OSM_ERR_ARGUMENT, "result has shape");
    assert_writes_nothing(osm_sqrt_backward(NULL, &grad, &out, &out), OSM_ERR_ARGUMENT, "overlaps result");
    assert_ok(osm_sqrt_backward(NULL, &grad, &roots, &out));
    assert_sums((float[]){-1, 0.5F, 0.75F, 1, -0.25F, 2.75F});
}

static osm_status where_backward(osm_tensor self, const osm_tensor *grad, size_t input,
                                 const osm_tensor *out) {
    const osm_tensor condition = osm_scalar(&(bool){1}, OSM_BOOL);
    return osm_op_backward(NULL, osm_op_find("where"), (const osm_tensor *[]){&condition, &self, &self}, 3,
                           NULL, 0, NULL, grad, input, out);
}

TEST(the_tensors_must_be_like_the_forward_ones) {
    const osm_tensor self = osm_vector(NULL, OSM_FP32, 6), grad = osm_vector(counting, OSM_FP32, 6),
                     out = fresh_sums(SHAPE(6));
    const osm_tensor halves = osm_vector(counting, OSM_FP16, 6), integers = osm_vector(sums, OSM_INT32, 6);
    const osm_tensor fewer = osm_vector(sums, OSM_FP32, 5),
                     folded = {sums, OSM_FP32, .rank = 1, .shape = {6}};
    assert_writes_nothing(where_backward(self, &grad, 0, &out), OSM_ERR_ARGUMENT,
                          "condition has no gradient");
    assert_writes_nothing(where_backward(self, &grad, 3, &out), OSM_ERR_ARGUMENT, "input is 3");
    assert_writes_nothing(where_backward(self, NULL, 1, &out), OSM_ERR_ARGUMENT, "grad is NULL");
    assert_writes_nothing(where_backward(self, &self, 1, &out), OSM_ERR_ARGUMENT, "grad");
    assert_writes_nothing(where_backward(self, &halves, 1, &out), OSM_ERR_DTYPE, "grad has dtype");
    assert_writes_nothing(where_backward(self, &grad, 1, NULL), OSM_ERR_ARGUMENT, "grad_input is NULL");
    assert_writes_nothing(where_backward(self, &grad, 1, &integers), OSM_ERR_DTYPE, "grad_input");
    assert_writes_nothing(where_backward(integers, &grad, 1, &integers), OSM_ERR_DTYPE, "self");
    assert_writes_nothing(where_backward(self, &grad, 1, &fewer), OSM_ERR_ARGUMENT, "grad_input has shape");
    assert_writes_nothing(where_backward(self, &grad, 1, &folded), OSM_ERR_ARGUMENT, "overlaps itself");
    assert_writes_nothing(osm_op_backward(NULL, NULL, NULL, 0, NULL, 0, NULL, &grad, 0, &out),
                          OSM_ERR_ARGUMENT, "op is NULL");
    assert_ok(where_backward(self, &grad, 1, &out));
    assert_sums(counting);
}

TEST(the_data_are_checked_as_in_the_forward_call) {
    const osm_tensor out = fresh_sums(SHAPE(6)), grad = osm_vector(counting, OSM_FP32, 2);
    const osm_tensor index = osm_vector((int64_t[]){0, 6}, OSM_INT64, 2),
                     mask = osm_vector((bool[]){1, 0}, OSM_BOOL, 2);
    assert_writes_nothing(osm_op_backward(NULL, osm_op_find("index_select"),
                                          (const osm_tensor *[]){&out, &index}, 2,
                                          &(osm_value){OSM_VALUE_INT}, 1, NULL, &grad, 0, &out),
                          OSM_ERR_INDEX, "index");
    assert_writes_nothing(osm_op_backward(NULL, osm_op_find("uncompress"),
                                          (const osm_tensor *[]){&out, &mask}, 2, NULL, 0, NULL, &grad, 0,
                                          &out),
                          OSM_ERR_ARGUMENT, "mask selects");
}

TEST(masked_scatter_refuses_a_source_that_is_too_short) {
    const osm_tensor self = osm_vector(NULL, OSM_FP32, 6), grad = osm_vector(counting, OSM_FP32, 6),
                     mask = osm_vector((bool[]){1, 0, 1, 1, 0, 0}, OSM_BOOL, 6);
    osm_tensor source = fresh_sums(SHAPE(2));
    const osm_op *op = osm_op_find("masked_scatter");
    const osm_tensor *const inputs[] = {&self, &mask, &source};
    assert_writes_nothing(osm_op_backward(NULL, op, inputs, 3, NULL, 0, NULL, &grad, 2, &source),
                          OSM_ERR_ARGUMENT, "source has 2 elements; expected at least the 3");
    source.shape[0] = 3;
    assert_ok(osm_op_backward(NULL, op, inputs, 3, NULL, 0, NULL, &grad, 2, &source));
    assert_sums((float[]){1, 3, 4, -7, -7, -7});
}

TEST(no_intermediate_of_a_root_gradient_leaves_the_range) {
    static const struct {
        const char *name;
        osm_dtype dtype;
        double grad[2], result[2], expected[2];
    } rows[] = {
        {"sqrt", OSM_FP64, {0x1p1023}, {0x1p1023}, {0.5}},
        {"rsqrt", OSM_FP64, {0x1p-1074}, {0x1p500}, {-0x1p425}},
        {"rsqrt", OSM_FP64, {0x3p-1074}, {0x1p100}, {-0x3p-775}},
        {"sqrt", OSM_COMPLEX128, {0x1p1023, 0x1p1023}, {4, 4}, {0, 0x1p1020}},
        {"sqrt", OSM_COMPLEX128, {0x1p-1074, 0}, {0x1p-500, 0}, {0x1p-575, 0}},
        {"sqrt", OSM_COMPLEX128, {0x1p1000, 0}, {0x1p100, 0x1p-1000}, {0x1p899, 0x1p-201}},
        {"rsqrt", OSM_COMPLEX128, {0x1p-1074, 0}, {0x1p500, 0}, {-0x1p425, 0}},
        {"rsqrt", OSM_COMPLEX128, {0x1p1000, 0x1p-1000}, {2, 0}, {-0x1p1002, -0x1p-998}},
        /* One part of the gradient overflows, which must not spoil the other. */
        {"rsqrt", OSM_COMPLEX128, {1, 0}, {0x1p520, 0}, {-INFINITY, 0}},
        {"rsqrt", OSM_COMPLEX128, {1, 0}, {0x1p400, 0x1p100}, {-INFINITY, 0x3p899}},
        {"rsqrt", OSM_COMPLEX128, {1, 0}, {0x1p520, 0x1p520}, {INFINITY, INFINITY}},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        double got[2] = {0};
        const osm_tensor grad = osm_scalar(rows[i].grad, rows[i].dtype),
                         result = osm_scalar(rows[i].result, rows[i].dtype),
                         out = osm_scalar(got, rows[i].dtype);
        assert_ok(osm_op_backward(NULL, osm_op_find(rows[i].name), (const osm_tensor *[]){&out}, 1, NULL, 0,
                                  &result, &grad, 0, &out));
        if (got[0] != rows[i].expected[0] || got[1] != rows[i].expected[1])
            fail_msg("row %zu gives (%a, %a)", i, got[0], got[1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(masked_select_needs_a_grad_of_the_exact_length),
        cmocka_unit_test(cond_take_scatters_by_the_same_comparison),
        cmocka_unit_test(select_fills_its_slice),
        cmocka_unit_test(channel_shuffle_is_undone),
        cmocka_unit_test(sqrt_divides_by_twice_the_conjugate),
        cmocka_unit_test(the_tensors_must_be_like_the_forward_ones),
        cmocka_unit_test(the_data_are_checked_as_in_the_forward_call),
        cmocka_unit_test(masked_scatter_refuses_a_source_that_is_too_short),
        cmocka_unit_test(no_intermediate_of_a_root_gradient_leaves_the_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
