#include "check/reference/indices.h"
#include "check/reference/reference.h"
#include "check/reference/samples.h"

enum {
    SELF,
    INDEX
};

static const char *describe(chk_call *call) {
    const osm_tensor *self = &call->inputs[SELF], *index = &call->inputs[INDEX];
    chk_shape shape = chk_shape_of(self);
    chk_describe_result(call, self->dtype, &shape);
    if (chk_indexed_axis(call) < 0)
        return "dim is out of range";
    if (index->rank > 1)
        return "index has more than one axis";
    if (self->rank == 0)
        return chk_count(index) == 1 ? NULL : "a self of rank 0 takes one index";
    shape.sizes[chk_indexed_axis(call)] = chk_count(index);
    if (chk_shape_count(&shape) < 0)
        return "the result is too large";
    chk_describe_result(call, self->dtype, &shape);
    return NULL;
}

static int64_t expect(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    const osm_tensor *self = &call->inputs[SELF];
    const int64_t width = chk_dtype(self->dtype)->width, count = chk_count(&call->inputs[INDEX]);
    const int64_t inner = chk_span(self, chk_indexed_axis(call) + 1, self->rank),
                  size = chk_indexed_size(call);
    for (int64_t done = 0, run; done < n; done += run) {
        const int64_t row = (begin + done) / inner, within = (begin + done) % inner;
        run = chk_min(n - done, inner - within);
        chk_fetch(self, (row / count * size + chk_index_at(call, row % count)) * inner + within, run,
                  expected->bytes + done * width);
    }
    return n;
}

static void add_index(chk_suite *suite, int64_t dim, osm_dtype dtype, chk_shape shape, double low,
                      double high) {
    chk_int(suite, dim);
    chk_uniform(chk_tensor(suite, dtype, shape), low, high);
}

static void add_errors(chk_suite *suite, osm_dtype dtype) {
    const struct {
        const char *label;
        chk_shape self;
        int64_t dim;
        chk_shape index;
        double low, high;
        osm_status status;
        bool needs_data; /* to be found out, which a device cannot do in time */
    } rows[] = {
        {"an index too high", CHK_SHAPE(3, 4), 0, CHK_SHAPE(131), 0, 3, OSM_ERR_INDEX, true},
        {"a negative index", CHK_SHAPE(3, 4), 1, CHK_SHAPE(131), -1, 3, OSM_ERR_INDEX, true},
        {"an index that 32 bits would wrap", CHK_SHAPE(3), 0, CHK_SHAPE(1), 0x1p32, 0x1p32, OSM_ERR_INDEX,
         true},
        {"an axis of size 0", CHK_SHAPE(0, 4), 0, CHK_SHAPE(1), 0, 0, OSM_ERR_INDEX, true},
        {"an index too high for an empty result", CHK_SHAPE(3, 0), 0, CHK_SHAPE(1), 3, 3, OSM_ERR_INDEX,
         true},
        {"dim too high", CHK_SHAPE(3, 4), 2, CHK_SHAPE(1), 0, 0, OSM_ERR_INDEX},
        {"index of rank 2", CHK_SHAPE(3, 4), 0, CHK_SHAPE(2, 2), 0, 0, OSM_ERR_INDEX},
        {"two indices for rank 0", CHK_RANK_0, 0, CHK_SHAPE(2), 0, 0, OSM_ERR_ARGUMENT},
    };
    for (size_t i = 0; i < CHK_LENGTH(rows); i++) {
        chk_error_input(suite, rows[i].label, rows[i].status);
        chk_tensor(suite, dtype, rows[i].self);
        add_index(suite, rows[i].dim, OSM_INT64, rows[i].index, rows[i].low, rows[i].high);
        if (rows[i].needs_data)
            chk_own_only(suite);
    }
}

static void add_frozen_cases(chk_suite *suite, osm_dtype dtype) {
    chk_add_row_samples(suite, dtype, 1, 1, chk_add_indexed_rows);
    chk_sample(suite, "few entries many times, dim from the end");
    chk_tensor(suite, dtype, CHK_SHAPE(2, 3, 2));
    add_index(suite, -2, OSM_INT32, CHK_SHAPE(331), 0, 2);
    chk_sample(suite, "index of rank 0");
    chk_tensor(suite, dtype, CHK_SHAPE(5, 7));
    add_index(suite, 1, OSM_INT64, CHK_RANK_0, 6, 6);
    chk_sample(suite, "self of rank 0");
    chk_tensor(suite, dtype, CHK_RANK_0);
    add_index(suite, -1, OSM_INT64, CHK_SHAPE(1), 0, 0);
    chk_sample(suite, "no indices");
    chk_tensor(suite, dtype, CHK_SHAPE(3, 3));
    add_index(suite, 0, OSM_INT64, CHK_SHAPE(0), 0, 0);
    add_errors(suite, dtype);
}

static void add_timed(chk_suite *suite, osm_dtype dtype, int64_t rows) {
    chk_sample(suite, "rows of 64");
    chk_add_indexed_rows(suite, dtype,
                         &(chk_rows){CHK_SHAPE(rows << 10, 64), 0, 1, 1, chk_as_it_is, chk_as_it_is});
}

const chk_op chk_op_index_select = {"index_select",
                                    .moves_data = true,
                                    describe,
                                    expect,
                                    add_frozen_cases,
                                    add_timed,
                                    .prepass = chk_prepass_indices,
                                    .fit_data = chk_fit_indices,
                                    .block = 20};
