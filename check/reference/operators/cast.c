#include "check/reference/reference.h"
#include "check/reference/samples.h"

static const char *describe(chk_call *call) {
    const osm_dtype dtype = call->attributes[0].as.dtype;
    const chk_shape shape = chk_shape_of(&call->inputs[0]);
    chk_describe_result(call, dtype == OSM_NO_DTYPE ? call->inputs[0].dtype : dtype, &shape);
    return NULL;
}

static int64_t expect(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    chk_block block;
    chk_convert(call->inputs[0].dtype, chk_read(&call->inputs[0], &call->domain, begin, n, &block), n,
                call->outputs[0].dtype, expected->bytes);
    return n;
}

static void add_call(chk_suite *suite, const char *label, osm_dtype dtype, chk_shape shape,
                     chk_style_fn *style, osm_dtype to) {
    chk_sample(suite, label);
    style(chk_tensor(suite, dtype, shape));
    chk_string(suite, osm_dtype_name(to));
}

/* Hardening adds special values and random bits to each pair. */
static void add_frozen_cases(chk_suite *suite, osm_dtype dtype) {
    const osm_dtype other = dtype == OSM_FP32 ? OSM_BF16 : OSM_FP32;
    for (osm_dtype to = OSM_BOOL; to <= OSM_COMPLEX128; to++) {
        chk_sample(suite, "boundaries, to each dtype");
        chk_boundaries(chk_tensor(suite, dtype, CHK_SHAPE(541)));
        chk_string(suite, osm_dtype_name(to));
    }
    add_call(suite, "rank 0", dtype, CHK_RANK_0, chk_as_it_is, other);
    add_call(suite, "empty", dtype, CHK_SHAPE(2, 0, 3), chk_as_it_is, other);
    add_call(suite, "channels last", dtype, CHK_SHAPE(3, 5, 37), chk_channels_last, other);
    if (chk_stands_for_width(dtype)) {
        add_call(suite, "on threads", dtype, CHK_THREADED, chk_as_it_is, other);
        add_call(suite, "transposed, on threads", dtype, CHK_THREADED, chk_column_major, OSM_INT16);
    }
    chk_error_input(suite, "out of another dtype", OSM_ERR_DTYPE);
    chk_tensor(suite, dtype, CHK_SHAPE(5));
    chk_string(suite, "int8");
    chk_tensor(suite, OSM_UINT8, CHK_SHAPE(5));
    chk_error_input(suite, "no dtype", OSM_ERR_ARGUMENT);
    chk_tensor(suite, dtype, CHK_SHAPE(5));
    chk_own_only(suite);
}

static void add_timed(chk_suite *suite, osm_dtype dtype, int64_t rows) {
    chk_sample(suite, dtype == OSM_FP32 ? "to fp16" : "to fp32");
    chk_uniform(chk_tensor(suite, dtype, CHK_SHAPE(rows << 16)), -100, 100);
    chk_string(suite, dtype == OSM_FP32 ? "fp16" : "fp32");
}

const chk_op chk_op_cast = {"cast",           .moves_data = true, describe,    expect,
                            add_frozen_cases, add_timed,          .block = 16, .converts = true};
