#include "check/reference/pixels.h"

#include "check/reference/samples.h"

static void add_call(chk_suite *suite, osm_dtype dtype, chk_shape shape, chk_style_fn *style,
                     int64_t factor) {
    style(chk_tensor(suite, dtype, shape));
    chk_int(suite, factor);
}

static void add_errors(chk_suite *suite, osm_dtype dtype) {
    static const int64_t refused[] = {0, -2, 3, (int64_t)1 << 32};
    for (size_t i = 0; i < CHK_LENGTH(refused); i++) {
        chk_error_input(suite, "a factor that does not divide", OSM_ERR_ARGUMENT);
        add_call(suite, dtype, CHK_SHAPE(1, 12, 6, 4), chk_as_it_is, refused[i]);
    }
    chk_error_input(suite, "rank 2", OSM_ERR_ARGUMENT);
    add_call(suite, dtype, CHK_SHAPE(4, 4), chk_as_it_is, 2);
}

void chk_add_pixel_cases(chk_suite *suite, osm_dtype dtype, chk_square_fn *to_input) {
    const struct {
        const char *label;
        bool every_dtype;
        chk_shape shape;
        int64_t factor;
        chk_style_fn *style;
    } samples[] = {
        {"factor 2", true, CHK_SHAPE(2, 3, 2, 37), 2, chk_as_it_is},
        {"factor 3, rank 3", true, CHK_SHAPE(1, 3, 35), 3, chk_as_it_is},
        {"no batch", true, CHK_SHAPE(0, 3, 2, 2), 2, chk_as_it_is},
        {"no channels", false, CHK_SHAPE(2, 0, 2, 2), 2, chk_as_it_is},
        {"factor 1", false, CHK_SHAPE(2, 3, 5, 7), 1, chk_as_it_is},
        {"factor 4", false, CHK_SHAPE(2, 2, 3, 67), 4, chk_as_it_is},
        {"factor 5, rank 5", false, CHK_SHAPE(2, 3, 2, 3, 2), 5, chk_as_it_is},
        {"one square", false, CHK_SHAPE(3, 1, 1), 17, chk_as_it_is},
        {"rank 16, transposed", false, CHK_DEEPEST, 2, chk_column_major},
        {"on threads", false, CHK_SHAPE(2, 3, 107, 109), 2, chk_as_it_is},
        {"channels last, on threads", false, CHK_SHAPE(2, 5, 53, 59), 3, chk_channels_last},
    };
    for (size_t i = 0; i < CHK_LENGTH(samples); i++) {
        if (!samples[i].every_dtype && !chk_stands_for_width(dtype))
            continue;
        chk_shape shape = samples[i].shape;
        to_input(&shape, samples[i].factor);
        chk_sample(suite, samples[i].label);
        add_call(suite, dtype, shape, samples[i].style, samples[i].factor);
    }
    add_errors(suite, dtype);
}

void chk_add_timed_pixels(chk_suite *suite, osm_dtype dtype, int64_t rows) {
    chk_sample(suite, "factor 2");
    add_call(suite, dtype, CHK_SHAPE(rows, 4, 128, 128), chk_as_it_is, 2);
}
