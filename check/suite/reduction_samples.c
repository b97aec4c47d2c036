#include <math.h>

#include "check/reference/reduction.h"
#include "check/reference/samples.h"
#include "check/suite/usual_samples.h"

/* A call. An operator that takes one axis gets the first of `dims`, and one that needs an axis gets 0 for
 * none. */
typedef struct sample {
    const char *label;
    bool every_dtype;
    chk_shape shape, dims;
    bool keepdim;
    chk_style_fn *data;
} sample;

static chk_arg *ordinary(chk_arg *tensor) {
    return chk_uniform(tensor, -100, 100);
}

static chk_arg *tied(chk_arg *tensor) {
    return chk_listed(tensor, CHK_LISTING(-0.0, 0, -2, 0, -0.0, 5, -2, 5, 5, 1, -0.0, -1, 0, 0, 3, -0.0, 1));
}

static chk_arg *with_nans(chk_arg *tensor) {
    return chk_listed(tensor, CHK_LISTING(1, NAN, 5, NAN, 7, 2, 9, 4, 3));
}

/* A sum in the dtype itself would lose the small ones. */
static chk_arg *cancelling(chk_arg *tensor) {
    const long double large =
        ldexpl(1, chk_is_floating(tensor->layout.dtype) ? chk_dtype(tensor->layout.dtype)->digits + 2 : 6);
    return chk_listed(tensor, CHK_LISTING(large, 1, 0.3L, -large, 1));
}

static chk_arg *transposed(chk_arg *tensor) {
    return chk_column_major(ordinary(tensor));
}

static void add_sample(chk_suite *suite, const chk_op *op, osm_dtype dtype, const sample *s) {
    const osm_op *declaration = osm_op_find(op->name);
    const osm_param *dim = chk_param_at(declaration, OSM_ROLE_ATTRIBUTE, 0);
    chk_sample(suite, s->label);
    (s->data ? s->data : ordinary)(chk_tensor(suite, dtype, s->shape));
    if (s->dims.rank == 0 && chk_param_is(dim, OSM_PARAM_OPTIONAL))
        chk_default(suite);
    else if (osm_param_kind(dim) == OSM_VALUE_INTS)
        chk_ints(suite, s->dims.rank, s->dims.sizes);
    else
        chk_int(suite, s->dims.sizes[0]);
    if (s->keepdim && chk_param_at(declaration, OSM_ROLE_ATTRIBUTE, 1))
        chk_bool(suite, true);
}

/* Each operator takes every third in a dtype. */
static void add_threaded(chk_suite *suite, const chk_op *op, osm_dtype dtype) {
    const sample samples[] = {
        {"the first axis, on threads", false, CHK_THREADED, CHK_SHAPE(0)},
        {"the last axis, on threads", false, CHK_THREADED, CHK_SHAPE(1)},
        {"all axes, on threads", false, CHK_SHAPE(272483)},
        {"short rows, on threads", false, CHK_SHAPE(90001, 3), CHK_SHAPE(1)},
        {"long columns, on threads", false, CHK_SHAPE(90001, 3), CHK_SHAPE(0)},
        {"all axes, transposed, on threads", false, CHK_THREADED, .data = transposed},
    };
    for (size_t i = dtype % 3; i < CHK_LENGTH(samples); i += 3)
        add_sample(suite, op, dtype, &samples[i]);
}

static void add_errors(chk_suite *suite, const chk_op *op, osm_dtype dtype) {
    const osm_op *declaration = osm_op_find(op->name);
    add_sample(suite, op, dtype, &(sample){"dim too high", .shape = CHK_SHAPE(2, 3), CHK_SHAPE(2)});
    add_sample(suite, op, dtype, &(sample){"dim too low for rank 0", .dims = CHK_SHAPE(-2)});
    add_sample(suite, op, dtype,
               &(sample){"out of another dtype", .shape = CHK_SHAPE(1), CHK_SHAPE(0), true});
    chk_out(suite, OSM_INT16, CHK_SHAPE(1));
    if (osm_param_kind(chk_param_at(declaration, OSM_ROLE_ATTRIBUTE, 0)) == OSM_VALUE_INTS) {
        add_sample(suite, op, dtype, &(sample){"an axis twice", .shape = CHK_SHAPE(2, 3), CHK_SHAPE(1, -1)});
        chk_sample(suite, "an empty list of axes");
        ordinary(chk_tensor(suite, dtype, CHK_SHAPE(2, 3)));
        chk_list(suite);
        chk_own_only(suite);
    }
    if (chk_param_at(declaration, OSM_ROLE_ATTRIBUTE, 1)) {
        add_sample(suite, op, dtype, &(sample){"keepdim of 2", .shape = CHK_SHAPE(2, 3)});
        chk_int(suite, 2);
    }
}

/* The reference says which of these must be refused. */
void chk_add_reduction_outs(chk_suite *suite, const chk_op *op, osm_dtype dtype) {
    static const osm_dtype outs[] = {OSM_INT16, OSM_BF16, OSM_FP64, OSM_COMPLEX64};
    const chk_shape shape = CHK_SHAPE(67, 3);
    if (!chk_param_is(chk_param_at(osm_op_find(op->name), OSM_ROLE_OUTPUT, 0), OSM_PARAM_CONVERTS))
        return;
    for (size_t i = 0; i < CHK_LENGTH(outs); i++) {
        add_sample(suite, op, dtype, &(sample){"out of a given dtype", .shape = shape, CHK_SHAPE(0)});
        chk_out(suite, outs[i], op->reduction->scans ? shape : CHK_SHAPE(3));
        chk_own_only(suite);
    }
    if (op->reduction->scans) {
        add_sample(suite, op, dtype, &(sample){"out is self", .shape = shape, CHK_SHAPE(0)});
        chk_in_place_of(suite, 0);
        chk_own_only(suite);
    }
}

void chk_add_reduction_samples(chk_suite *suite, const chk_op *op, osm_dtype dtype) {
    static const int64_t lengths[] = {31, 32, 33, 65};
    const int64_t length = lengths[(op->block + (int)dtype) % 4];
    const sample samples[] = {
        {"all axes", true, CHK_SHAPE(7, 149)},
        {"the last axis", true, CHK_SHAPE(5, length), CHK_SHAPE(-1)},
        {"the first axis", true, CHK_SHAPE(5, length), CHK_SHAPE(0), true},
        {"ties and zeros", true, CHK_SHAPE(17, 3, 4), CHK_SHAPE(2), .data = tied},
        {"special values", true, CHK_SHAPE(2, 67), CHK_SHAPE(0), .data = chk_special},
        {"large terms that cancel", true, CHK_SHAPE(2, 335), CHK_SHAPE(1), .data = cancelling},
        {"NaNs", false, CHK_SHAPE(9, 4), CHK_SHAPE(1), .data = with_nans},
        {"ties in long columns", false, CHK_SHAPE(131, 3), CHK_SHAPE(0), .data = tied},
        {"axes apart", false, CHK_SHAPE(3, 5, 7, 4), CHK_SHAPE(-2, 0), true},
        {"rank 16", false, CHK_DEEPEST, CHK_SHAPE(4, 15, 1, 8)},
        {"an axis of size 1", false, CHK_SHAPE(5, 1, 7), CHK_SHAPE(1), .data = tied},
        {"rank 0", false, CHK_RANK_0, CHK_SHAPE(-1)},
        {"all axes, kept", false, CHK_SHAPE(3, 5), .keepdim = true},
        {"nothing", false, CHK_SHAPE(0)},
        {"an empty axis", false, CHK_SHAPE(3, 0), CHK_SHAPE(1)},
        {"an empty result", false, CHK_SHAPE(3, 0), CHK_SHAPE(0)},
    };
    if (op->reduction->dtype(&(chk_call){0}, dtype) == OSM_NO_DTYPE) {
        add_sample(suite, op, dtype,
                   &(sample){"a dtype that the default rules refuse", .shape = CHK_SHAPE(5)});
        return;
    }
    for (size_t i = 0; i < CHK_LENGTH(samples); i++)
        if (samples[i].every_dtype || chk_stands_for_width(dtype))
            add_sample(suite, op, dtype, &samples[i]);
    if (chk_stands_for_width(dtype))
        add_threaded(suite, op, dtype);
    if (dtype == OSM_FP32)
        add_errors(suite, op, dtype);
}

void chk_add_timed_reduction(chk_suite *suite, const chk_op *op, osm_dtype dtype, int64_t rows) {
    if (op->reduction->dtype(&(chk_call){0}, dtype) != OSM_NO_DTYPE)
        add_sample(suite, op, dtype,
                   &(sample){"rows of 1024", .shape = CHK_SHAPE(rows << 6, 1024), CHK_SHAPE(1)});
}
