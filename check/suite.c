#include "check/suite.h"

#include <math.h>

struct chk_suite {
    chk_cases *cases;
    const chk_op *op;
    chk_case *current;
};

void chk_build_suite(chk_cases *cases) {
    chk_suite suite = {cases};
    for (size_t i = 0; (suite.op = chk_op_at(i)); i++)
        for (osm_dtype dtype = OSM_BOOL; dtype <= OSM_COMPLEX128; dtype++)
            suite.op->add_cases(&suite, dtype);
}

void chk_build_timed_suite(chk_cases *cases) {
    static const osm_dtype dtypes[] = {OSM_UINT8, OSM_FP16, OSM_FP32, OSM_FP64};
    static const int64_t rows[] = {1, 16, 512};
    chk_suite suite = {cases};
    for (size_t i = 0; (suite.op = chk_op_at(i)); i++)
        for (size_t size = 0; size < CHK_LENGTH(rows) && suite.op->add_timed; size++)
            for (size_t d = 0; d < CHK_LENGTH(dtypes); d++)
                suite.op->add_timed(&suite, dtypes[d], rows[size]);
}

void chk_sample(chk_suite *suite, const char *label) {
    suite->current = chk_add_case(suite->cases);
    suite->current->op_name = chk_format("%s", suite->op->name);
    suite->current->label = label;
}

void chk_error_input(chk_suite *suite, const char *label, osm_status status) {
    chk_sample(suite, label);
    suite->current->expects_error = true;
    suite->current->expected_status = status;
}

chk_arg *chk_tensor(chk_suite *suite, osm_dtype dtype, chk_shape shape) {
    chk_arg *tensor = chk_add_arg(suite->current, CHK_TENSOR);
    tensor->layout = chk_dense(dtype, &shape);
    tensor->data.kind = CHK_RANDOM_BITS;
    return tensor;
}

static void add_number(chk_suite *suite, osm_dtype dtype, long double value) {
    chk_arg *number = chk_add_arg(suite->current, CHK_NUMBER);
    number->layout.dtype = dtype;
    number->data = (chk_data){CHK_UNIFORM, .low = value, .high = value};
}

void chk_int(chk_suite *suite, int64_t value) {
    add_number(suite, OSM_INT64, value);
}

void chk_real(chk_suite *suite, double value) {
    add_number(suite, OSM_FP64, value);
}

void chk_string(chk_suite *suite, const char *value) {
    chk_add_arg(suite->current, CHK_STRING)->string = chk_format("%s", value);
}

void chk_default(chk_suite *suite) {
    chk_add_arg(suite->current, CHK_ABSENT);
}

void chk_in_place(chk_suite *suite) {
    suite->current->changed_arg = 0;
}

chk_arg *chk_uniform(chk_arg *tensor, double low, double high) {
    tensor->data = (chk_data){CHK_UNIFORM, .low = low, .high = high};
    return tensor;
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
    const long double values[] = {0,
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
    chk_data *data = &tensor->data;
    *data = (chk_data){CHK_LISTED, .listed_count = parts == 2 ? count * count : count};
    data->listed = chk_allocate((size_t)data->listed_count, (size_t)facts->width);
    for (int64_t i = 0; i < data->listed_count; i++)
        for (int64_t part = 0; part < parts; part++)
            chk_store_one(facts->part, values[part == 0 ? i % count : i / count],
                          data->listed + i * facts->width + part * facts->width / 2);
    return tensor;
}

chk_arg *chk_column_major(chk_arg *tensor) {
    int64_t stride = 1;
    for (int axis = 0; axis < tensor->layout.rank; stride *= tensor->layout.shape[axis++])
        tensor->layout.strides[axis] = stride;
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
