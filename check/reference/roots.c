#include "check/reference/roots.h"

#include "check/reference/reference.h"

osm_dtype chk_root_dtype(osm_dtype dtype) {
    return chk_is_floating(dtype) ? dtype : OSM_FP32;
}

const char *chk_describe_root(chk_call *call) {
    const chk_shape shape = chk_shape_of(&call->inputs[0]);
    chk_describe_result(call, chk_root_dtype(call->inputs[0].dtype), &shape);
    return NULL;
}

void chk_store_roots(const chk_call *call, const double *roots, int64_t n, chk_block *expected) {
    const osm_dtype result = chk_root_dtype(call->inputs[0].dtype), out = call->outputs[0].dtype;
    chk_block rounded;
    chk_store(chk_dtype(result)->part, roots, n * chk_parts(result),
              (out == result ? expected : &rounded)->bytes);
    if (out != result)
        chk_convert(result, rounded.bytes, n, out, expected->bytes);
}

uint64_t chk_one_step_of_root(const chk_call *call) {
    const int result = chk_dtype(chk_root_dtype(call->inputs[0].dtype))->digits;
    return (uint64_t)1 << chk_max(0, chk_dtype(call->outputs[0].dtype)->digits - result);
}

static void add_outs(chk_suite *suite, osm_dtype dtype) {
    const chk_shape shape = CHK_SHAPE(33, 65);
    for (osm_dtype out = OSM_FP16; out <= OSM_COMPLEX128; out++) {
        if (chk_parts(out) < chk_parts(dtype))
            chk_error_input(suite, "real out", OSM_ERR_DTYPE);
        else
            chk_sample(suite, "stepped out of each dtype");
        chk_tensor(suite, dtype, shape);
        chk_stepped(chk_tensor(suite, out, shape), 2);
        if (out != chk_root_dtype(dtype))
            chk_own_only(suite);
    }
    if (chk_is_floating(dtype))
        chk_sample(suite, "in place");
    else
        chk_error_input(suite, "in place", OSM_ERR_DTYPE);
    chk_tensor(suite, dtype, shape);
    chk_in_place(suite);
    chk_error_input(suite, "out of another shape", OSM_ERR_ARGUMENT);
    chk_tensor(suite, dtype, shape);
    chk_tensor(suite, chk_root_dtype(dtype), CHK_SHAPE(65, 33));
}

void chk_add_root_cases(chk_suite *suite, osm_dtype dtype) {
    chk_sample(suite, "special values");
    chk_special(chk_tensor(suite, dtype, CHK_SHAPE(2027)));
    chk_sample(suite, "ordinary values");
    chk_uniform(chk_tensor(suite, dtype, CHK_SHAPE(4099)), chk_parts(dtype) == 2 ? -100 : 0, 100);
    chk_sample(suite, "rank 0");
    chk_uniform(chk_tensor(suite, dtype, CHK_RANK_0), 2, 2);
    chk_sample(suite, "empty");
    chk_tensor(suite, dtype, CHK_SHAPE(2, 0, 3));
    chk_sample(suite, "on threads");
    chk_tensor(suite, dtype, CHK_SHAPE(CHK_THREADED_ROWS, CHK_THREADED_COLUMNS));
    chk_sample(suite, "transposed");
    chk_column_major(chk_tensor(suite, dtype, CHK_SHAPE(131, 137)));
    chk_sample(suite, "long rows, repeated");
    chk_expanded(chk_tensor(suite, dtype, CHK_SHAPE(3, 1091)), 0);
    chk_sample(suite, "expanded and reversed");
    chk_stepped(chk_expanded(chk_tensor(suite, dtype, CHK_SHAPE(5, 7, 9)), 1), -1);
    add_outs(suite, dtype);
}

void chk_add_timed_roots(chk_suite *suite, osm_dtype dtype, int64_t rows) {
    chk_sample(suite, "positive");
    chk_uniform(chk_tensor(suite, dtype, CHK_SHAPE(rows << 16)), 0, 100);
}
