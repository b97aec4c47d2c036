#include <string.h>

#include "check/case/relayout.h"
#include "check/reference/reference.h"
#include "check/reference/samples.h"

enum {
    SELF,
    MASK,
    SOURCE
};

static const char *describe(chk_call *call) {
    const bool broadcasts = chk_broadcast_inputs(call, 2);
    call->outputs[0] = chk_dense(call->inputs[SELF].dtype, &call->domain);
    if (call->inputs[SOURCE].dtype != call->inputs[SELF].dtype)
        return "self and source differ in dtype";
    return broadcasts ? NULL : "self and mask do not broadcast";
}

static const char *prepass(chk_call *call) {
    chk_prepass_mask(call, &call->inputs[MASK], &call->domain);
    return call->count <= chk_count(&call->inputs[SOURCE]) ? NULL : "source is too short";
}

static int64_t expect(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    const osm_tensor *mask = &call->inputs[MASK];
    const int64_t width = chk_dtype(call->inputs[SELF].dtype)->width;
    uint8_t truth[CHK_BLOCK];
    chk_block block, source;
    chk_read_truth(mask, &call->domain, begin, n, truth);
    chk_fetch(&call->inputs[SOURCE], chk_true_before(call, mask, &call->domain, begin),
              chk_keep(n, truth, NULL, 0, NULL), source.bytes);
    const char *self = chk_read(&call->inputs[SELF], &call->domain, begin, n, &block);
    for (int64_t i = 0, taken = 0; i < n; i++)
        memcpy(expected->bytes + i * width, truth[i] ? source.bytes + taken++ * width : self + i * width,
               (size_t)width);
    return n;
}

/* Room for every position, so that the case is valid under any seed. */
static void fit_data(chk_case *c, const chk_call *call, const int *input_args) {
    chk_arg *source = &c->args[input_args[SOURCE]];
    const chk_shape *domain = &call->domain;
    const int64_t positions = chk_shape_count(domain);
    if (chk_count(&source->layout) >= positions)
        return;
    if (source->layout.rank == 1) {
        chk_resize_axis(source, 0, positions);
    } else {
        source->layout = chk_dense(source->layout.dtype, domain);
        source->offset = 0;
    }
}

static void add_pair(chk_suite *suite, osm_dtype dtype, const chk_masked *pair) {
    const osm_tensor self = pair->values_style(chk_tensor(suite, dtype, pair->values))->layout;
    const osm_tensor mask = pair->mask_style(chk_mask(suite, pair->mask, pair->density))->layout;
    chk_shape both;
    chk_broadcast(&self, &mask, &both);
    pair->values_style(chk_tensor(suite, dtype, both));
}

static void add_call(chk_suite *suite, osm_dtype dtype, chk_shape shape, double density,
                     osm_dtype source_dtype, chk_shape source) {
    chk_tensor(suite, dtype, shape);
    chk_mask(suite, shape, density);
    chk_tensor(suite, source_dtype, source);
}

static void add_errors(chk_suite *suite, osm_dtype dtype) {
    chk_error_input(suite, "source one short", OSM_ERR_ARGUMENT);
    add_call(suite, dtype, CHK_SHAPE(5, 13), 1, dtype, CHK_SHAPE(64));
    chk_error_input(suite, "source one short, in place", OSM_ERR_ARGUMENT);
    add_call(suite, dtype, CHK_SHAPE(5, 13), 1, dtype, CHK_SHAPE(64));
    chk_in_place(suite);
    chk_own_only(suite); /* a device cannot tell in time */
    chk_error_input(suite, "source of another dtype", OSM_ERR_DTYPE);
    add_call(suite, dtype, CHK_SHAPE(5), 1, chk_another_dtype(dtype), CHK_SHAPE(5));
    chk_error_input(suite, "shapes that do not broadcast", OSM_ERR_ARGUMENT);
    chk_tensor(suite, dtype, CHK_SHAPE(2, 3));
    chk_mask(suite, CHK_SHAPE(2), 0.5);
    chk_tensor(suite, dtype, CHK_SHAPE(6));
    chk_in_place(suite);
    chk_error_input(suite, "out is source", OSM_ERR_ARGUMENT);
    add_call(suite, dtype, CHK_SHAPE(65), 0.5, dtype, CHK_SHAPE(65));
    chk_in_place_of(suite, SOURCE);
}

static void add_frozen_cases(chk_suite *suite, osm_dtype dtype) {
    chk_add_masked_samples(suite, dtype, add_pair);
    chk_sample(suite, "in place, source to spare");
    add_call(suite, dtype, CHK_SHAPE(7, 37), 0.5, dtype, CHK_SHAPE(3, 101));
    chk_in_place(suite);
    chk_sample(suite, "in place, no source");
    add_call(suite, dtype, CHK_SHAPE(33), 0, dtype, CHK_SHAPE(0));
    chk_in_place(suite);
    if (chk_stands_for_width(dtype)) {
        chk_sample(suite, "in place, on threads");
        add_call(suite, dtype, CHK_THREADED, 0.5, dtype, CHK_SHAPE(140009));
        chk_in_place(suite);
    }
    if (!chk_is_floating(dtype)) {
        chk_sample(suite, "mask of the same dtype");
        chk_tensor(suite, dtype, CHK_SHAPE(259));
        chk_integer_mask(suite, dtype, CHK_SHAPE(259));
        chk_tensor(suite, dtype, CHK_SHAPE(259));
    }
    add_errors(suite, dtype);
}

static void add_timed(chk_suite *suite, osm_dtype dtype, int64_t rows) {
    chk_sample(suite, "half true");
    add_call(suite, dtype, CHK_SHAPE(rows << 16), 0.5, dtype, CHK_SHAPE(rows * 34000));
}

const chk_op chk_op_masked_scatter = {
    "masked_scatter",   .moves_data = true,   describe,   expect, add_frozen_cases, add_timed,
    .prepass = prepass, .fit_data = fit_data, .block = 11};
