#include <string.h>

#include "check/case/words.h"
#include "check/reference/op.h"

static const char *describe(chk_call *call) {
    const osm_tensor *self = &call->inputs[0];
    const int64_t groups = call->attributes[0].as.i;
    call->domain = chk_shape_of(self);
    call->outputs[0] = chk_dense(self->dtype, &call->domain);
    if (self->rank < 3)
        return "the rank is below 3";
    return groups > 0 && self->shape[1] % groups == 0 ? NULL
                                                      : "groups is no positive divisor of the channels";
}

static int64_t expect(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    const osm_tensor *self = &call->inputs[0];
    const int64_t width = chk_dtype(self->dtype)->width, groups = call->attributes[0].as.i;
    const int64_t channels = self->shape[1], pixels = chk_count(self) / self->shape[0] / channels;
    chk_block block;
    for (int64_t done = 0, run; done < n; done += run) {
        const int64_t position = begin + done, channel = position / pixels % channels;
        const int64_t source_channel = channel % groups * (channels / groups) + channel / groups;
        run = chk_min(n - done, pixels - position % pixels);
        const void *source =
            chk_read(self, &call->domain, position + (source_channel - channel) * pixels, run, &block);
        memcpy(expected->bytes + done * width, source, (size_t)(run * width));
    }
    return n;
}

static void add_dense(chk_suite *suite, osm_dtype dtype, chk_shape shape, int64_t groups) {
    chk_tensor(suite, dtype, shape);
    chk_int(suite, groups);
}

static void add_channels_last(chk_suite *suite, const char *label, osm_dtype dtype, chk_shape shape,
                              int64_t groups) {
    chk_sample(suite, label);
    chk_channels_last(chk_tensor(suite, dtype, shape));
    chk_int(suite, groups);
    chk_channels_last(chk_tensor(suite, dtype, shape));
}

/* No sample has groups * groups channels: that shuffle is its own inverse. */
static void add_frozen_cases(chk_suite *suite, osm_dtype dtype) {
    static const int64_t group_counts[] = {1, 2, 3, 4, 5, 8, 17}, refused[] = {0, -1, 3, 8};
    const chk_shape shape = CHK_SHAPE(2, 12, 5, 7), large = CHK_SHAPE(3, 58, 41, 43);
    for (size_t i = 0; i < CHK_LENGTH(group_counts); i++) {
        const int64_t groups = group_counts[i];
        chk_sample(suite, "channels first");
        add_dense(suite, dtype, CHK_SHAPE(2, 7 * groups, 3 * groups), groups);
        add_channels_last(suite, "channels last", dtype, CHK_SHAPE(2, 37 * groups, 3, 2), groups);
    }
    chk_sample(suite, "one pixel");
    add_dense(suite, dtype, CHK_SHAPE(3, 66, 1, 1), 2);
    chk_sample(suite, "rank 16");
    add_dense(suite, dtype, CHK_SHAPE(2, 6, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1), 2);
    chk_sample(suite, "empty");
    add_dense(suite, dtype, CHK_SHAPE(2, 0, 3), 5);
    chk_sample(suite, "on threads");
    add_dense(suite, dtype, large, 2);
    add_channels_last(suite, "channels last, on threads", dtype, large, 2);
    chk_sample(suite, "channels last to first");
    chk_channels_last(chk_tensor(suite, dtype, CHK_SHAPE(2, 38, 5, 7)));
    chk_int(suite, 2);
    chk_sample(suite, "expanded self, reversed out");
    chk_expanded(chk_tensor(suite, dtype, shape), 3);
    chk_int(suite, 3);
    chk_stepped(chk_tensor(suite, dtype, shape), -1);
    for (size_t i = 0; i < CHK_LENGTH(refused); i++) {
        chk_error_input(suite, "groups that do not divide", OSM_ERR_ARGUMENT);
        add_dense(suite, dtype, CHK_SHAPE(1, 4, 1, 1), refused[i]);
    }
    chk_error_input(suite, "rank 2", OSM_ERR_ARGUMENT);
    add_dense(suite, dtype, CHK_SHAPE(2, 6), 2);
    chk_error_input(suite, "out is self", OSM_ERR_ARGUMENT);
    add_dense(suite, dtype, shape, 2);
    chk_in_place(suite);
}

static void add_timed(chk_suite *suite, osm_dtype dtype, int64_t rows) {
    chk_sample(suite, "channels first");
    add_dense(suite, dtype, CHK_SHAPE(rows, 64, 32, 32), 4);
    add_channels_last(suite, "channels last", dtype, CHK_SHAPE(rows, 64, 32, 32), 4);
}

const chk_op chk_op_channel_shuffle = {"channel_shuffle", .moves_data = true, describe,      expect,
                                       add_frozen_cases,  add_timed,          .min_rank = 3, .block = 6};
