#include "check/case/styles.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

chk_arg *chk_with_data(chk_arg *tensor, chk_data data) {
    free(tensor->data.listed);
    tensor->data = data;
    return tensor;
}

chk_arg *chk_uniform(chk_arg *tensor, double low, double high) {
    return chk_with_data(tensor, (chk_data){CHK_UNIFORM, .low = low, .high = high});
}

chk_arg *chk_thinned(chk_arg *tensor, double density) {
    tensor->data.thinned = true;
    tensor->data.density = density;
    return tensor;
}

chk_arg *chk_special(chk_arg *tensor) {
    const chk_dtype_facts *facts = chk_dtype(tensor->layout.dtype);
    const long double tiniest = facts->part == OSM_FP16   ? 0x1p-24
                                : facts->part == OSM_BF16 ? 0x1p-133
                                : facts->part == OSM_FP32 ? 0x1p-149
                                                          : 0x1p-1074;
    /* An odd number of them, so that each meets every vector lane. */
    const long double values[CHK_SPECIAL_VALUES] = {0,
                                                    -0.0,
                                                    1,
                                                    -1,
                                                    2,
                                                    -4,
                                                    0.3,
                                                    INFINITY,
                                                    -INFINITY,
                                                    NAN,
                                                    tiniest,
                                                    -tiniest,
                                                    facts->least,
                                                    facts->greatest,
                                                    facts->greatest - 1};
    const int64_t count = CHK_LENGTH(values), parts = chk_parts(tensor->layout.dtype);
    chk_data *data =
        &chk_with_data(tensor, (chk_data){CHK_LISTED, .listed_count = parts == 2 ? count * count : count})
             ->data;
    data->listed = chk_allocate((size_t)data->listed_count, (size_t)facts->width);
    for (int64_t i = 0; i < data->listed_count; i++)
        for (int64_t part = 0; part < parts; part++)
            chk_store_one(facts->part, values[part == 0 ? i % count : i / count],
                          data->listed + i * facts->width + part * facts->width / 2);
    return tensor;
}

chk_arg *chk_boundaries(chk_arg *tensor) {
    static const int powers[] = {-150, -134, -127, -25, -15, -1, 0,  7,  8,   15,
                                 16,   24,   31,   32,  53,  60, 63, 64, 127, 128};
    static const long double factors[] = {1,
                                          1 - 0x1p-12L,
                                          1 - 0x1p-25L,
                                          1 - 0x1p-53L,
                                          1 - 0x1p-63L,
                                          1 + 0x1p-8L,
                                          1 + 0x1p-8L + 0x1p-30L,
                                          1 + 0x1p-8L + 0x1p-60L,
                                          1 + 0x3p-8L,
                                          1 + 0x1p-11L,
                                          1 + 0x1p-11L + 0x1p-30L,
                                          1 + 0x1p-24L,
                                          1 + 0x1p-24L + 0x1p-60L};
    const chk_dtype_facts *facts = chk_dtype(tensor->layout.dtype);
    const size_t numbers = 2 * CHK_LENGTH(powers) * CHK_LENGTH(factors),
                 width = (size_t)chk_dtype(facts->part)->width;
    const chk_data data = {CHK_LISTED, .listed = chk_allocate(numbers, width),
                           .listed_count = (int64_t)numbers / chk_parts(tensor->layout.dtype)};
    for (size_t i = 0; i < numbers; i++) {
        const long double magnitude =
            ldexpl(factors[i % CHK_LENGTH(factors)], powers[i / CHK_LENGTH(factors) / 2]);
        chk_store_one(facts->part, i / CHK_LENGTH(factors) % 2 == 0 ? magnitude : -magnitude,
                      data.listed + i * width);
    }
    return chk_with_data(tensor, data);
}

chk_arg *chk_listed(chk_arg *tensor, size_t count, const long double *values) {
    const chk_dtype_facts *facts = chk_dtype(tensor->layout.dtype);
    const chk_data data = {CHK_LISTED, .listed = chk_allocate(count, (size_t)facts->width),
                           .listed_count = (int64_t)count};
    for (int64_t i = 0; i < data.listed_count; i++)
        chk_store_one(facts->part, values[i], data.listed + i * facts->width);
    return chk_with_data(tensor, data);
}

chk_arg *chk_slowed(chk_arg *tensor, int64_t times) {
    const int64_t width = chk_dtype(tensor->layout.dtype)->width;
    const int64_t count = chk_min(tensor->data.listed_count * times, chk_storage_count(tensor));
    const chk_data data = {CHK_LISTED, .listed = chk_allocate((size_t)count, (size_t)width),
                           .listed_count = count};
    for (int64_t i = 0; i < count; i++)
        memcpy(data.listed + i * width, tensor->data.listed + i / times * width, (size_t)width);
    return chk_with_data(tensor, data);
}

chk_arg *chk_column_major(chk_arg *tensor) {
    chk_make_column_major(&tensor->layout);
    return tensor;
}

chk_arg *chk_channels_last(chk_arg *tensor) {
    for (int axis = 2; axis < tensor->layout.rank; axis++)
        tensor->layout.strides[axis] *= tensor->layout.shape[1];
    tensor->layout.strides[1] = 1;
    return tensor;
}

chk_arg *chk_stepped(chk_arg *tensor, int64_t step) {
    for (int axis = 0; axis < tensor->layout.rank; axis++)
        tensor->layout.strides[axis] *= step;
    int64_t lowest = 0, highest = 0;
    chk_reach(&tensor->layout, &lowest, &highest);
    tensor->offset = 1 - lowest;
    return tensor;
}

chk_arg *chk_expanded(chk_arg *tensor, int axis) {
    tensor->layout.strides[axis] = 0;
    return tensor;
}
