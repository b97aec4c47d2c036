#include "check/reference/order.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int chk_compare_in_order(long double a, long double b) {
    return isnan(a) || isnan(b) ? (isnan(a) != 0) - (isnan(b) != 0) : (a > b) - (a < b);
}

long double *chk_load_all(const osm_tensor *tensor) {
    const chk_shape shape = chk_shape_of(tensor);
    const int64_t count = chk_count(tensor), width = chk_dtype(tensor->dtype)->width;
    long double *values = chk_allocate((size_t)count, sizeof *values);
    for (int64_t begin = 0; begin < count; begin += CHK_BLOCK) {
        const int64_t n = chk_min(CHK_BLOCK, count - begin);
        chk_block block;
        const char *elements = chk_read(tensor, &shape, begin, n, &block);
        for (int64_t i = 0; i < n; i++)
            values[begin + i] = chk_load_one(tensor->dtype, elements + i * width);
    }
    return values;
}

int chk_compare_entries(const chk_entries *e, int64_t a, int64_t b) {
    int order = 0;
    for (int64_t i = 0; order == 0 && i < e->length; i++)
        order = chk_compare_in_order(e->values[a * e->apart + i * e->step],
                                     e->values[b * e->apart + i * e->step]);
    return e->descending ? -order : order;
}

static int compare_numbers(const void *a_pointer, const void *b_pointer, void *entries) {
    const int64_t a = *(const int64_t *)a_pointer, b = *(const int64_t *)b_pointer;
    const int order = chk_compare_entries(entries, a, b);
    return order != 0 ? order : (a > b) - (a < b);
}

int64_t *chk_sort_entries(const chk_entries *entries) {
    int64_t *numbers = chk_allocate((size_t)entries->count, sizeof *numbers);
    for (int64_t i = 0; i < entries->count; i++)
        numbers[i] = i;
    qsort_r(numbers, (size_t)entries->count, sizeof *numbers, compare_numbers, (void *)entries);
    return numbers;
}

/* No output has more elements than the domain, or than an empty input has along its length axis. */
static int64_t room_for(const chk_call *call, int output) {
    const int64_t along = call->inputs[0].rank > 0 ? call->inputs[0].shape[call->length_axis] : 1;
    const int64_t most = chk_max(chk_shape_count(&call->domain), call->output_count > 2 ? along : 0);
    return most * (output == 0 ? 16 : 8);
}

void *chk_noted_result(const chk_call *call, int output) {
    char *result = call->notes;
    for (int earlier = 0; earlier < output; earlier++)
        result += room_for(call, earlier);
    return result;
}

void chk_open_results(chk_call *call) {
    call->notes = chk_allocate((size_t)(room_for(call, 0) + (call->output_count - 1) * room_for(call, 1)), 1);
}

int64_t chk_expect_noted(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    for (int i = 0; i < call->output_count; i++) {
        const int64_t width = chk_dtype(call->outputs[i].dtype)->width;
        memcpy(expected[i].bytes, (char *)chk_noted_result(call, i) + begin * width, (size_t)(n * width));
    }
    return n;
}

chk_arg *chk_tied(chk_arg *tensor) {
    return chk_listed(tensor, CHK_LISTING(2, -0.0, NAN, 0, -7, 2, 0, 100, -0.0, NAN, 1, -7, 0));
}

static chk_arg *narrow_range(chk_arg *tensor) {
    return chk_uniform(tensor, 0, 100);
}

static chk_arg *mostly_least(chk_arg *tensor) {
    const long double x = -INFINITY;
    return chk_listed(tensor, CHK_LISTING(x, x, x, 3, x, x, x, x, x, -1, x, x, x, x, x, x, 8));
}

/* Neighbours that differ only in their last bits, between values that span the dtype. */
static chk_arg *nearly_equal(chk_arg *tensor) {
    const chk_dtype_facts *facts = chk_dtype(tensor->layout.dtype);
    const long double step = chk_is_floating(tensor->layout.dtype) ? chk_ulp(tensor->layout.dtype, 64) : 1;
    return chk_listed(tensor, CHK_LISTING(64 + 3 * step, facts->least, 64 + step, 64, facts->greatest,
                                          64 + 2 * step, 64 + step));
}

static chk_arg *reversed(chk_arg *tensor) {
    return chk_stepped(tensor, -2);
}

void chk_add_order_samples(chk_suite *suite, osm_dtype dtype,
                           void (*add)(chk_suite *suite, osm_dtype dtype, const chk_unordered *values)) {
    const struct {
        const char *label;
        bool every_dtype;
        chk_unordered values;
    } samples[] = {
        {"one row", true, {CHK_SHAPE(331), 0}},
        {"special values", true, {CHK_SHAPE(2, 67), -1, chk_special}},
        {"ties", true, {CHK_SHAPE(3, 150), 1, chk_tied}},
        {"short rows", true, {CHK_SHAPE(67, 5), 1}},
        {"the first axis", true, {CHK_SHAPE(33, 19), 0, narrow_range}},
        {"nearly equal values", true, {CHK_SHAPE(2, 200), 1, nearly_equal}},
        {"a long row", true, {CHK_SHAPE(4099), 0}},
        {"rank 0", false, {CHK_RANK_0, -1}},
        {"rank 16", false, {CHK_DEEPEST, 15, chk_tied}},
        {"an axis of size 1", false, {CHK_SHAPE(5, 1, 7), 1}},
        {"an empty axis", false, {CHK_SHAPE(3, 0), 1}},
        {"no rows", false, {CHK_SHAPE(0, 3), 1}},
        {"the middle axis, transposed", false, {CHK_SHAPE(3, 37, 5), -2, chk_column_major}},
        {"a reversed row with gaps", false, {CHK_SHAPE(1283), 0, reversed}},
        {"long rows of ties", false, {CHK_SHAPE(2, 4099), 1, chk_tied}},
        {"a long row that is mostly its least", false, {CHK_SHAPE(5003), 0, mostly_least}},
        {"a long row of nearly equal values", false, {CHK_SHAPE(4099), 0, nearly_equal}},
        {"one row, on threads", false, {CHK_SHAPE(chk_dtype(dtype)->width == 1 ? 66013 : 33013), 0}},
        {"short rows, on threads", false, {CHK_SHAPE(1409, 13), 1, narrow_range}},
        {"long columns, on threads", false, {CHK_SHAPE(1031, 19), 0}},
        {"dim too high", false, {CHK_SHAPE(2, 3), 2}},
    };
    for (size_t i = 0; i < CHK_LENGTH(samples); i++) {
        if (!samples[i].every_dtype && !chk_stands_for_width(dtype))
            continue;
        chk_unordered values = samples[i].values;
        values.turn = (int)i + (int)dtype;
        chk_sample(suite, samples[i].label);
        (values.style ? values.style : chk_as_it_is)(chk_tensor(suite, dtype, values.shape));
        add(suite, dtype, &values);
    }
}
