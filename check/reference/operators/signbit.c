#include "check/reference/reference.h"
#include "check/reference/samples.h"

static const char *describe(chk_call *call) {
    const chk_shape shape = chk_shape_of(&call->inputs[0]);
    chk_describe_result(call, OSM_BOOL, &shape);
    return NULL;
}

static int64_t expect(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    const chk_dtype_facts *facts = chk_dtype(call->inputs[0].dtype);
    const bool has_sign = facts->least < 0;
    chk_block block;
    const uint8_t *bytes = chk_read(&call->inputs[0], &call->domain, begin, n, &block);
    for (int64_t i = 0; i < n; i++)
        expected->bytes[i] = (char)(has_sign && bytes[(i + 1) * facts->width - 1] >= 0x80);
    return n;
}

static chk_arg *add_sample(chk_suite *suite, const char *label, osm_dtype dtype, chk_shape shape) {
    chk_sample(suite, label);
    return chk_tensor(suite, dtype, shape);
}

static void add_frozen_cases(chk_suite *suite, osm_dtype dtype) {
    if (chk_parts(dtype) == 2)
        return;
    add_sample(suite, "random bits", dtype, CHK_SHAPE(3, 5, 67));
    chk_special(add_sample(suite, "special values", dtype, CHK_SHAPE(1021)));
    add_sample(suite, "rank 0", dtype, CHK_RANK_0);
    add_sample(suite, "empty", dtype, CHK_SHAPE(2, 0, 3));
    if (chk_stands_for_width(dtype) || dtype == OSM_INT8) {
        add_sample(suite, "on threads", dtype, CHK_THREADED);
        chk_column_major(add_sample(suite, "transposed", dtype, CHK_SHAPE(131, 137)));
    }
    chk_error_input(suite, "uint8 out", OSM_ERR_DTYPE);
    chk_tensor(suite, dtype, CHK_SHAPE(5));
    chk_tensor(suite, OSM_UINT8, CHK_SHAPE(5));
    chk_error_input(suite, "out of another shape", OSM_ERR_ARGUMENT);
    chk_tensor(suite, dtype, CHK_SHAPE(5));
    chk_tensor(suite, OSM_BOOL, CHK_SHAPE(6));
}

static void add_timed(chk_suite *suite, osm_dtype dtype, int64_t rows) {
    add_sample(suite, "random bits", dtype, CHK_SHAPE(rows << 16));
}

const chk_op chk_op_signbit = {"signbit",        .moves_data = false, describe,   expect,
                               add_frozen_cases, add_timed,           .block = 18};
