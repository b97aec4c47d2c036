#include "check/reference/reference.h"
#include "check/reference/samples.h"

/* The axis of self that becomes this one, or -1. */
static int64_t source_axis(const chk_call *call, int axis) {
    return chk_from_either_end(call->attributes[0].as.ints.items[axis], call->inputs[0].rank);
}

static const char *describe(chk_call *call) {
    const osm_tensor *self = &call->inputs[0];
    bool listed[OSM_MAX_RANK] = {0};
    chk_shape shape = chk_shape_of(self);
    chk_describe_result(call, self->dtype, &shape);
    if (call->attributes[0].as.ints.count != (size_t)self->rank)
        return "dims has not as many items as self has axes";
    for (int axis = 0; axis < self->rank; axis++) {
        const int64_t source = source_axis(call, axis);
        if (source < 0 || listed[source])
            return "a dim is out of range, or is listed twice";
        listed[source] = true;
        shape.sizes[axis] = self->shape[source];
    }
    chk_describe_result(call, self->dtype, &shape);
    return NULL;
}

static int64_t expect(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    const osm_tensor *self = &call->inputs[0];
    int64_t steps[OSM_MAX_RANK] = {0};
    for (int axis = 0; axis < self->rank; axis++)
        steps[axis] = chk_span(self, source_axis(call, axis) + 1, self->rank);
    for (int64_t i = 0; i < n; i++) {
        int64_t position = 0, rest = begin + i;
        for (int axis = self->rank - 1; axis >= 0; rest /= call->domain.sizes[axis--])
            position += rest % call->domain.sizes[axis] * steps[axis];
        chk_fetch(self, position, 1, expected->bytes + i * chk_dtype(self->dtype)->width);
    }
    return n;
}

static void add_frozen_cases(chk_suite *suite, osm_dtype dtype) {
    const struct {
        const char *label;
        chk_shape shape, dims;
        osm_status status;
    } rows[] = {
        {"a rotation of equal sizes", CHK_SHAPE(5, 5, 5), CHK_SHAPE(1, 2, 0)},
        {"a transposition", CHK_SHAPE(17, 35), CHK_SHAPE(1, 0)},
        {"channels last, from the end", CHK_SHAPE(2, 3, 5, 7), CHK_SHAPE(0, -2, -1, -3)},
        {"rank 6", CHK_SHAPE(2, 3, 1, 2, 5, 3), CHK_SHAPE(4, 0, 5, 2, 1, 3)},
        {"rank 0", CHK_RANK_0, CHK_RANK_0},
        {"empty", CHK_SHAPE(3, 0, 2), CHK_SHAPE(2, 0, 1)},
        {"too few dims", CHK_SHAPE(2, 3), CHK_SHAPE(0), OSM_ERR_ARGUMENT},
        {"dim too high", CHK_SHAPE(2, 3), CHK_SHAPE(0, 2), OSM_ERR_INDEX},
        {"an axis twice", CHK_SHAPE(3, 3), CHK_SHAPE(1, -1), OSM_ERR_ARGUMENT},
    };
    for (size_t i = 0; i < CHK_LENGTH(rows); i++) {
        chk_start_case(suite, rows[i].label, rows[i].status);
        chk_tensor(suite, dtype, rows[i].shape);
        chk_ints(suite, rows[i].dims.rank, rows[i].dims.sizes);
    }
    if (!chk_stands_for_width(dtype))
        return;
    chk_sample(suite, "large enough for a copy on threads");
    chk_tensor(suite, dtype, CHK_THREADED);
    chk_ints(suite, 2, (int64_t[]){1, 0});
}

const chk_op chk_op_permute = {"permute", .moves_data = true, describe,
                               expect,    add_frozen_cases,   .block = 25};
