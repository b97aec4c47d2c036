#include <string.h>

#include "check/reference/promotion.h"
#include "check/reference/reference.h"
#include "check/reference/samples.h"

enum {
    CONDITION,
    SELF,
    OTHER
};

static const char *describe(chk_call *call) {
    const bool broadcasts = chk_broadcast_inputs(call, 3);
    const osm_tensor *self = &call->inputs[SELF], *other = &call->inputs[OTHER];
    const osm_dtype dtype = chk_promote(call);
    call->outputs[0] = chk_dense(dtype == OSM_NO_DTYPE ? self->dtype : dtype, &call->domain);
    if (dtype == OSM_NO_DTYPE)
        return chk_refuse(call, OSM_ERR_DTYPE, "no dtype holds both self and other");
    for (const osm_tensor *each = self; each <= other; each++)
        if (chk_is_number(each) && chk_number_problem(each->dtype, each->data, dtype))
            return "the result's dtype cannot hold a number";
    return broadcasts ? NULL : "the inputs do not broadcast";
}

static int64_t expect(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    const osm_dtype dtype = call->outputs[0].dtype;
    const int64_t width = chk_dtype(dtype)->width;
    uint8_t truth[CHK_BLOCK];
    chk_block self_block, other_block;
    chk_read_truth(&call->inputs[CONDITION], &call->domain, begin, n, truth);
    const char *self = chk_read_as(&call->inputs[SELF], &call->domain, begin, n, dtype, &self_block);
    const char *other = chk_read_as(&call->inputs[OTHER], &call->domain, begin, n, dtype, &other_block);
    for (int64_t i = 0; i < n; i++)
        memcpy(expected->bytes + i * width, (truth[i] ? self : other) + i * width, (size_t)width);
    return n;
}

static void add_pair(chk_suite *suite, osm_dtype dtype, const chk_masked *pair) {
    pair->mask_style(chk_mask(suite, pair->mask, pair->density));
    pair->values_style(chk_tensor(suite, dtype, pair->values));
    chk_tensor(suite, dtype, pair->values);
}

static void add_call(chk_suite *suite, osm_dtype dtype, chk_shape condition, chk_shape self,
                     chk_shape other) {
    chk_mask(suite, condition, 0.5);
    chk_tensor(suite, dtype, self);
    chk_tensor(suite, dtype, other);
}

static void add_frozen_cases(chk_suite *suite, osm_dtype dtype) {
    const chk_shape shape = CHK_SHAPE(7, 37);
    chk_add_masked_samples(suite, dtype, add_pair);
    chk_sample(suite, "all three broadcast");
    add_call(suite, dtype, CHK_SHAPE(5, 1, 1), CHK_SHAPE(7, 1), CHK_SHAPE(9));
    chk_sample(suite, "other of rank 0");
    add_call(suite, dtype, shape, shape, CHK_RANK_0);
    chk_sample(suite, "self of rank 0, out is other");
    add_call(suite, dtype, shape, CHK_RANK_0, shape);
    chk_in_place_of(suite, OTHER);
    if (chk_stands_for_width(dtype)) {
        chk_sample(suite, "other of rank 0, on threads");
        add_call(suite, dtype, CHK_THREADED, CHK_THREADED, CHK_RANK_0);
    }
    if (!chk_is_floating(dtype)) {
        chk_sample(suite, "out is a condition of the same dtype");
        chk_integer_mask(suite, dtype, shape);
        chk_tensor(suite, dtype, shape);
        chk_tensor(suite, dtype, shape);
        chk_in_place_of(suite, CONDITION);
    }
    chk_error_input(suite, "shapes that do not broadcast", OSM_ERR_ARGUMENT);
    add_call(suite, dtype, CHK_SHAPE(3), CHK_SHAPE(2, 3), CHK_SHAPE(2));
    chk_sample(suite, "other of another dtype");
    chk_mask(suite, shape, 0.5);
    chk_tensor(suite, dtype, shape);
    chk_tensor(suite, chk_another_dtype(dtype), shape);
    chk_own_only(suite);
}

static void add_cases(chk_suite *suite, osm_dtype dtype) {
    for (int turn = 0; turn < 4; turn++) {
        const chk_sample_number *number = chk_sample_number_at(4 * (int)dtype + turn);
        chk_sample(suite, "a number");
        chk_mask(suite, CHK_SHAPE(67), 0.5);
        if (turn % 2 == 0)
            chk_tensor(suite, dtype, CHK_SHAPE(67));
        chk_operand(suite, number->dtype, number->real, number->imaginary);
        if (turn == 1)
            chk_tensor(suite, dtype, CHK_SHAPE(67));
        if (turn == 3)
            chk_operand(suite, OSM_INT64, -7, 0);
    }
}

static void add_timed(chk_suite *suite, osm_dtype dtype, int64_t rows) {
    const chk_shape shape = CHK_SHAPE(rows << 16);
    chk_sample(suite, "half true");
    add_call(suite, dtype, shape, shape, shape);
}

const chk_op chk_op_where = {"where",          .moves_data = true, describe,    expect,
                             add_frozen_cases, add_timed,          .block = 13, .add_cases = add_cases};
