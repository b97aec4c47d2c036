#include "check/reference/reference.h"
#include "check/reference/samples.h"

static const char *describe(chk_call *call) {
    const osm_tensor *self = &call->inputs[0];
    const osm_tensor out = call->outputs[0].dtype == OSM_NO_DTYPE ? *self : call->outputs[0];
    chk_shape shape = chk_shape_of(&out);
    chk_describe_result(call, out.dtype, &shape);
    if (!chk_broadcast(self, &out, &shape))
        return "self and out do not broadcast";
    const osm_tensor both = chk_dense(out.dtype, &shape);
    return chk_same_shape(&both, &out) ? NULL : "self is larger than out";
}

static int64_t expect(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    chk_block block;
    chk_convert(call->inputs[0].dtype, chk_read(&call->inputs[0], &call->domain, begin, n, &block), n,
                call->outputs[0].dtype, expected->bytes);
    return n;
}

static void add_call(chk_suite *suite, osm_dtype dtype, chk_shape self, osm_dtype out_dtype, chk_shape out) {
    chk_tensor(suite, dtype, self);
    chk_tensor(suite, out_dtype, out);
}

static void add_layouts(chk_suite *suite, osm_dtype dtype) {
    const struct {
        const char *label;
        chk_shape self, out;
        chk_style_fn *self_style, *out_style;
    } samples[] = {
        {"rank 16, transposed", CHK_DEEPEST, CHK_DEEPEST, chk_column_major, chk_as_it_is},
        {"on threads", CHK_THREADED, CHK_THREADED, chk_as_it_is, chk_as_it_is},
        {"transposed, on threads", CHK_THREADED, CHK_THREADED, chk_column_major, chk_as_it_is},
        {"to channels last, on threads", CHK_SHAPE(2, 3, 211, 223), CHK_SHAPE(2, 3, 211, 223), chk_as_it_is,
         chk_channels_last},
        {"from channels last", CHK_SHAPE(2, 19, 33, 5), CHK_SHAPE(2, 19, 33, 5), chk_channels_last,
         chk_as_it_is},
        {"a row, on threads", CHK_SHAPE(CHK_THREADED_COLUMNS), CHK_THREADED, chk_as_it_is, chk_as_it_is},
        {"a column, on threads", CHK_SHAPE(CHK_THREADED_ROWS, 1), CHK_THREADED, chk_as_it_is, chk_as_it_is},
        {"one element, on threads", CHK_RANK_0, CHK_THREADED, chk_as_it_is, chk_column_major},
    };
    for (size_t i = 0; i < CHK_LENGTH(samples); i++) {
        chk_sample(suite, samples[i].label);
        samples[i].self_style(chk_tensor(suite, dtype, samples[i].self));
        samples[i].out_style(chk_tensor(suite, dtype, samples[i].out));
    }
}

static void add_frozen_cases(chk_suite *suite, osm_dtype dtype) {
    static const osm_dtype outs[] = {OSM_BOOL, OSM_INT16, OSM_BF16, OSM_FP64, OSM_COMPLEX64};
    chk_sample(suite, "transposed");
    chk_column_major(chk_tensor(suite, dtype, CHK_SHAPE(33, 65)));
    chk_sample(suite, "rank 0");
    chk_tensor(suite, dtype, CHK_RANK_0);
    chk_sample(suite, "empty");
    chk_tensor(suite, dtype, CHK_SHAPE(2, 0, 3));
    chk_sample(suite, "broadcast to nothing");
    add_call(suite, dtype, CHK_SHAPE(1, 3), dtype, CHK_SHAPE(0, 3));
    chk_sample(suite, "broadcast");
    add_call(suite, dtype, CHK_SHAPE(7, 1, 3), dtype, CHK_SHAPE(5, 7, 9, 3));
    for (size_t i = 0; i < CHK_LENGTH(outs); i++) {
        chk_sample(suite, "broadcast and converted");
        add_call(suite, dtype, CHK_SHAPE(37), outs[i], CHK_SHAPE(5, 37));
    }
    if (chk_stands_for_width(dtype))
        add_layouts(suite, dtype);
    chk_error_input(suite, "shapes that do not broadcast", OSM_ERR_ARGUMENT);
    add_call(suite, dtype, CHK_SHAPE(2), dtype, CHK_SHAPE(2, 3));
    chk_error_input(suite, "self larger than out", OSM_ERR_ARGUMENT);
    add_call(suite, dtype, CHK_SHAPE(2, 3), dtype, CHK_SHAPE(1, 3));
}

static void add_timed(chk_suite *suite, osm_dtype dtype, int64_t rows) {
    chk_sample(suite, "transposed");
    chk_column_major(chk_tensor(suite, dtype, CHK_SHAPE(rows << 6, 1024)));
}

const chk_op chk_op_copy = {"copy",           .moves_data = true, describe,    expect,
                            add_frozen_cases, add_timed,          .block = 19, .converts = true};
