#include "check/reference/reference.h"
#include "check/reference/samples.h"

enum {
    SELF,
    MASK
};

static const char *describe(chk_call *call) {
    const bool broadcasts = chk_broadcast_inputs(call, 2);
    call->outputs[0] = chk_dense(call->inputs[SELF].dtype, &CHK_SHAPE(chk_shape_count(&call->domain)));
    call->outputs[1] = chk_dense(OSM_INT64, &CHK_RANK_0);
    return broadcasts ? NULL : "self and mask do not broadcast";
}

static int64_t expect(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    chk_block mask_block, self_block;
    uint8_t nonzero[CHK_BLOCK];
    const uint8_t *keep = nonzero;
    if (chk_dtype(call->inputs[MASK].dtype)->width == 1)
        keep = chk_read(&call->inputs[MASK], &call->domain, begin, n, &mask_block);
    else
        chk_read_truth(&call->inputs[MASK], &call->domain, begin, n, nonzero);
    const void *self = expected ? chk_read(&call->inputs[SELF], &call->domain, begin, n, &self_block) : NULL;
    return chk_keep(n, keep, self, chk_dtype(call->inputs[SELF].dtype)->width, expected);
}

static void add_pair(chk_suite *suite, const char *label, osm_dtype dtype, chk_shape self, chk_shape mask,
                     double density) {
    chk_sample(suite, label);
    chk_tensor(suite, dtype, self);
    chk_mask(suite, mask, density);
}

static void add_layouts(chk_suite *suite, osm_dtype dtype) {
    const chk_shape shape = CHK_SHAPE(33, 65), large = CHK_SHAPE(CHK_THREADED_ROWS, CHK_THREADED_COLUMNS);
    chk_sample(suite, "transposed self");
    chk_column_major(chk_tensor(suite, dtype, shape));
    chk_mask(suite, shape, 0.5);
    chk_sample(suite, "reversed self, transposed mask");
    chk_stepped(chk_tensor(suite, dtype, shape), -1);
    chk_column_major(chk_mask(suite, shape, 0.5));
    chk_sample(suite, "stepped out");
    chk_tensor(suite, dtype, shape);
    chk_mask(suite, shape, 0.5);
    chk_stepped(chk_tensor(suite, dtype, CHK_SHAPE(chk_shape_count(&shape))), -3);
    chk_sample(suite, "transposed, on threads");
    chk_column_major(chk_tensor(suite, dtype, large));
    chk_column_major(chk_mask(suite, large, 0.5));
    chk_sample(suite, "transposed and sparse, on threads");
    chk_column_major(chk_tensor(suite, dtype, CHK_SHAPE(3, 301, 307)));
    chk_mask(suite, CHK_SHAPE(3, 301, 307), 0.01);
    add_pair(suite, "on threads", dtype, large, large, 0.5);
    add_pair(suite, "whole rows, on threads", dtype, large, CHK_SHAPE(CHK_THREADED_ROWS, 1), 0.9);
    add_pair(suite, "sparse mask of a row, on threads", dtype, large, CHK_SHAPE(CHK_THREADED_COLUMNS), 0.04);
    add_pair(suite, "mask of a long row", dtype, CHK_SHAPE(5, 1091), CHK_SHAPE(1091), 0.5);
}

static void add_errors(chk_suite *suite, osm_dtype dtype) {
    chk_error_input(suite, "shapes that do not broadcast", OSM_ERR_ARGUMENT);
    chk_tensor(suite, dtype, CHK_SHAPE(2, 3));
    chk_mask(suite, CHK_SHAPE(2), 0.5);
    chk_error_input(suite, "floating mask", OSM_ERR_DTYPE);
    chk_tensor(suite, dtype, CHK_SHAPE(4));
    chk_tensor(suite, chk_is_floating(dtype) ? dtype : OSM_FP32, CHK_SHAPE(4));
    chk_error_input(suite, "out too short", OSM_ERR_CAPACITY);
    chk_tensor(suite, dtype, CHK_SHAPE(100));
    chk_mask(suite, CHK_SHAPE(100), 0.9);
    chk_tensor(suite, dtype, CHK_SHAPE(10));
    chk_own_only(suite);
    chk_error_input(suite, "out is self", OSM_ERR_ARGUMENT);
    chk_tensor(suite, dtype, CHK_SHAPE(100));
    chk_mask(suite, CHK_SHAPE(100), 0.5);
    chk_in_place(suite);
}

static void add_frozen_cases(chk_suite *suite, osm_dtype dtype) {
    static const double densities[] = {0, 0.01, 0.5, 0.99, 1};
    for (size_t i = 0; i < CHK_LENGTH(densities); i++)
        add_pair(suite, "one density", dtype, CHK_SHAPE(4099), CHK_SHAPE(4099), densities[i]);
    add_pair(suite, "rank 0", dtype, CHK_RANK_0, CHK_RANK_0, 1);
    add_pair(suite, "rank 16", dtype, CHK_DEEPEST, CHK_SHAPE(3, 2, 3), 0.6);
    add_pair(suite, "empty", dtype, CHK_SHAPE(2, 1), CHK_SHAPE(0), 1);
    add_pair(suite, "mask of a row", dtype, CHK_SHAPE(31, 33), CHK_SHAPE(33), 0.5);
    add_pair(suite, "mask of a column", dtype, CHK_SHAPE(31, 33), CHK_SHAPE(31, 1), 0.5);
    add_pair(suite, "both broadcast", dtype, CHK_SHAPE(5, 1, 7, 1), CHK_SHAPE(9, 1, 11), 0.5);
    if (!chk_is_floating(dtype)) {
        chk_sample(suite, "mask of the same dtype");
        chk_tensor(suite, dtype, CHK_SHAPE(259));
        chk_integer_mask(suite, dtype, CHK_SHAPE(259));
    }
    add_layouts(suite, dtype);
    add_errors(suite, dtype);
}

static void add_timed(chk_suite *suite, osm_dtype dtype, int64_t rows) {
    add_pair(suite, "half true", dtype, CHK_SHAPE(rows << 16), CHK_SHAPE(rows << 16), 0.5);
}

const chk_op chk_op_masked_select = {"masked_select",  .moves_data = true, describe,  expect,
                                     add_frozen_cases, add_timed,          .block = 3};
