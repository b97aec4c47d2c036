#include "check/reference/reference.h"
#include "check/reference/samples.h"

static const char *describe(chk_call *call) {
    const chk_shape shape = chk_shape_of(&call->inputs[0]);
    chk_describe_result(call, call->inputs[0].dtype, &shape);
    return chk_fill_problem(&call->attributes[0], call->inputs[0].dtype);
}

static int64_t expect(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    (void)begin;
    chk_fill(&call->attributes[0], call->inputs[0].dtype, n, expected->bytes);
    return n;
}

static void add_in_place(chk_suite *suite, const char *label, osm_dtype dtype, chk_shape shape,
                         chk_style_fn *style) {
    chk_sample(suite, label);
    style(chk_tensor(suite, dtype, shape));
    chk_int(suite, 77);
    chk_in_place(suite);
}

static void add_operand(chk_suite *suite, osm_dtype dtype) {
    chk_tensor(suite, dtype, CHK_SHAPE(67));
    chk_in_place(suite);
}

static void add_frozen_cases(chk_suite *suite, osm_dtype dtype) {
    chk_sample(suite, "into another tensor");
    chk_tensor(suite, dtype, CHK_SHAPE(3, 7, 37));
    chk_int(suite, 77);
    add_in_place(suite, "rank 0", dtype, CHK_RANK_0, chk_as_it_is);
    add_in_place(suite, "empty", dtype, CHK_SHAPE(2, 0, 3), chk_as_it_is);
    chk_add_fill_samples(suite, dtype, add_operand);
    if (chk_stands_for_width(dtype)) {
        add_in_place(suite, "rank 16", dtype, CHK_DEEPEST, chk_as_it_is);
        add_in_place(suite, "on threads", dtype, CHK_THREADED, chk_as_it_is);
        add_in_place(suite, "transposed, on threads", dtype, CHK_THREADED, chk_column_major);
    }
    chk_error_input(suite, "no value", OSM_ERR_ARGUMENT);
    add_operand(suite, dtype);
    chk_own_only(suite);
}

static void add_timed(chk_suite *suite, osm_dtype dtype, int64_t rows) {
    add_in_place(suite, "in place", dtype, CHK_SHAPE(rows << 16), chk_as_it_is);
}

const chk_op chk_op_fill_ = {"fill_",   .moves_data = true,    describe,   expect, add_frozen_cases,
                             add_timed, .reads_nothing = true, .block = 15};
