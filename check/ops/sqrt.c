#include <complex.h>
#include <math.h>

#include "check/suite.h"

static osm_dtype result_dtype(osm_dtype dtype) {
    return chk_is_floating(dtype) ? dtype : OSM_FP32;
}

static const char *describe(chk_call *call) {
    call->domain = chk_shape_of(&call->inputs[0]);
    call->outputs[0] = chk_dense(result_dtype(call->inputs[0].dtype), &call->domain);
    return NULL;
}

/* The roots, at least as precise as the result. fp64 is wide enough for rounding twice to do no harm. */
CHK_VECTORISED static void real_roots(osm_dtype dtype, const char *self, int64_t n, double *roots) {
    chk_load(dtype, self, n, roots);
    for (int64_t i = 0; i < n && (dtype == OSM_INT64 || dtype == OSM_UINT64); i++)
        roots[i] = (float)chk_load_one(dtype, self + 8 * i);
    if (result_dtype(dtype) == OSM_FP32)
        for (int64_t i = 0; i < n; i++)
            roots[i] = sqrtf((float)roots[i]);
    else
        for (int64_t i = 0; i < n; i++)
            roots[i] = sqrt(roots[i]);
}

static void complex_roots(osm_dtype dtype, const char *self, int64_t n, double *roots) {
    chk_load(chk_dtype(dtype)->part, self, 2 * n, roots);
    for (int64_t i = 0; i < n; i++) {
        union {
            long double parts[2];
            long double complex number;
        } z = {{roots[2 * i], roots[2 * i + 1]}};
        z.number = csqrtl(z.number);
        roots[2 * i] = (double)z.parts[0];
        roots[2 * i + 1] = (double)z.parts[1];
    }
}

static int64_t expect(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    const osm_dtype dtype = call->inputs[0].dtype, result = result_dtype(dtype), out = call->outputs[0].dtype;
    chk_block block;
    double roots[2 * CHK_BLOCK];
    const char *self = chk_read(&call->inputs[0], &call->domain, begin, n, &block);
    (chk_parts(dtype) == 2 ? complex_roots : real_roots)(dtype, self, n, roots);
    chk_store(chk_dtype(result)->part, roots, n * chk_parts(result), expected->bytes);
    if (out == result)
        return n;
    chk_load(chk_dtype(result)->part, expected->bytes, n * chk_parts(result), roots);
    for (int64_t i = n - 1; i >= 0 && chk_parts(out) > chk_parts(result); i--) {
        roots[2 * i] = roots[i];
        roots[2 * i + 1] = 0;
    }
    chk_store(chk_dtype(out)->part, roots, n * chk_parts(out), expected->bytes);
    return n;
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
        if (out != result_dtype(dtype))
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
    chk_tensor(suite, result_dtype(dtype), CHK_SHAPE(65, 33));
}

static void add_cases(chk_suite *suite, osm_dtype dtype) {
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

static void add_timed(chk_suite *suite, osm_dtype dtype, int64_t rows) {
    chk_sample(suite, "positive");
    chk_uniform(chk_tensor(suite, dtype, CHK_SHAPE(rows << 16)), 0, 100);
}

const chk_op chk_op_sqrt = {"sqrt",    .moves_data = false, describe,         expect,
                            add_cases, add_timed,           .aclnn = {"Sqrt"}};
