/* The calling conventions: refusals, capacity, planning, and provided outputs. */
#include "unit.h"

static float values[8] = {0, 1, 4, 9, 16, 25, 36, 49}, results[8];
static const uint8_t flags[8] = {1, 0, 1, 1, 0, 0, 0, 1};

static void assert_sqrt_refuses(osm_tensor self, osm_tensor out, osm_status status, const char *words) {
    memset(results, 0x55, sizeof results);
    assert_refused(osm_sqrt(NULL, &self, &out), status, words);
    for (size_t i = 0; i < sizeof results; i++)
        assert_int_equal(((uint8_t *)results)[i], 0x55);
}

TEST(a_malformed_tensor_is_named) {
    const osm_tensor self = osm_vector(values, OSM_FP32, 8), out = osm_vector(results, OSM_FP32, 8);
    assert_refused(osm_sqrt(NULL, NULL, &out), OSM_ERR_ARGUMENT, "sqrt: self is NULL");
    assert_refused(osm_sqrt(NULL, &self, NULL), OSM_ERR_ARGUMENT, "out is NULL");
    assert_sqrt_refuses(osm_vector(values, (osm_dtype)99, 8), out, OSM_ERR_DTYPE,
                        "self has no valid dtype (it is 99)");
    assert_sqrt_refuses(self, (osm_tensor){0}, OSM_ERR_DTYPE, "out has no valid dtype");
    assert_sqrt_refuses(self, osm_vector(results, OSM_INT32, 8), OSM_ERR_DTYPE,
                        "out has dtype int32; expected fp16, bf16");
    assert_sqrt_refuses(osm_dense(values, OSM_FP32, 17, (int64_t[17]){0}), out, OSM_ERR_ARGUMENT,
                        "self has rank 17");
    assert_sqrt_refuses(self, osm_dense(results, OSM_FP32, -1, NULL), OSM_ERR_ARGUMENT, "out has rank -1");
    assert_sqrt_refuses(osm_vector(values, OSM_FP32, -8), out, OSM_ERR_ARGUMENT, "self has shape (-8)");
    assert_sqrt_refuses(self, osm_dense(results, OSM_FP32, SHAPE(2, 4)), OSM_ERR_ARGUMENT,
                        "out has shape (2, 4); expected (8)");
    assert_sqrt_refuses(osm_vector(NULL, OSM_FP32, 8), out, OSM_ERR_ARGUMENT, "self has NULL data");
    assert_sqrt_refuses(osm_vector((char *)values + 2, OSM_FP32, 8), out, OSM_ERR_ARGUMENT,
                        "self has misaligned data");
}

TEST(overflowing_shapes_and_strides_are_refused) {
    const osm_tensor out = osm_vector(results, OSM_FP32, 8);
    const int64_t big = (int64_t)1 << 32, strides[] = {INT64_MAX, INT64_MIN, (int64_t)1 << 59};
    assert_sqrt_refuses(osm_dense(values, OSM_FP32, SHAPE(big, big)), out, OSM_ERR_ARGUMENT, "overflows");
    assert_sqrt_refuses(osm_dense(values, OSM_FP32, SHAPE(0, big, big)), out, OSM_ERR_ARGUMENT, "overflows");
    for (size_t i = 0; i < LENGTH(strides); i++) {
        osm_tensor self = osm_vector(values, OSM_FP32, 8), one = osm_vector(results, OSM_FP32, 1);
        self.strides[0] = one.strides[0] = strides[i];
        assert_sqrt_refuses(self, out, OSM_ERR_ARGUMENT, "overflow");
        self.shape[0] = 1; /* now the stride is never used */
        assert_ok(osm_sqrt(NULL, &self, &one));
    }
    const osm_tensor column = {values, OSM_FP32, .rank = 2, .shape = {big, 1}},
                     row = {(void *)flags, OSM_BOOL, .rank = 1, .shape = {big}};
    const osm_tensor count = osm_scalar(&(int64_t){0}, OSM_INT64);
    assert_refused(osm_masked_select(NULL, &column, &row, NULL, &count), OSM_ERR_ARGUMENT, "overflows");
}

TEST(other_devices_are_refused) {
    osm_tensor self = osm_vector(values, OSM_FP32, 8), out = osm_vector(results, OSM_FP32, 8);
    self.device.type = OSM_DEVICE_CUDA;
    assert_sqrt_refuses(self, out, OSM_ERR_ARGUMENT, "out is on device");
    out.device = self.device;
    assert_sqrt_refuses(self, out, OSM_ERR_UNSUPPORTED, "no CUDA back end");
}

TEST(interleaved_views_are_disjoint_but_shifted_ones_are_not) {
    float data[] = {1, 0, 4, 0, 9, 0, 16, 0};
    const osm_tensor even = {data, OSM_FP32, .rank = 1, .shape = {4}, .strides = {2}};
    const osm_tensor odd = {data + 1, OSM_FP32, .rank = 1, .shape = {4}, .strides = {2}};
    assert_ok(osm_sqrt(NULL, &even, &odd));
    assert_memory_equal(data, ((float[]){1, 1, 4, 2, 9, 3, 16, 4}), sizeof data);
    assert_sqrt_refuses(osm_vector(results, OSM_FP32, 7), osm_vector(results + 1, OSM_FP32, 7),
                        OSM_ERR_ARGUMENT, "out overlaps self");
    assert_sqrt_refuses(osm_vector(results, OSM_INT16, 8), osm_vector(results, OSM_FP32, 8), OSM_ERR_ARGUMENT,
                        "out overlaps self");
}

TEST(a_short_output_reports_the_need_and_stays_untouched) {
    int64_t n = 0;
    const osm_tensor self = osm_vector(values, OSM_FP32, 8), mask = osm_vector(flags, OSM_BOOL, 8),
                     count = osm_scalar(&n, OSM_INT64);
    osm_tensor out = osm_vector(memset(results, 0, sizeof results), OSM_FP32, 3);
    assert_refused(osm_masked_select(NULL, &self, &mask, &out, &count), OSM_ERR_CAPACITY,
                   "out has room for 3 elements; the result needs 4");
    assert_int_equal(n, 4);
    assert_memory_equal(results, (float[8]){0}, sizeof results);
    n = 0;
    assert_ok(osm_masked_select(NULL, &self, &mask, NULL, &count));
    out.shape[0] = n;
    assert_ok(osm_masked_select(NULL, &self, &mask, &out, &count));
    assert_memory_equal(results, ((float[8]){0, 4, 9, 49}), sizeof results);
}

TEST(cond_take_fills_the_outputs_that_are_given) {
    int32_t n = 0, narrow[4] = {0};
    int64_t wide[4] = {0};
    const osm_tensor data = osm_vector(values, OSM_FP32, 8), out = osm_vector(results, OSM_FP32, 8),
                     count = osm_scalar(&n, OSM_INT32);
    const osm_tensor index32 = osm_vector(narrow, OSM_INT32, 4), index64 = osm_vector(wide, OSM_INT64, 4);
    assert_ok(osm_cond_take(NULL, &data, &data, "geq", 25, 1e-6, &out, &index32, &count));
    assert_ok(osm_cond_take(NULL, &data, &data, "GEQ", 25, 1e-6, NULL, &index64, &count));
    assert_int_equal(n, 3);
    assert_memory_equal(results, ((float[]){25, 36, 49}), 12);
    assert_memory_equal(narrow, ((int32_t[]){5, 6, 7, 0}), sizeof narrow);
    assert_memory_equal(wide, ((int64_t[]){5, 6, 7, 0}), sizeof wide);
    assert_refused(osm_cond_take(NULL, &data, &data, "GT", 0, 1e-6, &out, &index32, &count), OSM_ERR_CAPACITY,
                   "out_index has room");
    assert_memory_equal(results, ((float[]){25, 36, 49}), 12);
    assert_refused(osm_cond_take(NULL, &data, &data, NULL, 0, 1e-6, &out, NULL, &count), OSM_ERR_ARGUMENT,
                   "mode is NULL");
    assert_refused(osm_cond_take(NULL, &data, &data, "GT", 0, 1e-6, NULL, &out, &count), OSM_ERR_DTYPE,
                   "out_index has dtype fp32");
    const osm_tensor inside = osm_scalar(&narrow[3], OSM_INT32);
    assert_refused(osm_cond_take(NULL, &data, &data, "GT", 0, 1e-6, NULL, &index32, &inside),
                   OSM_ERR_ARGUMENT, "valid_num overlaps out_index");
}

TEST(a_plan_needs_no_data) {
    const osm_tensor self = osm_dense(NULL, OSM_FP16, SHAPE(5, 1)), mask = osm_vector(NULL, OSM_BOOL, 7);
    osm_tensor out = {0}, count = {0};
    assert_ok(osm_op_plan(osm_op_find("masked_select"), (const osm_tensor *[]){&self, &mask}, 2, NULL, 0,
                          (osm_tensor *[]){&out, &count}, 2));
    assert_true(out.dtype == OSM_FP16 && out.rank == 1 && out.shape[0] == 35 && !out.data);
    assert_true(count.dtype == OSM_INT64 && count.rank == 0);

    const osm_op *shuffle = osm_op_find("channel_shuffle");
    const osm_tensor image = {NULL, OSM_FP32, .rank = 4, .shape = {2, 6, 4, 5}, .strides = {240, 2, 60, 12}};
    const osm_tensor *input = &image;
    osm_tensor *output = memset(&out, 0, sizeof out);
    assert_ok(osm_op_plan(shuffle, &input, 1, &(osm_value){OSM_VALUE_INT, .as.i = 2}, 1, &output, 1));
    assert_memory_equal(out.strides, ((int64_t[]){120, 1, 30, 6}), 32);
    assert_refused(osm_op_plan(shuffle, &input, 1, &(osm_value){OSM_VALUE_REAL, .as.real = 2}, 1, &output, 1),
                   OSM_ERR_ARGUMENT, "groups is a real number");
    assert_refused(osm_op_plan(shuffle, &input, 1, NULL, 0, &output, 1), OSM_ERR_ARGUMENT,
                   "groups is missing");
    assert_refused(osm_op_plan(osm_op_find("sqrt"), &input, 1, &(osm_value){0}, 1, &output, 1),
                   OSM_ERR_ARGUMENT, "1 attributes were given");
    assert_refused(osm_op_plan(osm_op_find("nothing"), &input, 1, NULL, 0, &output, 1), OSM_ERR_ARGUMENT,
                   "op is NULL");
}

typedef struct provider {
    int calls[2];
    size_t bytes[2];
    void *memory[2];
} provider;

static void *provide(void *user, size_t index, const osm_tensor *layout, size_t bytes) {
    provider *p = user;
    assert_int_equal(layout->rank, index == 0);
    p->calls[index]++;
    p->bytes[index] = bytes;
    return p->memory[index];
}

TEST(outputs_are_provided_once_at_their_exact_size) {
    const osm_op *op = osm_op_find("masked_select");
    const osm_tensor self = osm_vector(values, OSM_FP32, 8), mask = osm_vector(flags, OSM_BOOL, 8);
    const osm_tensor *const inputs[] = {&self, &mask};
    int64_t n = 0;
    osm_tensor out = {0}, count = {0};
    osm_tensor *const outputs[] = {&out, &count};
    provider p = {.memory = {results, &n}};
    assert_ok(osm_op_call_providing(NULL, op, inputs, 2, NULL, 0, outputs, 2, provide, &p));
    assert_true(p.calls[0] == 1 && p.calls[1] == 1 && p.bytes[0] == 16 && p.bytes[1] == 8);
    assert_true(out.data == results && out.shape[0] == 4 && n == 4 && results[3] == 49);

    out = (osm_tensor){0};
    p.memory[0] = NULL;
    assert_refused(osm_op_call_providing(NULL, op, inputs, 2, NULL, 0, outputs, 2, provide, &p),
                   OSM_ERR_NO_MEMORY, "16 bytes of out");
}

TEST(declarations_are_complete) {
    size_t count = 0;
    for (const osm_op *op; (op = osm_op_at(count)); count++) {
        assert_ptr_equal(osm_op_find(osm_op_name(op)), op);
        assert_true(*osm_op_summary(op) && *osm_op_details(op));
        assert_int_equal(osm_param_role(osm_op_param(op, 0)), OSM_ROLE_INPUT);
        for (size_t p = 0; osm_op_param(op, p); p++) {
            const osm_param *param = osm_op_param(op, p);
            assert_true(*osm_param_summary(param));
            assert_true(osm_param_role(param) == OSM_ROLE_ATTRIBUTE ? osm_param_kind(param) != OSM_VALUE_NONE
                                                                    : osm_param_dtypes(param) != 0);
        }
    }
    assert_true(count >= 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_malformed_tensor_is_named),
        cmocka_unit_test(overflowing_shapes_and_strides_are_refused),
        cmocka_unit_test(other_devices_are_refused),
        cmocka_unit_test(interleaved_views_are_disjoint_but_shifted_ones_are_not),
        cmocka_unit_test(a_short_output_reports_the_need_and_stays_untouched),
        cmocka_unit_test(cond_take_fills_the_outputs_that_are_given),
        cmocka_unit_test(a_plan_needs_no_data),
        cmocka_unit_test(outputs_are_provided_once_at_their_exact_size),
        cmocka_unit_test(declarations_are_complete),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
