#include <complex.h>
#include <math.h>

#include "check/reference/reference.h"
#include "check/reference/roots.h"

/* conj(sqrt(z)) / abs(z), in which nothing cancels. */
static void complex_inverse_root(double *parts) {
    union {
        long double parts[2];
        long double complex number;
    } z = {{parts[0], parts[1]}};
    const long double magnitude = cabsl(z.number);
    z.number = csqrtl(z.number);
    parts[0] = magnitude == 0 ? INFINITY : isinf(magnitude) ? 0 : (double)(z.parts[0] / magnitude);
    parts[1] = isinf(magnitude) ? -copysign(0, parts[1]) : (double)(-z.parts[1] / magnitude);
}

static int64_t expect(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    const osm_dtype dtype = call->inputs[0].dtype, result = chk_root_dtype(dtype);
    chk_block block, converted;
    double roots[2 * CHK_BLOCK];
    chk_convert(dtype, chk_read(&call->inputs[0], &call->domain, begin, n, &block), n, result,
                converted.bytes);
    chk_load(chk_dtype(result)->part, converted.bytes, n * chk_parts(result), roots);
    for (int64_t i = 0; i < n; i++) {
        if (chk_parts(result) == 2)
            complex_inverse_root(&roots[2 * i]);
        else
            roots[i] = result == OSM_FP64 ? (double)(1 / sqrtl(roots[i])) : 1 / sqrt(roots[i]);
    }
    chk_store_roots(call, roots, n, expected);
    return n;
}

const chk_op chk_op_rsqrt = {"rsqrt",
                             .moves_data = false,
                             chk_describe_root,
                             expect,
                             chk_add_root_cases,
                             chk_add_timed_roots,
                             .allowance = chk_one_step_of_root,
                             .derivative = {-0.5, 3},
                             .block = 17};
