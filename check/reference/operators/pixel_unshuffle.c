#include "check/reference/pixels.h"
#include "check/reference/reference.h"

static const char *describe(chk_call *call) {
    const osm_tensor *self = &call->inputs[0];
    const int64_t r = call->attributes[0].as.i;
    chk_shape shape = chk_shape_of(self);
    chk_describe_result(call, self->dtype, &shape);
    if (self->rank < 3)
        return "the rank is below 3";
    int64_t *image = &shape.sizes[shape.rank - 3];
    if (r <= 0 || image[1] % r != 0 || image[2] % r != 0)
        return "the factor is no positive divisor of the height and width";
    image[1] /= r;
    image[2] /= r;
    if (r > INT64_MAX / r || __builtin_mul_overflow(image[0], r * r, &image[0]) ||
        chk_shape_count(&shape) < 0)
        return "the result is too large";
    chk_describe_result(call, self->dtype, &shape);
    return NULL;
}

/* The axes in front count as more channels. */
static int64_t expect(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    const osm_tensor *self = &call->inputs[0];
    const int64_t r = call->attributes[0].as.i, bytes = chk_dtype(self->dtype)->width;
    const int64_t height = self->shape[self->rank - 2] / r, width = self->shape[self->rank - 1] / r;
    for (int64_t i = 0; i < n; i++) {
        const int64_t line = (begin + i) / width, channel = line / height;
        const int64_t y = line % height * r + channel / r % r, x = (begin + i) % width * r + channel % r;
        chk_fetch(self, (channel / (r * r) * height * r + y) * width * r + x, 1, expected->bytes + i * bytes);
    }
    return n;
}

static void to_input(chk_shape *shape, int64_t factor) {
    shape->sizes[shape->rank - 2] *= factor;
    shape->sizes[shape->rank - 1] *= factor;
}

static void add_frozen_cases(chk_suite *suite, osm_dtype dtype) {
    chk_add_pixel_cases(suite, dtype, to_input);
}

const chk_op chk_op_pixel_unshuffle = {"pixel_unshuffle", .moves_data = true,   describe,      expect,
                                       add_frozen_cases,  chk_add_timed_pixels, .min_rank = 3, .block = 22};
