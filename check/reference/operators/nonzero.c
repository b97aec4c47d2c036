#include "check/reference/reference.h"
#include "check/reference/samples.h"

/* The domain has a position for each index of each element. */
static const char *describe(chk_call *call) {
    const chk_shape shape = CHK_SHAPE(chk_count(&call->inputs[0]), call->inputs[0].rank);
    const bool fits = chk_shape_count(&shape) >= 0;
    chk_describe_result(call, OSM_INT64, fits ? &shape : &CHK_SHAPE(0, 0));
    call->outputs[1] = chk_dense(OSM_INT64, &CHK_RANK_0);
    return fits ? NULL : "the result is too large";
}

static const char *prepass(chk_call *call) {
    const chk_shape shape = chk_shape_of(&call->inputs[0]);
    chk_prepass_mask(call, &call->inputs[0], &shape);
    return NULL;
}

static int64_t expect(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    const osm_tensor *self = &call->inputs[0];
    const chk_shape shape = chk_shape_of(self);
    const int64_t rank = self->rank, first = begin / rank, elements = (begin + n - 1) / rank - first + 1;
    uint8_t truth[CHK_BLOCK];
    chk_read_truth(self, &shape, first, elements, truth);
    int64_t kept = 0;
    for (int64_t element = first; element < first + elements; element++) {
        const int64_t start = element * rank,
                      end = truth[element - first] ? chk_min(rank, begin + n - start) : 0;
        for (int64_t axis = chk_max(0, begin - start); axis < end; axis++, kept++)
            if (expected)
                ((int64_t *)expected->bytes)[kept] =
                    element / chk_span(self, axis + 1, rank) % self->shape[axis];
    }
    return kept;
}

static chk_arg *add_sample(chk_suite *suite, const char *label, osm_dtype dtype, chk_shape shape,
                           double density) {
    chk_sample(suite, label);
    return chk_thinned(chk_tensor(suite, dtype, shape), density);
}

static void add_shapes(chk_suite *suite, osm_dtype dtype) {
    add_sample(suite, "rank 3, nearly all", dtype, CHK_SHAPE(3, 5, 67), 0.98);
    add_sample(suite, "rank 5, short rows", dtype, CHK_SHAPE(7, 3, 1, 11, 2), 0.5);
    add_sample(suite, "rank 16", dtype, CHK_DEEPEST, 0.5);
    add_sample(suite, "rank 1, on threads", dtype, CHK_SHAPE(272483), 0.5);
    add_sample(suite, "rank 2, on threads", dtype, CHK_THREADED, 0.5);
    chk_column_major(
        add_sample(suite, "transposed and sparse, on threads", dtype, CHK_SHAPE(3, 301, 307), 0.01));
    chk_expanded(add_sample(suite, "constant rows", dtype, CHK_SHAPE(31, 331), 0.5), 1);
    chk_expanded(add_sample(suite, "the same few of each row", dtype, CHK_SHAPE(31, 331), 0.03), 0);
}

static void add_frozen_cases(chk_suite *suite, osm_dtype dtype) {
    add_sample(suite, "rank 1", dtype, CHK_SHAPE(331), 0.5);
    add_sample(suite, "all zero", dtype, CHK_SHAPE(5, 13), 0);
    add_sample(suite, "rank 0, zero", dtype, CHK_RANK_0, 0);
    chk_uniform(add_sample(suite, "rank 0", dtype, CHK_RANK_0, 1), 5, 5);
    add_sample(suite, "empty", dtype, CHK_SHAPE(2, 0, 3), 1);
    chk_special(add_sample(suite, "special values", dtype, CHK_SHAPE(31, 33), 1));
    if (chk_stands_for_width(dtype))
        add_shapes(suite, dtype);
    chk_error_input(suite, "out too short", OSM_ERR_CAPACITY);
    chk_uniform(chk_tensor(suite, dtype, CHK_SHAPE(5, 7)), 1, 1);
    chk_tensor(suite, OSM_INT64, CHK_SHAPE(34, 2));
    chk_own_only(suite);
    chk_error_input(suite, "out for another rank", OSM_ERR_ARGUMENT);
    chk_tensor(suite, dtype, CHK_SHAPE(5, 7));
    chk_tensor(suite, OSM_INT64, CHK_SHAPE(35, 3));
    chk_error_input(suite, "int32 out", OSM_ERR_DTYPE);
    chk_tensor(suite, dtype, CHK_SHAPE(5, 7));
    chk_tensor(suite, OSM_INT32, CHK_SHAPE(35, 2));
}

static void add_timed(chk_suite *suite, osm_dtype dtype, int64_t rows) {
    add_sample(suite, "half zero", dtype, CHK_SHAPE(rows << 16), 0.5);
}

const chk_op chk_op_nonzero = {"nonzero",        .moves_data = false, describe,           expect,
                               add_frozen_cases, add_timed,           .prepass = prepass, .block = 10};
