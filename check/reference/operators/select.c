#include "check/reference/reference.h"

enum {
    DIM,
    INDEX
};

static const char *describe(chk_call *call) {
    const osm_tensor *self = &call->inputs[0];
    const int64_t dim = chk_from_either_end(call->attributes[DIM].as.i, self->rank);
    for (int axis = 0; axis < self->rank; axis++)
        if (axis != dim)
            call->domain.sizes[call->domain.rank++] = self->shape[axis];
    call->outputs[0] = chk_dense(self->dtype, &call->domain);
    if (dim < 0)
        return "dim is out of range";
    return chk_from_either_end(call->attributes[INDEX].as.i, self->shape[dim]) < 0 ? "index is out of range"
                                                                                   : NULL;
}

static int64_t expect(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    const osm_tensor *self = &call->inputs[0];
    const int64_t width = chk_dtype(self->dtype)->width,
                  dim = chk_from_either_end(call->attributes[DIM].as.i, self->rank);
    const int64_t size = self->shape[dim], index = chk_from_either_end(call->attributes[INDEX].as.i, size);
    const int64_t inner = chk_span(self, dim + 1, self->rank);
    for (int64_t i = 0; i < n; i++) {
        const int64_t position = ((begin + i) / inner * size + index) * inner + (begin + i) % inner;
        chk_fetch(self, position, 1, expected->bytes + i * width);
    }
    return n;
}

static void add_place(chk_suite *suite, int64_t dim, int64_t index) {
    chk_int(suite, dim);
    chk_int(suite, index);
}

static void add_frozen_cases(chk_suite *suite, osm_dtype dtype) {
    const struct {
        const char *label;
        chk_shape shape;
        int64_t dim, index;
        osm_status status;
    } rows[] = {
        {"middle axis", CHK_SHAPE(5, 5, 5), 1, 2},
        {"dim from the end", CHK_SHAPE(5, 5, 5), -1, 2},
        {"both from the end", CHK_SHAPE(5, 5, 5), -1, -1},
        {"index from the end", CHK_SHAPE(5, 5, 5), 1, -1},
        {"down to rank 0", CHK_SHAPE(5), 0, 2},
        {"the lowest dim and index", CHK_SHAPE(2, 3, 4), -3, -2},
        {"empty", CHK_SHAPE(3, 0, 2), 0, 1},
        {"rank 0", CHK_RANK_0, 0, 0, OSM_ERR_INDEX},
        {"dim too high", CHK_SHAPE(2, 3), 2, 0, OSM_ERR_INDEX},
        {"dim too low", CHK_SHAPE(2, 3), -3, 0, OSM_ERR_INDEX},
        {"index too high", CHK_SHAPE(2, 3), 1, 3, OSM_ERR_INDEX},
        {"index too low", CHK_SHAPE(2, 3), 1, -4, OSM_ERR_INDEX},
        {"an axis of size 0", CHK_SHAPE(2, 0), 1, 0, OSM_ERR_INDEX},
    };
    for (size_t i = 0; i < CHK_LENGTH(rows); i++) {
        chk_start_case(suite, rows[i].label, rows[i].status);
        chk_tensor(suite, dtype, rows[i].shape);
        add_place(suite, rows[i].dim, rows[i].index);
    }
    chk_sample(suite, "transposed and reversed");
    chk_stepped(chk_column_major(chk_tensor(suite, dtype, CHK_SHAPE(3, 4, 5))), -2);
    add_place(suite, 1, 3);
}

const chk_op chk_op_select = {"select",         .moves_data = true, describe,  expect,
                              add_frozen_cases, .min_rank = 1,      .block = 5};
