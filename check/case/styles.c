#include "check/case/styles.h"

#include <math.h>
#include <stdlib.h>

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
