/* Sorting along an axis, and parts of that sort. */
#include <stdlib.h>

#include "check/reference/gradient.h"
#include "check/reference/order.h"
#include "check/reference/reference.h"

/* Entries [first, first + count) of the sort along the axis. */
typedef struct ranks {
    int64_t axis, size, first, count;
    bool descending, keeps_axis;
} ranks;

static ranks ranks_of(const chk_call *call) {
    const osm_tensor *self = &call->inputs[0];
    const bool has_k = call->attribute_count == 3, is_kth = has_k && call->reference->name[0] == 'k';
    const int64_t axis = chk_from_either_end(call->attributes[has_k].as.i, chk_max(self->rank, 1)),
                  size = self->rank > 0 && axis >= 0 ? self->shape[axis] : 1, k = call->attributes[0].as.i;
    const bool flag = call->attributes[1 + has_k].as.i;
    if (is_kth)
        return (ranks){axis, size, k > 0 ? k - 1 : -1, 1, false, flag};
    return (ranks){axis, size, 0, has_k ? k : size, flag, true};
}

static const char *describe(chk_call *call) {
    const osm_tensor *self = &call->inputs[0];
    const ranks r = ranks_of(call);
    const bool fits = r.first >= 0 && r.count >= (self->rank == 0) && r.count <= r.size - r.first;
    chk_shape shape = {0};
    for (int axis = 0; axis < self->rank; axis++)
        if (axis != r.axis || r.keeps_axis)
            shape.sizes[shape.rank++] = axis == r.axis && fits ? r.count : self->shape[axis];
    chk_describe_result(call, self->dtype, &shape);
    call->outputs[call->output_count - 1] = chk_dense(OSM_INT64, &shape);
    return r.axis < 0 ? chk_refuse(call, OSM_ERR_INDEX, "dim is out of range")
           : fits     ? NULL
                      : "k is out of range";
}

/* Where the element lies that has that index along the axis, and otherwise those of a result's position. */
static int64_t origin_of(const chk_call *call, const ranks *r, int64_t position, int64_t index) {
    const int64_t inner = chk_span(&call->inputs[0], r->axis + 1, call->inputs[0].rank);
    return (position / inner / r->count * r->size + index) * inner + position % inner;
}

static const char *prepass(chk_call *call) {
    const osm_tensor *self = &call->inputs[0];
    const ranks r = ranks_of(call);
    const int64_t inner = chk_span(self, r.axis + 1, self->rank), width = chk_dtype(self->dtype)->width;
    long double *values = chk_load_all(self);
    chk_open_results(call);
    int64_t *indices = chk_noted_result(call, call->output_count - 1);
    for (int64_t row = 0; row * r.count < chk_shape_count(&call->domain); row++) {
        const int64_t start = row / inner * r.count * inner + row % inner;
        int64_t *order = chk_sort_entries(
            &(chk_entries){values + origin_of(call, &r, start, 0), r.size, inner, 1, 0, r.descending});
        for (int64_t i = 0, position = start; i < r.count; i++, position += inner) {
            indices[position] = order[r.first + i];
            if (call->output_count > 1)
                chk_fetch(self, origin_of(call, &r, position, indices[position]), 1,
                          (char *)chk_noted_result(call, 0) + position * width);
        }
        free(order);
    }
    free(values);
    return NULL;
}

static void pull_back(const chk_call *call, int input, const osm_tensor *grad, chk_slope *slopes) {
    (void)input;
    const ranks r = ranks_of(call);
    const int64_t *indices = chk_noted_result(call, 1);
    for (int64_t position = 0, count = chk_count(grad); position < count; position++) {
        long double parts[2];
        chk_load_parts(grad, position, parts);
        slopes[origin_of(call, &r, position, indices[position])].parts[0] = (double)parts[0];
    }
}

static int64_t size_of(const chk_unordered *values) {
    const int64_t axis = chk_from_either_end(values->dim, values->shape.rank);
    return axis < 0 ? 1 : values->shape.sizes[axis];
}

static void add_direction(chk_suite *suite, osm_dtype dtype, const chk_unordered *values) {
    (void)dtype;
    chk_int(suite, values->dim);
    chk_bool(suite, values->turn % 2);
}

static void add_k(chk_suite *suite, osm_dtype dtype, const chk_unordered *values) {
    const int64_t size = size_of(values),
                  ks[] = {1, (size + 1) / 2, chk_min(size, 10), size, size - size / 16};
    chk_int(suite, ks[values->turn % (int)CHK_LENGTH(ks)]);
    add_direction(suite, dtype, values);
}

static void add_sorts(chk_suite *suite, osm_dtype dtype) {
    chk_add_order_samples(suite, dtype, add_direction);
    chk_sample(suite, "the defaults");
    chk_tensor(suite, dtype, CHK_SHAPE(3, 17));
}

static void add_selections(chk_suite *suite, osm_dtype dtype) {
    static const int64_t ks[] = {3, 0, -1, 18, INT64_MIN, INT64_MAX};
    chk_add_order_samples(suite, dtype, add_k);
    for (size_t i = 0; i < (dtype == OSM_FP32 ? CHK_LENGTH(ks) : 1); i++) {
        chk_sample(suite, "the defaults, and a k at the edge");
        chk_tensor(suite, dtype, CHK_SHAPE(3, 17));
        chk_int(suite, ks[i]);
    }
    if (dtype == OSM_FP32) {
        chk_sample(suite, "more rows than 16 bits count");
        chk_tensor(suite, dtype, CHK_SHAPE(66013, 2));
        chk_int(suite, 1);
    }
}

static void time_sort(chk_suite *suite, osm_dtype dtype, int64_t rows) {
    chk_sample(suite, "rows of 1024");
    chk_uniform(chk_tensor(suite, dtype, CHK_SHAPE(rows << 6, 1024)), 0, 255);
}

static void time_selection(chk_suite *suite, osm_dtype dtype, int64_t rows) {
    time_sort(suite, dtype, rows);
    chk_int(suite, 16);
}

#define RANKING                                                                                              \
    .describe = describe, .expect = chk_expect_noted, .prepass = prepass, .note_bytes = CHK_ORDER_NOTE_BYTES

const chk_op chk_ranking_ops[] = {
    {"sort", true, RANKING, .block = 54, .add_cases = add_sorts, .add_timed = time_sort,
     .pull_back = pull_back},
    {"argsort", RANKING, .block = 55, .add_cases = add_sorts, .add_timed = time_sort},
    {"topk", true, RANKING, .block = 56, .add_cases = add_selections, .add_timed = time_selection,
     .pull_back = pull_back},
    {"kthvalue", true, RANKING, .block = 57, .add_cases = add_selections, .add_timed = time_selection,
     .pull_back = pull_back},
    {0}};
