/* The typed gradient functions, and what every gradient refuses. The built-in suite checks the values. */
#include <math.h>

#include "kernels/bodies/casts.h"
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

/* With the dtypes alike or not, it is the formula in fp64, rounded once. */
TEST(a_root_gradient_is_rounded_once) {
    enum {
        COUNT = 20000
    };
    static uint64_t grads[COUNT], roots[COUNT], got[COUNT];
    random_bytes(grads, sizeof grads), random_bytes(roots, sizeof roots);
    static const osm_dtype dtypes[] = {OSM_FP16, OSM_BF16, OSM_FP32, OSM_FP64};
    for (int each = 0; each < 24; each++) {
        const osm_dtype from = dtypes[each % 3], to = dtypes[each / 3 % 4];
        const bool is_sqrt = each < 12;
        const osm_tensor grad = osm_vector(grads, from, COUNT), result = osm_vector(roots, from, COUNT),
                         out = osm_vector(got, to, COUNT);
        assert_ok(osm_op_backward(NULL, osm_op_find(is_sqrt ? "sqrt" : "rsqrt"), (const osm_tensor *[]){&out},
                                  1, NULL, 0, &result, &grad, 0, &out));
        for (int i = 0; i < COUNT; i++) {
            const double g = osm_load_as_fp64((char *)grads + i * osm_width(from), from),
                         r = osm_load_as_fp64((char *)roots + i * osm_width(from), from);
            const double wide = is_sqrt ? g / (2 * r) : -0.5 * g * r * r * r;
            const char *own = (char *)got + i * osm_width(to);
            uint64_t expected = 0;
            osm_cast_element(&wide, OSM_FP64, &expected, to);
            if (isnan(wide) ? !isnan(osm_load_as_fp64(own, to))
                            : osm_load_bits(own, (size_t)osm_width(to)) != expected)
                fail_msg("case %d is wrong for %a and %a", each, g, r);
        }
    }
}

/* A block with no extreme value takes a loop of its own, and one extreme value sends it through the other. */
TEST(a_wide_root_gradient_does_not_depend_on_its_neighbours) {
    enum {
        PARTS = 402
    };
    double grads[PARTS], roots[PARTS], got[2][PARTS];
    for (int i = 0; i < PARTS; i++) {
        grads[i] = (double)random_between(-9999, 9999) / 777;
        roots[i] = i % 50 < 2 ? 0 : (double)random_between(1, 9999) / 333;
    }
    for (int each = 0; each < 4; each++) {
        const osm_dtype dtype = each % 2 ? OSM_COMPLEX128 : OSM_FP64;
        const int64_t count = each % 2 ? PARTS / 2 : PARTS;
        const osm_tensor grad = osm_vector(grads, dtype, count), result = osm_vector(roots, dtype, count);
        for (int is_extreme = 0; is_extreme < 2; is_extreme++) {
            const osm_tensor out = osm_vector(got[is_extreme], dtype, count);
            grads[PARTS - 1] = is_extreme ? 0x1p900 : 1;
            assert_ok(osm_op_backward(NULL, osm_op_find(each < 2 ? "sqrt" : "rsqrt"),
                                      (const osm_tensor *[]){&out}, 1, NULL, 0, &result, &grad, 0, &out));
        }
        assert_memory_equal(got[0], got[1], (PARTS - 2) * sizeof(double));
    }
}

/* The halves' sums are too many for a thread's scratch memory. Indices crowd together, so that the order
 * shows. */
TEST(many_indexed_halves_are_summed_in_fp32_and_in_order) {
    static const struct {
        int64_t rows, columns, listed, offset;
    } cases[] = {{1200001, 1, 90000, 1}, {250001, 3, 30000, 0}, {7001, 41, 3000, 0}, {2, 290001, 3, 1}};
    for (size_t each = 0; each < LENGTH(cases); each++) {
        const int64_t rows = cases[each].rows, columns = cases[each].columns, listed = cases[each].listed;
        int64_t *indices = allocate((size_t)listed * sizeof *indices), wrong = 0;
        uint16_t *terms = allocate((size_t)(listed * columns) * 2),
                 *memory = allocate((size_t)(rows * columns + 2) * 2), *got = memory + cases[each].offset;
        float *expected = allocate((size_t)(rows * columns) * sizeof *expected);
        for (int64_t i = 0; i < listed; i++) {
            indices[i] = i % 4 > 0 ? indices[random_between(i - i % 4, i - 1)] : random_between(0, rows - 1);
            for (int64_t column = 0, at = i * columns; column < columns; column++, at++) {
                terms[at] =
                    i % 4 == 2 ? terms[at - 2 * columns] ^ 0x8000 : (uint16_t)random_between(0x3800, 0x4800);
                expected[indices[i] * columns + column] += osm_load_as_fp32(&terms[at], OSM_BF16);
            }
        }
        memset(memory, 0x5a, (size_t)(rows * columns + 2) * 2);
        const osm_tensor grad = osm_dense(terms, OSM_BF16, SHAPE(listed, columns)),
                         index = osm_vector(indices, OSM_INT64, listed),
                         out = osm_dense(got, OSM_BF16, SHAPE(rows, columns));
        osm_context *context = new_context(each == 0 ? 2 : 1);
        assert_ok(osm_op_backward(context, osm_op_find("index_select"), (const osm_tensor *[]){&out, &index},
                                  2, &(osm_value){OSM_VALUE_INT}, 1, NULL, &grad, 0, &out));
        for (int64_t i = 0; i < rows * columns; i++)
            wrong += got[i] != osm_fp32_to_bf16(expected[i]);
        assert_int_equal(wrong, 0);
        assert_int_equal(got[rows * columns], 0x5a5a);
        osm_context_destroy(context);
        free(indices), free(terms), free(memory), free(expected);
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
        cmocka_unit_test(a_root_gradient_is_rounded_once),
        cmocka_unit_test(a_wide_root_gradient_does_not_depend_on_its_neighbours),
        cmocka_unit_test(many_indexed_halves_are_summed_in_fp32_and_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
