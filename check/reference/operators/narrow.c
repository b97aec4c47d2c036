#include "check/reference/reference.h"
#include "check/reference/samples.h"

enum {
    DIM,
    START,
    LENGTH
};

/* Unlike an index, it may be the size itself. -1 if it is out of range. */
static int64_t start_along(const chk_call *call, int64_t size) {
    const int64_t start = call->attributes[START].as.i;
    return start == size ? size : chk_from_either_end(start, size);
}

static const char *describe(chk_call *call) {
    const osm_tensor *self = &call->inputs[0];
    const int64_t dim = chk_from_either_end(call->attributes[DIM].as.i, self->rank),
                  length = call->attributes[LENGTH].as.i;
    chk_shape shape = chk_shape_of(self);
    chk_describe_result(call, self->dtype, &shape);
    if (dim < 0)
        return "dim is out of range";
    const int64_t start = start_along(call, self->shape[dim]);
    if (start < 0 || length < 0 || length > self->shape[dim] - start)
        return "the entries are out of range";
    shape.sizes[dim] = length;
    chk_describe_result(call, self->dtype, &shape);
    return NULL;
}

static int64_t expect(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    const osm_tensor *self = &call->inputs[0];
    const int64_t dim = chk_from_either_end(call->attributes[DIM].as.i, self->rank), size = self->shape[dim];
    const int64_t inner = chk_span(self, dim + 1, self->rank), kept = call->attributes[LENGTH].as.i * inner;
    const int64_t start = start_along(call, size), width = chk_dtype(self->dtype)->width;
    for (int64_t i = 0; i < n; i++)
        chk_fetch(self, ((begin + i) / kept * size + start) * inner + (begin + i) % kept, 1,
                  expected->bytes + i * width);
    return n;
}

static void add_frozen_cases(chk_suite *suite, osm_dtype dtype) {
    const struct {
        const char *label;
        chk_shape shape;
        int64_t dim, start, length;
        osm_status status;
    } rows[] = {
        {"middle axis", CHK_SHAPE(3, 7, 5), 1, 2, 3},
        {"both from the end", CHK_SHAPE(3, 7), -1, -3, 2},
        {"everything", CHK_SHAPE(5), 0, -5, 5},
        {"nothing, at the end", CHK_SHAPE(3, 4), 0, 3, 0},
        {"empty", CHK_SHAPE(3, 0, 2), 0, 1, 2},
        {"rank 0", CHK_RANK_0, 0, 0, 0, OSM_ERR_INDEX},
        {"dim too high", CHK_SHAPE(2, 3), 2, 0, 1, OSM_ERR_INDEX},
        {"start too high", CHK_SHAPE(2, 3), 1, 4, 0, OSM_ERR_INDEX},
        {"start too low", CHK_SHAPE(2, 3), 1, -4, 1, OSM_ERR_INDEX},
        {"negative length", CHK_SHAPE(2, 3), 1, 1, -1, OSM_ERR_ARGUMENT},
        {"past the end", CHK_SHAPE(2, 3), 1, -1, 2, OSM_ERR_ARGUMENT},
        {"an end that overflows", CHK_SHAPE(2, 3), 1, 1, INT64_MAX, OSM_ERR_ARGUMENT},
    };
    for (size_t i = 0; i < CHK_LENGTH(rows); i++) {
        chk_start_case(suite, rows[i].label, rows[i].status);
        chk_tensor(suite, dtype, rows[i].shape);
        chk_int(suite, rows[i].dim);
        chk_int(suite, rows[i].start);
        chk_int(suite, rows[i].length);
    }
}

const chk_op chk_op_narrow = {"narrow",         .moves_data = true, describe,   expect,
                              add_frozen_cases, .min_rank = 1,      .block = 23};
