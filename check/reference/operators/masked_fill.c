#include <string.h>

#include "check/reference/reference.h"
#include "check/reference/samples.h"

enum {
    SELF,
    MASK
};

static const char *describe(chk_call *call) {
    const bool broadcasts = chk_broadcast_inputs(call, 2);
    call->outputs[0] = chk_dense(call->inputs[SELF].dtype, &call->domain);
    return broadcasts ? chk_fill_problem(&call->attributes[0], call->inputs[SELF].dtype)
                      : "self and mask do not broadcast";
}

static int64_t expect(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    const int64_t width = chk_dtype(call->inputs[SELF].dtype)->width;
    uint8_t truth[CHK_BLOCK];
    chk_block block;
    _Alignas(8) char value[16];
    chk_fill(&call->attributes[0], call->inputs[SELF].dtype, 1, value);
    chk_read_truth(&call->inputs[MASK], &call->domain, begin, n, truth);
    const char *self = chk_read(&call->inputs[SELF], &call->domain, begin, n, &block);
    for (int64_t i = 0; i < n; i++)
        memcpy(expected->bytes + i * width, truth[i] ? value : self + i * width, (size_t)width);
    return n;
}

static void add_pair(chk_suite *suite, osm_dtype dtype, const chk_masked *pair) {
    pair->values_style(chk_tensor(suite, dtype, pair->values));
    pair->mask_style(chk_mask(suite, pair->mask, pair->density));
    chk_int(suite, 77);
}

static void add_dense(chk_suite *suite, osm_dtype dtype, chk_shape self, chk_shape mask) {
    add_pair(suite, dtype, &(chk_masked){self, mask, 0.5, chk_as_it_is, chk_as_it_is});
}

static void add_operands(chk_suite *suite, osm_dtype dtype) {
    chk_tensor(suite, dtype, CHK_SHAPE(37));
    chk_mask(suite, CHK_SHAPE(37), 0.5);
    chk_in_place(suite);
}

static void add_frozen_cases(chk_suite *suite, osm_dtype dtype) {
    chk_add_masked_samples(suite, dtype, add_pair);
    chk_sample(suite, "in place, mask of a row");
    add_dense(suite, dtype, CHK_SHAPE(7, 37), CHK_SHAPE(37));
    chk_in_place(suite);
    if (chk_stands_for_width(dtype)) {
        chk_add_fill_samples(suite, dtype, add_operands);
        chk_sample(suite, "in place, on threads");
        add_dense(suite, dtype, CHK_THREADED, CHK_THREADED);
        chk_in_place(suite);
    }
    if (!chk_is_floating(dtype)) {
        chk_sample(suite, "mask of the same dtype");
        chk_tensor(suite, dtype, CHK_SHAPE(259));
        chk_integer_mask(suite, dtype, CHK_SHAPE(259));
        chk_int(suite, 0);
    }
    chk_error_input(suite, "shapes that do not broadcast", OSM_ERR_ARGUMENT);
    add_dense(suite, dtype, CHK_SHAPE(2, 3), CHK_SHAPE(2));
    chk_error_input(suite, "in place, with a larger mask", OSM_ERR_ARGUMENT);
    add_dense(suite, dtype, CHK_SHAPE(3), CHK_SHAPE(2, 3));
    chk_in_place(suite);
}

static void add_timed(chk_suite *suite, osm_dtype dtype, int64_t rows) {
    chk_sample(suite, "half true");
    add_dense(suite, dtype, CHK_SHAPE(rows << 16), CHK_SHAPE(rows << 16));
}

const chk_op chk_op_masked_fill = {"masked_fill",    .moves_data = true, describe,   expect,
                                   add_frozen_cases, add_timed,          .block = 14};
