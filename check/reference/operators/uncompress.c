#include "check/case/relayout.h"
#include "check/reference/reference.h"
#include "check/reference/samples.h"

enum {
    VALUES,
    MASK
};
enum {
    DIM,
    FILL_VALUE
};

static int64_t dim_of(const chk_call *call) {
    return chk_from_either_end(call->attributes[DIM].as.i, call->inputs[VALUES].rank);
}

static const char *describe(chk_call *call) {
    const osm_tensor *values = &call->inputs[VALUES], *mask = &call->inputs[MASK];
    const int64_t dim = dim_of(call);
    chk_shape shape = chk_shape_of(values);
    chk_describe_result(call, values->dtype, &shape);
    if (dim < 0)
        return "dim is out of range";
    shape.rank += mask->rank - 1;
    for (int axis = (int)dim; axis < shape.rank && axis < OSM_MAX_RANK; axis++)
        shape.sizes[axis] =
            axis < dim + mask->rank ? mask->shape[axis - dim] : values->shape[axis - mask->rank + 1];
    if (shape.rank > OSM_MAX_RANK || chk_shape_count(&shape) < 0)
        return "the result is too large";
    chk_describe_result(call, values->dtype, &shape);
    return chk_fill_problem(&call->attributes[FILL_VALUE], values->dtype);
}

static const char *prepass(chk_call *call) {
    const chk_shape shape = chk_shape_of(&call->inputs[MASK]);
    chk_prepass_mask(call, &call->inputs[MASK], &shape);
    return call->count == call->inputs[VALUES].shape[dim_of(call)]
               ? NULL
               : "values has not as many rows as mask selects";
}

static int64_t expect(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    const osm_tensor *values = &call->inputs[VALUES], *mask = &call->inputs[MASK];
    const chk_shape mask_shape = chk_shape_of(mask);
    const int64_t width = chk_dtype(values->dtype)->width, places = chk_count(mask);
    const int64_t inner = chk_span(values, dim_of(call) + 1, values->rank);
    int64_t place = begin / inner % places, within = begin % inner;
    int64_t row = begin / inner / places * call->count + chk_true_before(call, mask, &mask_shape, place);
    chk_fill(&call->attributes[FILL_VALUE], values->dtype, n, expected->bytes);
    for (int64_t done = 0, run; done < n; done += run, within = 0, place = (place + 1) % places) {
        run = chk_min(n - done, inner - within);
        if (chk_is_true(mask, place))
            chk_fetch(values, row++ * inner + within, run, expected->bytes + done * width);
    }
    return n;
}

static void fit_data(chk_case *c, const chk_call *call, const int *input_args) {
    const chk_shape shape = chk_shape_of(&call->inputs[MASK]);
    const int64_t dim = call->attributes[DIM].kind == OSM_VALUE_INT ? dim_of(call) : -1;
    const int64_t rows = chk_count_selected(c, input_args[MASK], &shape);
    if (dim >= 0 && rows >= 0 && rows != call->inputs[VALUES].shape[dim])
        chk_resize_axis(&c->args[input_args[VALUES]], (int)dim, rows);
}

/* Adds values, mask and dim. values has `spare` rows more than the mask selects. */
static void add_with_spare(chk_suite *suite, osm_dtype dtype, const chk_rows *rows, int64_t spare) {
    const chk_shape axes = chk_row_axes(rows);
    chk_shape shape = {rows->shape.rank - rows->axes + 1};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.sizes[axis] =
            axis == rows->dim ? 1 : rows->shape.sizes[axis < rows->dim ? axis : axis + rows->axes - 1];
    chk_tensor(suite, dtype, shape);
    rows->mask_style(chk_fixed_mask(suite, axes, rows->density));
    chk_case *c = chk_current_case(suite);
    chk_resize_axis(&c->args[VALUES], rows->dim, chk_count_selected(c, MASK, &axes) + spare);
    rows->values_style(&c->args[VALUES]);
    chk_int(suite, rows->dim);
}

static void add_rows(chk_suite *suite, osm_dtype dtype, const chk_rows *rows) {
    add_with_spare(suite, dtype, rows, 0);
    if (rows->dim > 0)
        chk_int(suite, 1);
}

static void add_small(chk_suite *suite, osm_dtype dtype, int64_t spare) {
    add_with_spare(suite, dtype, &(chk_rows){CHK_SHAPE(23, 3), 0, 1, 0.5, chk_as_it_is, chk_as_it_is}, spare);
}

static void add_operands(chk_suite *suite, osm_dtype dtype) {
    add_small(suite, dtype, 0);
}

static void add_all_true(chk_suite *suite, osm_dtype dtype, int64_t dim) {
    chk_tensor(suite, dtype, CHK_SHAPE(2, 15, 3));
    chk_mask(suite, CHK_SHAPE(5, 3), 1);
    chk_int(suite, dim);
}

static void add_frozen_cases(chk_suite *suite, osm_dtype dtype) {
    chk_add_row_samples(suite, dtype, 0, OSM_MAX_RANK, add_rows);
    if (chk_stands_for_width(dtype))
        chk_add_fill_samples(suite, dtype, add_operands);
    chk_sample(suite, "dim from the end");
    add_all_true(suite, dtype, -2);
    chk_error_input(suite, "dim too high", OSM_ERR_INDEX);
    add_all_true(suite, dtype, 3);
    chk_error_input(suite, "a row too many", OSM_ERR_ARGUMENT);
    add_small(suite, dtype, 1);
    chk_error_input(suite, "a row too few", OSM_ERR_ARGUMENT);
    add_small(suite, dtype, -1);
    chk_error_input(suite, "more than 16 axes", OSM_ERR_ARGUMENT);
    chk_tensor(suite, dtype, CHK_DEEPEST);
    chk_mask(suite, CHK_SHAPE(2, 1), 1);
}

static void add_timed(chk_suite *suite, osm_dtype dtype, int64_t rows) {
    chk_sample(suite, "half of the rows of 64");
    add_rows(suite, dtype, &(chk_rows){CHK_SHAPE(rows << 10, 64), 0, 1, 0.5, chk_as_it_is, chk_as_it_is});
}

const chk_op chk_op_uncompress = {"uncompress",         .moves_data = true, describe,      expect,
                                  add_frozen_cases,     add_timed,          .min_rank = 1, .prepass = prepass,
                                  .fit_data = fit_data, .block = 9};
