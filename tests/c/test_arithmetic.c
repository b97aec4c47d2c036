/* Small inputs that other libraries got wrong, and what numbers, lists and absent inputs mean to a C
 * caller. */
#include <math.h>

#include "unit.h"

static const int64_t lengths[] = {1, 31, 32, 33, 65, 300007};
static const osm_value one = {OSM_VALUE_INT, .as.i = 1};

/* The pattern over and over. Free its data. */
static osm_tensor repeated(const void *pattern, int64_t period, osm_dtype dtype, int64_t times) {
    const size_t bytes = (size_t)period * osm_dtype_size(dtype);
    char *data = allocate(bytes * (size_t)times);
    for (int64_t i = 0; i < times; i++)
        memcpy(data + (size_t)i * bytes, pattern, bytes);
    return osm_vector(data, dtype, period * times);
}

typedef osm_status binary_fn(const osm_context *, const osm_tensor *, const osm_tensor *, const osm_tensor *);

static void assert_gives(binary_fn *function, osm_tensor self, osm_tensor other, const void *expected,
                         osm_dtype dtype) {
    for (size_t i = 0; i < LENGTH(lengths); i++) {
        const int64_t period = self.shape[0];
        const osm_tensor left = repeated(self.data, period, self.dtype, lengths[i]),
                         right =
                             other.rank > 0 ? repeated(other.data, period, other.dtype, lengths[i]) : other,
                         wanted = repeated(expected, period, dtype, lengths[i]);
        const size_t bytes = (size_t)wanted.shape[0] * osm_dtype_size(dtype);
        const osm_tensor out = osm_vector(memset(allocate(bytes), 0x5a, bytes), dtype, wanted.shape[0]);
        assert_ok(function(NULL, &left, &right, &out));
        assert_true(memcmp(out.data, wanted.data, bytes) == 0);
        free(left.data), free(other.rank > 0 ? right.data : NULL), free(wanted.data), free(out.data);
    }
}

#define VECTOR(type, dtype, ...) osm_vector((type[]){__VA_ARGS__}, dtype, LENGTH(((type[]){__VA_ARGS__})))
#define INTEGER(value) osm_number(&(int64_t){value}, OSM_INT64)
#define REAL(value) osm_number(&(double){value}, OSM_FP64)
#define TRUTHS(...) (bool[]){__VA_ARGS__}, OSM_BOOL

TEST(division_is_true_and_never_signals) {
    assert_gives(osm_div, VECTOR(float, OSM_FP32, 41), INTEGER(41), (float[]){1}, OSM_FP32);
    assert_gives(osm_div, VECTOR(int32_t, OSM_INT32, INT32_MIN, INT32_MIN), VECTOR(int32_t, OSM_INT32, -1, 0),
                 (float[]){0x1p31F, -INFINITY}, OSM_FP32);
}

TEST(comparisons_are_exact) {
    const int64_t odd = ((int64_t)1 << 53) + 1;
    assert_gives(osm_eq, VECTOR(uint8_t, OSM_UINT8, 44, 255), INTEGER(300), TRUTHS(0, 0));
    assert_gives(osm_gt, VECTOR(uint8_t, OSM_UINT8, 44, 255, 0), INTEGER(-1), TRUTHS(1, 1, 1));
    assert_gives(osm_le, VECTOR(int8_t, OSM_INT8, -3, -2, 127), REAL(-2.5), TRUTHS(1, 0, 0));
    assert_gives(osm_gt, VECTOR(int64_t, OSM_INT64, odd, odd - 1), REAL(0x1p53), TRUTHS(1, 0));
    assert_gives(osm_lt, VECTOR(double, OSM_FP64, 0x1p53, 0x1p53 + 2), INTEGER(odd), TRUTHS(1, 0));
    assert_gives(osm_ge, VECTOR(double, OSM_FP64, 0x1p53, 0x1p63, NAN),
                 VECTOR(int64_t, OSM_INT64, odd, INT64_MAX, 0), TRUTHS(0, 1, 0));
    assert_gives(osm_gt, VECTOR(uint64_t, OSM_UINT64, (uint64_t)1 << 63, 0, 5),
                 VECTOR(int64_t, OSM_INT64, INT64_MAX, -1, 5), TRUTHS(1, 1, 0));
    assert_gives(osm_eq, VECTOR(float, OSM_FP32, 0.1F, NAN), REAL(0.1), TRUTHS(1, 0));
}

/* The product lies just above a tie between two fp16, and exactly on it in fp32. */
TEST(a_half_is_rounded_once) {
    const float factor = 0x1.001556p0F;
    assert_true(3 * (double)factor > 3 + 0x1p-10 && 3 * factor == 3 + 0x1p-10F);
    assert_gives(osm_mul, VECTOR(uint16_t, OSM_FP16, 0x4200), REAL(factor), (uint16_t[]){0x4201}, OSM_FP16);
    const osm_tensor self = VECTOR(uint16_t, OSM_BF16, 0x0001), other = VECTOR(uint16_t, OSM_BF16, 0x3f80);
    const osm_tensor out = VECTOR(uint16_t, OSM_BF16, 0);
    assert_ok(osm_add(NULL, &self, &other, (osm_value){OSM_VALUE_REAL, .as.real = 1 + 0x1p-8}, &out));
    assert_int_equal(*(uint16_t *)out.data, 0x3f81);
}

TEST(a_factor_of_rank_0_may_be_beyond_a_half) {
    assert_gives(osm_div, VECTOR(uint16_t, OSM_FP16, 0x7000), osm_scalar(&(int64_t){1 << 17}, OSM_INT64),
                 (uint16_t[]){0x2c00}, OSM_FP16);
    assert_gives(osm_mul, VECTOR(uint16_t, OSM_FP16, 0x2c00), osm_scalar(&(float){0x1p17F}, OSM_FP32),
                 (uint16_t[]){0x7000}, OSM_FP16);
}

TEST(a_tie_with_a_tensor_bound_loses_no_gradient) {
    float gradients[2] = {0};
    const osm_tensor ones = VECTOR(float, OSM_FP32, 1),
                     high = INTEGER(9), *const inputs[] = {&ones, &ones, &high};
    for (size_t i = 0; i < 2; i++) {
        const osm_tensor out = osm_vector(&gradients[i], OSM_FP32, 1);
        assert_ok(osm_op_backward(NULL, osm_op_find("clamp"), inputs, 3, NULL, 0, NULL, &ones, i, &out));
    }
    assert_true(gradients[0] == 0.5 && gradients[1] == 0.5);
}

TEST(numbers_past_int64_are_kept_or_refused) {
    uint64_t result = 0;
    const osm_tensor big = osm_number(&(uint64_t){UINT64_MAX}, OSM_UINT64),
                     yes = osm_scalar(&(bool){true}, OSM_BOOL), out = osm_scalar(&result, OSM_UINT64);
    assert_refused(osm_minimum(NULL, &big, &big, &out), OSM_ERR_ARGUMENT, "that int64 can hold");
    assert_ok(osm_where(NULL, &yes, &big, &big, &out));
    assert_true(result == UINT64_MAX);
}

TEST(extremes_order_zeros_and_saturate_numbers) {
    assert_gives(osm_minimum, VECTOR(float, OSM_FP32, 0, -0.0F), VECTOR(float, OSM_FP32, -0.0F, 0),
                 (float[]){-0.0F, -0.0F}, OSM_FP32);
    assert_gives(osm_maximum, VECTOR(float, OSM_FP32, 0, -0.0F), VECTOR(float, OSM_FP32, -0.0F, 0),
                 (float[]){0, 0}, OSM_FP32);
    assert_gives(osm_minimum, VECTOR(uint8_t, OSM_UINT8, 45, 255), INTEGER(300), (uint8_t[]){45, 255},
                 OSM_UINT8);
    const osm_tensor self = VECTOR(uint8_t, OSM_UINT8, 45), high = INTEGER(300);
    assert_refused(osm_clamp(NULL, &self, &high, NULL, &self), OSM_ERR_ARGUMENT, "min is 300");
    assert_refused(osm_clamp(NULL, &self, NULL, NULL, &self), OSM_ERR_ARGUMENT, "both absent");
}

TEST(a_long_sum_does_not_stall) {
    const int64_t rows = (1 << 24) + 64, dim = 0;
    float ones[] = {1, 1}, sums[2] = {0};
    osm_tensor self = osm_dense(ones, OSM_FP32, SHAPE(rows, 2));
    self.strides[0] = 0;
    const osm_tensor out = osm_vector(sums, OSM_FP32, 2);
    assert_ok(osm_sum(NULL, &self, &dim, 1, false, &out));
    assert_true(sums[0] == 16777280 && sums[1] == 16777280);
    double total = 0;
    const osm_tensor terms = VECTOR(double, OSM_FP64, 0x1p80, 1, -0x1p80),
                     whole = osm_scalar(&total, OSM_FP64);
    assert_ok(osm_sum(NULL, &terms, NULL, 0, false, &whole));
    assert_true(total == 1);
}

TEST(nan_is_the_greatest_and_the_first_wins) {
    for (size_t i = 0; i < LENGTH(lengths); i++) {
        int64_t place = -1;
        float greatest = 0;
        const osm_tensor self = repeated((float[]){1, NAN, 5, NAN}, 4, OSM_FP32, lengths[i]);
        const osm_tensor index = osm_scalar(&place, OSM_INT64), value = osm_scalar(&greatest, OSM_FP32);
        assert_ok(osm_argmax(NULL, &self, NULL, false, &index));
        assert_ok(osm_amax(NULL, &self, NULL, 0, false, &value));
        assert_true(place == 1 && isnan(greatest));
        free(self.data);
    }
}

TEST(reductions_of_nothing) {
    float result = 7;
    const osm_tensor nothing = osm_vector(NULL, OSM_FP32, 0), out = osm_scalar(&result, OSM_FP32);
    assert_refused(osm_amax(NULL, &nothing, NULL, 0, false, &out), OSM_ERR_ARGUMENT, "not to be empty");
    assert_true(result == 7);
    assert_ok(osm_sum(NULL, &nothing, NULL, 0, false, &out));
    assert_true(result == 0 && !signbit(result));
    assert_ok(osm_mean(NULL, &nothing, NULL, 0, false, &out));
    assert_true(isnan(result));
}

static osm_dtype planned(osm_promotion rules, const char *name, const osm_tensor *const *inputs,
                         size_t count) {
    osm_context *context = new_context(1);
    osm_tensor out = {0};
    assert_ok(osm_context_set_promotion(context, rules));
    const osm_status status =
        osm_op_plan_in(context, osm_op_find(name), inputs, count, NULL, 0, (osm_tensor *[]){&out}, 1);
    osm_context_destroy(context);
    return status == OSM_OK ? out.dtype : OSM_NO_DTYPE;
}

TEST(the_context_names_the_rules_of_promotion) {
    const osm_tensor ints = osm_vector(NULL, OSM_INT32, 3), halves = osm_vector(NULL, OSM_FP16, 3),
                     number = osm_number(NULL, OSM_FP64), rank_0 = osm_scalar(NULL, OSM_FP64);
    const osm_tensor *const mixed[] = {&ints, &ints, &halves}, *const weak[] = {&halves, &number, &rank_0,
                                                                                &halves};
    assert_int_equal(planned(OSM_PROMOTE_DEFAULT, "add", mixed + 1, 2), OSM_FP16);
    assert_int_equal(planned(OSM_PROMOTE_NUMPY, "add", mixed + 1, 2), OSM_FP64);
    assert_int_equal(planned(OSM_PROMOTE_NUMPY, "add", weak, 2), OSM_FP16);
    assert_int_equal(planned(OSM_PROMOTE_TORCH, "add", weak + 2, 2), OSM_FP16);
    assert_int_equal(planned(OSM_PROMOTE_NUMPY, "add", weak + 2, 2), OSM_FP64);
    assert_int_equal(planned(OSM_PROMOTE_DEFAULT, "where", mixed, 3), OSM_FP16);
    assert_int_equal(planned(OSM_PROMOTE_TORCH, "where", mixed, 3), OSM_FP16);
}

TEST(a_number_is_refused_where_none_is_declared) {
    const osm_tensor number = REAL(4), out = osm_scalar(&(double){0}, OSM_FP64),
                     no_data = osm_number(NULL, OSM_FP64);
    assert_refused(osm_sqrt(NULL, &number, &out), OSM_ERR_ARGUMENT, "self is on no device");
    assert_refused(osm_add(NULL, &out, &no_data, one, &out), OSM_ERR_ARGUMENT, "other has NULL data");
    assert_refused(osm_add(NULL, &out, &out, one, &number), OSM_ERR_ARGUMENT, "out is on device");
    assert_refused(osm_op_backward(NULL, osm_op_find("add"), (const osm_tensor *[]){&out, &number}, 2, NULL,
                                   0, NULL, &out, 1, &out),
                   OSM_ERR_ARGUMENT, "other has no gradient");
}

TEST(every_entry_of_a_list_is_checked) {
    float values[] = {0, 1, 2, 3, 4, 5}, joined[6] = {0};
    osm_tensor parts[6];
    const osm_tensor *list[6], out = osm_vector(joined, OSM_FP32, 6);
    for (int i = 0; i < 6; i++) {
        parts[i] = osm_vector(&values[i], OSM_FP32, 1);
        list[i] = &parts[i];
    }
    assert_refused(osm_cat(NULL, list, 0, 0, &out), OSM_ERR_ARGUMENT, "tensors is empty");
    parts[5].data = &joined[0];
    assert_refused(osm_cat(NULL, list, 6, 0, &out), OSM_ERR_ARGUMENT, "out overlaps tensors[5]");
    parts[5].data = NULL;
    assert_refused(osm_cat(NULL, list, 6, 0, &out), OSM_ERR_ARGUMENT, "tensors[5] has NULL data");
    list[5] = NULL;
    assert_refused(osm_cat(NULL, list, 6, 0, &out), OSM_ERR_ARGUMENT, "tensors[5] is NULL");
    assert_true(joined[1] == 0);
    parts[5].data = &values[5], list[5] = &parts[5];
    assert_ok(osm_cat(NULL, list, 6, 0, &out));
    assert_memory_equal(joined, values, sizeof values);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(division_is_true_and_never_signals),
        cmocka_unit_test(comparisons_are_exact),
        cmocka_unit_test(a_half_is_rounded_once),
        cmocka_unit_test(a_factor_of_rank_0_may_be_beyond_a_half),
        cmocka_unit_test(a_tie_with_a_tensor_bound_loses_no_gradient),
        cmocka_unit_test(numbers_past_int64_are_kept_or_refused),
        cmocka_unit_test(extremes_order_zeros_and_saturate_numbers),
        cmocka_unit_test(a_long_sum_does_not_stall),
        cmocka_unit_test(nan_is_the_greatest_and_the_first_wins),
        cmocka_unit_test(reductions_of_nothing),
        cmocka_unit_test(the_context_names_the_rules_of_promotion),
        cmocka_unit_test(a_number_is_refused_where_none_is_declared),
        cmocka_unit_test(every_entry_of_a_list_is_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
