#include <complex.h>
#include <math.h>

#include "check/reference/roots.h"

/* The roots, at least as precise as the result. fp64 is wide enough for rounding twice to do no harm. */
CHK_VECTORISED static void real_roots(osm_dtype dtype, const char *self, int64_t n, double *roots) {
    chk_load(dtype, self, n, roots);
    for (int64_t i = 0; i < n && (dtype == OSM_INT64 || dtype == OSM_UINT64); i++)
        roots[i] = (float)chk_load_one(dtype, self + 8 * i);
    if (chk_root_dtype(dtype) == OSM_FP32)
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
    const osm_dtype dtype = call->inputs[0].dtype;
    chk_block block;
    double roots[2 * CHK_BLOCK];
    const char *self = chk_read(&call->inputs[0], &call->domain, begin, n, &block);
    (chk_parts(dtype) == 2 ? complex_roots : real_roots)(dtype, self, n, roots);
    chk_store_roots(call, roots, n, expected);
    return n;
}

/* A complex part that is one step from the reference is still within 2 ULP of the exact value. */
static uint64_t allowance(const chk_call *call) {
    return chk_parts(call->inputs[0].dtype) == 2 ? chk_one_step_of_root(call) : 0;
}

const chk_op chk_op_sqrt = {"sqrt",
                            .moves_data = false,
                            chk_describe_root,
                            expect,
                            chk_add_root_cases,
                            chk_add_timed_roots,
                            .allowance = allowance,
                            .derivative = {0.5, -1},
                            .block = 7};
