#include <string.h>

#include "check/reference/reference.h"
#include "check/reference/samples.h"

enum {
    SELF,
    MASK
};

static const char *describe(chk_call *call) {
    const osm_tensor *self = &call->inputs[SELF], *mask = &call->inputs[MASK];
    const int64_t given = call->attributes[0].as.i, dim = given < 0 ? given + self->rank : given;
    const chk_shape whole = chk_shape_of(self);
    chk_describe_result(call, self->dtype, &whole);
    call->outputs[1] = chk_dense(OSM_INT64, &CHK_RANK_0);
    if (dim < 0 || dim > self->rank - mask->rank)
        return "dim is out of range";
    if (memcmp(mask->shape, self->shape + dim, (size_t)mask->rank * sizeof(int64_t)) != 0)
        return "mask has not the shape of self's axes";
    if (self->rank - mask->rank == OSM_MAX_RANK)
        return "the result has too many axes";
    chk_shape shape = {self->rank - mask->rank + 1};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.sizes[axis] =
            axis == dim ? chk_count(mask) : self->shape[axis < dim ? axis : axis + mask->rank - 1];
    call->outputs[0] = chk_dense(self->dtype, &shape);
    return NULL;
}

static const char *prepass(chk_call *call) {
    const chk_shape shape = chk_shape_of(&call->inputs[MASK]);
    chk_prepass_mask(call, &call->inputs[MASK], &shape);
    return NULL;
}

/* With axes of size 1 behind it, the mask broadcasts over the rows. */
static int64_t expect(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    const osm_tensor *self = &call->inputs[SELF];
    osm_tensor mask = call->inputs[MASK];
    while (call->length_axis + mask.rank < self->rank)
        mask.shape[mask.rank++] = 1;
    uint8_t keep[CHK_BLOCK];
    chk_block block;
    chk_read_truth(&mask, &call->domain, begin, n, keep);
    const void *values = expected ? chk_read(self, &call->domain, begin, n, &block) : NULL;
    return chk_keep(n, keep, values, chk_dtype(self->dtype)->width, expected);
}

static void add_rows(chk_suite *suite, osm_dtype dtype, const chk_rows *rows) {
    rows->values_style(chk_tensor(suite, dtype, rows->shape));
    rows->mask_style(chk_mask(suite, chk_row_axes(rows), rows->density));
    chk_int(suite, rows->dim);
}

static void add_call(chk_suite *suite, osm_dtype dtype, chk_shape mask, int64_t dim) {
    chk_tensor(suite, dtype, CHK_SHAPE(3, 100, 5));
    chk_mask(suite, mask, 0.9);
    chk_int(suite, dim);
}

static void add_errors(chk_suite *suite, osm_dtype dtype) {
    chk_error_input(suite, "mask of another shape", OSM_ERR_ARGUMENT);
    add_call(suite, dtype, CHK_SHAPE(1), 1);
    chk_error_input(suite, "dim too high", OSM_ERR_INDEX);
    add_call(suite, dtype, CHK_SHAPE(5), 4);
    chk_error_input(suite, "dim too low", OSM_ERR_INDEX);
    add_call(suite, dtype, CHK_SHAPE(3), -4);
    chk_error_input(suite, "out too short", OSM_ERR_CAPACITY);
    add_call(suite, dtype, CHK_SHAPE(100), 1);
    chk_tensor(suite, dtype, CHK_SHAPE(3, 10, 5));
    chk_error_input(suite, "out with other rows", OSM_ERR_ARGUMENT);
    add_call(suite, dtype, CHK_SHAPE(100), 1);
    chk_tensor(suite, dtype, CHK_SHAPE(3, 100, 4));
    chk_error_input(suite, "out is self", OSM_ERR_ARGUMENT);
    add_call(suite, dtype, CHK_SHAPE(100), 1);
    chk_in_place(suite);
}

static void add_frozen_cases(chk_suite *suite, osm_dtype dtype) {
    chk_add_row_samples(suite, dtype, 0, OSM_MAX_RANK, add_rows);
    chk_sample(suite, "dim from the end, spare capacity");
    add_call(suite, dtype, CHK_SHAPE(100), -2);
    chk_tensor(suite, dtype, CHK_SHAPE(3, 107, 5));
    if (!chk_is_floating(dtype)) {
        chk_sample(suite, "mask of the same dtype");
        chk_tensor(suite, dtype, CHK_SHAPE(259, 2));
        chk_integer_mask(suite, dtype, CHK_SHAPE(259));
    }
    add_errors(suite, dtype);
}

static void add_timed(chk_suite *suite, osm_dtype dtype, int64_t rows) {
    chk_sample(suite, "half of the rows of 64");
    add_rows(suite, dtype, &(chk_rows){CHK_SHAPE(rows << 10, 64), 0, 1, 0.5, chk_as_it_is, chk_as_it_is});
}

const chk_op chk_op_compress = {"compress",       .moves_data = true, describe,           expect,
                                add_frozen_cases, add_timed,          .prepass = prepass, .block = 8};
