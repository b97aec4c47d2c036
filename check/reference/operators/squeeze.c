#include "check/reference/reference.h"
#include "check/reference/samples.h"

static const char *describe(chk_call *call) {
    const osm_tensor *self = &call->inputs[0];
    const osm_value *dims = &call->attributes[0];
    bool listed[OSM_MAX_RANK] = {0};
    chk_shape shape = chk_shape_of(self);
    chk_describe_result(call, self->dtype, &shape);
    for (size_t i = 0; dims->kind == OSM_VALUE_INTS && i < dims->as.ints.count; i++) {
        const int64_t axis = chk_from_either_end(dims->as.ints.items[i], chk_max(self->rank, 1));
        if (axis < 0 || listed[axis])
            return "a dim is out of range, or is listed twice";
        listed[axis] = true;
    }
    shape.rank = 0;
    for (int axis = 0; axis < self->rank; axis++)
        if (self->shape[axis] != 1 || (dims->kind == OSM_VALUE_INTS && !listed[axis]))
            shape.sizes[shape.rank++] = self->shape[axis];
    chk_describe_result(call, self->dtype, &shape);
    return NULL;
}

static int64_t expect(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    chk_fetch(&call->inputs[0], begin, n, expected->bytes);
    return n;
}

static void add_frozen_cases(chk_suite *suite, osm_dtype dtype) {
    const chk_shape shape = CHK_SHAPE(1, 3, 1, 5, 1);
    const struct {
        const char *label;
        chk_shape shape, dims;
        osm_status status;
    } rows[] = {
        {"one axis", shape, CHK_SHAPE(2)},
        {"from the end, and one that stays", shape, CHK_SHAPE(-1, 1, 0)},
        {"an empty list", shape, CHK_RANK_0},
        {"rank 0", CHK_RANK_0, CHK_SHAPE(-1)},
        {"empty", CHK_SHAPE(0, 1, 2), CHK_SHAPE(0, 1)},
        {"dim too high", shape, CHK_SHAPE(5), OSM_ERR_INDEX},
        {"dim too low", shape, CHK_SHAPE(0, -6), OSM_ERR_INDEX},
        {"an axis twice", shape, CHK_SHAPE(4, -1), OSM_ERR_ARGUMENT},
    };
    chk_sample(suite, "every axis");
    chk_tensor(suite, dtype, shape);
    chk_sample(suite, "down to rank 0");
    chk_tensor(suite, dtype, CHK_SHAPE(1, 1));
    for (size_t i = 0; i < CHK_LENGTH(rows); i++) {
        chk_start_case(suite, rows[i].label, rows[i].status);
        chk_tensor(suite, dtype, rows[i].shape);
        chk_ints(suite, rows[i].dims.rank, rows[i].dims.sizes);
    }
}

const chk_op chk_op_squeeze = {"squeeze", .moves_data = true, describe,
                               expect,    add_frozen_cases,   .block = 24};
