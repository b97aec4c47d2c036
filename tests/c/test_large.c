/* Outputs that are written past the cache, and more than 2^32 elements. Inputs are mostly untouched pages, so
 * they cost little. The argument "full" adds the calls whose outputs are that large too, which need 9 GiB. */
#include "cases.h"
#include "check/run/runner.h"

static const int64_t BEYOND = ((int64_t)1 << 32) + 1000;
static bool full;

TEST(selection_reaches_past_2_to_the_32) {
    const guarded data = map_guarded((size_t)BEYOND);
    const int64_t places[] = {7, (int64_t)1 << 31, (int64_t)1 << 32, BEYOND - 1};
    for (size_t i = 0; i < LENGTH(places); i++)
        data.start[places[i]] = (char)(i + 1);
    int8_t values[4] = {0};
    int64_t indices[4] = {0}, n = 0;
    const osm_tensor self = osm_vector(data.start, OSM_INT8, BEYOND), out = osm_vector(values, OSM_INT8, 4);
    const osm_tensor index = osm_vector(indices, OSM_INT64, 4), narrow = osm_vector(indices, OSM_INT32, 4),
                     count = osm_scalar(&n, OSM_INT64);
    assert_refused(osm_cond_take(NULL, &self, &self, "GT", 0, 1e-6, &out, &narrow, &count), OSM_ERR_ARGUMENT,
                   "out_index is int32");
    assert_ok(osm_cond_take(NULL, &self, &self, "GT", 0, 1e-6, &out, &index, &count));
    assert_int_equal(n, 4);
    assert_memory_equal(indices, places, sizeof places);
    assert_memory_equal(values, ((int8_t[]){1, 2, 3, 4}), 4);

    osm_tensor last;
    assert_ok(osm_select(NULL, &self, 0, -1, &last));
    assert_int_equal(*(int8_t *)last.data, 4);
    unmap_guarded(data);
}

TEST(order_reaches_past_2_to_the_32) {
    const guarded data = map_guarded((size_t)BEYOND);
    const int64_t places[] = {BEYOND - 1, (int64_t)1 << 32, 7};
    for (size_t i = 0; i < LENGTH(places); i++)
        data.start[places[i]] = (char)(3 - i);
    int8_t values[4] = {0};
    int64_t indices[4] = {0}, n = 0;
    const osm_tensor self = osm_vector(data.start, OSM_INT8, BEYOND), count = osm_scalar(&n, OSM_INT64);
    const osm_tensor out = osm_vector(values, OSM_INT8, 4), index = osm_vector(indices, OSM_INT64, 4);
    const osm_tensor one = osm_scalar(values, OSM_INT8);
    assert_ok(osm_topk(NULL, &self, 4, 0, true, &out, &index));
    assert_memory_equal(indices, ((int64_t[]){BEYOND - 1, (int64_t)1 << 32, 7, 0}), sizeof indices);
    assert_ok(osm_gather(NULL, &self, 0, &index, &out));
    assert_memory_equal(values, ((int8_t[]){3, 2, 1, 0}), 4);
    assert_ok(osm_index_add(NULL, &self, 0, &index, &out, &self));
    assert_int_equal(data.start[BEYOND - 1], 6);
    assert_ok(osm_kthvalue(NULL, &self, BEYOND - 3, 0, false, &one, &count));
    assert_int_equal(n, BEYOND - 2);
    assert_ok(osm_unique(NULL, &self, NULL, &out, NULL, NULL, &index, &count));
    assert_memory_equal(indices, ((int64_t[]){BEYOND - 3, 1, 1, 1}), sizeof indices);
    data.start[7] = data.start[(int64_t)1 << 32] = 0;
    assert_ok(osm_searchsorted(NULL, &self, &one, true, &count));
    assert_int_equal(n, BEYOND - 1);
    unmap_guarded(data);
}

TEST(a_count_can_exceed_2_to_the_32) {
    int64_t n = 0;
    const osm_tensor self = {&(int8_t){1}, OSM_INT8, .rank = 1, .shape = {BEYOND}},
                     mask = osm_scalar(&(bool){1}, OSM_BOOL);
    const osm_tensor count = osm_scalar(&n, OSM_INT64), narrow = osm_scalar(&n, OSM_INT32);
    assert_refused(osm_masked_select(NULL, &self, &mask, NULL, &narrow), OSM_ERR_ARGUMENT, "count is int32");
    assert_ok(osm_masked_select(NULL, &self, &mask, NULL, &count));
    assert_int_equal(n, BEYOND);
}

TEST(strides_can_exceed_2_to_the_32) {
    const guarded data = map_guarded((size_t)BEYOND * 6), result = map_guarded((size_t)BEYOND * 6);
    const osm_tensor self = {data.start, OSM_UINT8, .rank = 3, .shape = {1, 6, 1}, .strides = {0, BEYOND, 0}};
    osm_tensor out = self;
    out.data = result.start;
    for (int64_t channel = 0; channel < 6; channel++)
        data.start[channel * BEYOND] = (char)(channel * channel);
    float roots[6] = {0};
    const osm_tensor dense = osm_dense(roots, OSM_FP32, SHAPE(1, 6, 1));
    assert_ok(osm_channel_shuffle(NULL, &self, 2, &out));
    assert_ok(osm_sqrt(NULL, &out, &dense));
    assert_memory_equal(roots, ((float[]){0, 3, 1, 4, 2, 5}), sizeof roots);
    unmap_guarded(data), unmap_guarded(result);
}

TEST(outputs_can_exceed_2_to_the_32) {
    if (!full)
        skip_test(__func__, "it needs 9 GiB; make test-full runs it");
    const int64_t pixels = BEYOND / 6 + 1, total = 6 * pixels;
    const guarded result = map_guarded((size_t)total * 2);
    uint16_t *halves = (void *)result.start;
    const uint16_t squares[] = {0x0000, 0x3c00, 0x4400, 0x4880, 0x4c00, 0x4e40}; /* of 0 to 5 */
    const uint16_t shuffled_roots[] = {0x0000, 0x4200, 0x3c00, 0x4400, 0x4000, 0x4500};
    const osm_tensor self = {(void *)squares, OSM_FP16, .rank = 3, .shape = {1, 6, pixels},
                             .strides = {0, 1, 0}};
    const osm_tensor out = osm_dense(halves, OSM_FP16, SHAPE(1, 6, pixels)),
                     flat = osm_vector(halves, OSM_FP16, total);
    int64_t n = 0, wrong = 0;
    assert_ok(osm_channel_shuffle(NULL, &self, 2, &out));
    assert_ok(osm_sqrt(NULL, &out, &out));
    for (int64_t channel = 0; channel < 6; channel++)
        for (int64_t i = 0; i < pixels; i++)
            wrong += halves[channel * pixels + i] != shuffled_roots[channel];
    const osm_tensor mask = osm_scalar(&(bool){1}, OSM_BOOL), count = osm_scalar(&n, OSM_INT64);
    assert_ok(osm_masked_select(NULL, &self, &mask, &flat, &count));
    for (int64_t channel = 0; channel < 6; channel++)
        for (int64_t i = 0; i < pixels; i++)
            wrong += halves[channel * pixels + i] != squares[channel];
    assert_true(n == total && wrong == 0);
    unmap_guarded(result);
}

/* From 24 MiB on, stores go past the cache. Odd sizes and offsets give them a head and a tail. */
TEST(outputs_of_24_mib_are_right) {
    static const char *const calls[][2] = {
        {"fill_", "{'dtype': 'int16', 'shape': [12600001], 'opsmith': {'offset': 1, 'bits': 'random'}}, "
                  "{'range_values': 258}"},
        {"cast", "{'dtype': 'int8', 'shape': [3150001]}, {'range_values': 'fp64'}"},
        {"rsqrt", "{'dtype': 'fp32', 'shape': [6300001], 'range_values': [0, 9]}, {'dtype': 'fp32', 'shape': "
                  "[6300001], 'opsmith': {'offset': 3}}"},
        {"signbit", "{'dtype': 'int8', 'shape': [25200001], 'opsmith': {'bits': 'random'}}"},
        {"where", "{'dtype': 'bool', 'shape': [3150001]}, {'dtype': 'fp64', 'shape': [3150001]}, {'dtype': "
                  "'fp64', 'shape': []}, {'dtype': 'fp64', 'shape': [3150001], 'opsmith': {'offset': 1}}"},
        {"masked_fill",
         "{'dtype': 'fp32', 'shape': [6300001]}, {'dtype': 'bool', 'shape': [6300001]}, {'range_values': 7}"},
        {"masked_scatter", "{'dtype': 'fp64', 'shape': [3150001]}, {'dtype': 'bool', 'shape': [3150001]}, "
                           "{'dtype': 'fp64', 'shape': [1600000]}"},
        {"masked_select_static", "{'dtype': 'fp64', 'shape': [1001]}, {'dtype': 'bool', 'shape': [1001]}, "
                                 "{'range_values': 3150001}, {'range_values': 7}"},
        {"copy", "{'dtype': 'fp32', 'shape': [2501, 2531], 'opsmith': {'strides': [1, 2501]}}"},
        {"copy", "{'dtype': 'fp32', 'shape': [2560, 2560], 'opsmith': {'strides': [1, 2560]}}"},
        {"copy", "{'dtype': 'fp64', 'shape': [1531]}, {'dtype': 'fp64', 'shape': [2063, 1531]}"},
        {"compress", "{'dtype': 'fp64', 'shape': [9001, 387]}, {'dtype': 'bool', 'shape': [9001], 'opsmith': "
                     "{'density': 0.95}}"},
        {"compress", "{'dtype': 'fp64', 'shape': [1100001, 3]}, {'dtype': 'bool', 'shape': [1100001], "
                     "'opsmith': {'density': 0.98}}"},
        {"uncompress", "{'dtype': 'fp64', 'shape': [6000, 387]}, {'dtype': 'bool', 'shape': [9000], "
                       "'opsmith': {'bits': ['0x1', '0x0', '0x1']}}"},
        {"index_select", "{'dtype': 'fp64', 'shape': [100, 387]}, {'range_values': 0}, {'dtype': 'int64', "
                         "'shape': [9001], 'range_values': [0, 99]}"},
        {"nonzero", "{'dtype': 'bool', 'shape': [1801, 1803]}"},
        {"pixel_shuffle", "{'dtype': 'fp64', 'shape': [12, 513, 515]}, {'range_values': 2}"},
        {"pixel_unshuffle", "{'dtype': 'fp64', 'shape': [3, 1026, 1030]}, {'range_values': 2}"},
    };
    chk_runner runner = {.target = &chk_cpu_target};
    for (size_t i = 0; i < LENGTH(calls); i++) {
        char *text = chk_format("[{'name': '%s', 'inputs': [%s]}]", calls[i][0], calls[i][1]);
        chk_cases cases = read_cases(text);
        chk_binding binding;
        chk_result result;
        assert_true(chk_bind(&cases.items[0], 0, &binding, &result.message));
        chk_run_case(&runner, &cases.items[0], NULL, &result);
        if (result.verdict != CHK_PASSED)
            fail_msg("%s: %s", text, result.message.text);
        assert_true(result.checked * chk_dtype(binding.call.outputs[0].dtype)->width >= 24 << 20);
        chk_free_cases(&cases), free(text);
    }
    chk_close_runner(&runner);
}

int main(int argc, char **argv) {
    full = argc > 1 && strcmp(argv[1], "full") == 0;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(outputs_of_24_mib_are_right),
        cmocka_unit_test(selection_reaches_past_2_to_the_32),
        cmocka_unit_test(order_reaches_past_2_to_the_32),
        cmocka_unit_test(a_count_can_exceed_2_to_the_32),
        cmocka_unit_test(strides_can_exceed_2_to_the_32),
        cmocka_unit_test(outputs_can_exceed_2_to_the_32),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
