/* What differs for device tensors, on the back end that runs on the host. */
#include "../c/unit.h"

static osm_tensor on_gpu(osm_tensor tensor) {
    tensor.device = (osm_device){OSM_DEVICE_CUDA, 0};
    return tensor;
}

static const float values[] = {1, 2, 3, 4, 5};
static const uint8_t flags[] = {1, 0, 9, 1, 1};

TEST(a_selection_that_does_not_fit_is_cut_short) {
    float kept[3] = {0};
    int32_t indices[4] = {0}, n = 0;
    const osm_tensor self = on_gpu(osm_vector(values, OSM_FP32, 5)),
                     mask = on_gpu(osm_vector(flags, OSM_BOOL, 5));
    const osm_tensor out = on_gpu(osm_vector(kept, OSM_FP32, 2)),
                     index = on_gpu(osm_vector(indices, OSM_INT32, 3)),
                     count = on_gpu(osm_scalar(&n, OSM_INT32));
    assert_ok(osm_masked_select(NULL, &self, &mask, &out, &count));
    assert_true(n == 4 && kept[1] == 3 && kept[2] == 0);
    assert_ok(osm_cond_take(NULL, &self, &self, "GT", 0, 1e-6, &out, &index, &count));
    assert_true(n == 5 && kept[1] == 2 && kept[2] == 0 && indices[2] == 2 && indices[3] == 0);
    assert_ok(osm_masked_select(NULL, &self, &mask, NULL, &count));
    assert_int_equal(n, 4);
}

TEST(rows_that_do_not_fit_are_refused) {
    float kept[3] = {0};
    int64_t indices[3] = {0}, n = 0;
    const osm_tensor self = on_gpu(osm_vector(values, OSM_FP32, 5)),
                     mask = on_gpu(osm_vector(flags, OSM_BOOL, 5)),
                     out = on_gpu(osm_vector(kept, OSM_FP32, 3)), count = on_gpu(osm_scalar(&n, OSM_INT64));
    osm_tensor rows = on_gpu(osm_vector(indices, OSM_INT64, 3));
    rows.rank = 2;
    rows.shape[1] = rows.strides[1] = 1;
    assert_refused(osm_compress(NULL, &self, &mask, 0, &out, &count), OSM_ERR_CAPACITY, "needs 4");
    assert_true(n == 4 && kept[0] == 0);
    assert_refused(osm_nonzero(NULL, &self, &rows, &count), OSM_ERR_CAPACITY, "needs 5");
    assert_true(n == 5 && indices[1] == 0);
}

static void *provide(void *user, size_t index, const osm_tensor *layout, size_t bytes) {
    assert_true(index == 0 && layout->device.type == OSM_DEVICE_CUDA && bytes == 4 * sizeof(float));
    return user;
}

TEST(a_blank_output_is_allocated_exactly) {
    float kept[5] = {0};
    int64_t n = 0;
    const osm_tensor self = on_gpu(osm_vector(values, OSM_FP32, 5)),
                     mask = on_gpu(osm_vector(flags, OSM_BOOL, 5));
    osm_tensor out = {0}, count = on_gpu(osm_scalar(&n, OSM_INT64));
    assert_ok(osm_op_call_providing(NULL, osm_op_find("masked_select"), (const osm_tensor *[]){&self, &mask},
                                    2, NULL, 0, (osm_tensor *[]){&out, &count}, 2, provide, kept));
    assert_true(n == 4 && out.shape[0] == 4);
    assert_memory_equal(kept, ((float[]){1, 3, 4, 5, 0}), sizeof kept);
}

TEST(what_is_not_covered_is_refused_by_name) {
    float result[5] = {0};
    const int32_t order[5] = {4, 3, 2, 1, 0};
    osm_tensor self = on_gpu(osm_vector(values, OSM_FP32, 5)),
               index = on_gpu(osm_vector(order, OSM_INT32, 5)), out = on_gpu(osm_vector(result, OSM_FP32, 5));
    assert_refused(osm_index_select(NULL, &self, 0, &index, &out), OSM_ERR_UNSUPPORTED,
                   "index_select: the CUDA back end does not cover");
    assert_memory_equal(result, ((float[5]){0}), sizeof result);
    self.device.index = out.device.index = 1;
    assert_refused(osm_sqrt(NULL, &self, &out), OSM_ERR_DEVICE, "no CUDA device 1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_selection_that_does_not_fit_is_cut_short),
        cmocka_unit_test(rows_that_do_not_fit_are_refused),
        cmocka_unit_test(a_blank_output_is_allocated_exactly),
        cmocka_unit_test(what_is_not_covered_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
