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
    if (r <= 0 || r > INT64_MAX / r || image[0] % (r * r) != 0)
        return "the factor's square is no positive divisor of the channels";
    image[0] /= r * r;
    if (__builtin_mul_overflow(image[1], r, &image[1]) || __builtin_mul_overflow(image[2], r, &image[2]) ||
        chk_shape_count(&shape) < 0)
        return "the result is too large";
    chk_describe_result(call, self->dtype, &shape);
    return NULL;
}

/* The axes in front count as more channels. */
static int64_t expect(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    const osm_tensor *self = &call->inputs[0];
    const int64_t r = call->attributes[0].as.i, bytes = chk_dtype(self->dtype)->width;
    const int64_t height = self->shape[self->rank - 2], width = self->shape[self->rank - 1];
    for (int64_t i = 0; i < n; i++) {
        const int64_t line = (begin + i) / (width * r), x = (begin + i) % (width * r);
        const int64_t channel = line / (height * r), y = line % (height * r);
        const int64_t source_channel = (channel * r + y % r) * r + x % r;
        chk_fetch(self, (source_channel * height + y / r) * width + x / r, 1, expected->bytes + i * bytes);
    }
    return n;
}

static void to_input(chk_shape *shape, int64_t factor) {
    shape->sizes[shape->rank - 3] *= factor * factor;
}

static void add_frozen_cases(chk_suite *suite, osm_dtype dtype) {
    chk_add_pixel_cases(suite, dtype, to_input);
}

const chk_op chk_op_pixel_shuffle = {"pixel_shuffle",  .moves_data = true,   describe,      expect,
                                     add_frozen_cases, chk_add_timed_pixels, .min_rank = 3, .block = 21};
