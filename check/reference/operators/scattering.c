/* gather, and the operators that fold a source into the places that it would take from. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "check/reference/exact.h"
#include "check/reference/gradient.h"
#include "check/reference/indices.h"
#include "check/reference/order.h"
#include "check/reference/reference.h"

enum {
    SELF,
    INDEX,
    SOURCE
};
enum {
    REDUCE = 1,
    INCLUDE_SELF
};

static bool is_index_add(const chk_call *call) {
    return call->input_count == 3 && call->attribute_count == 1;
}

static bool reduces_by(const chk_call *call, const char *name) {
    const char *reduce = is_index_add(call) ? "sum" : call->attributes[REDUCE].as.string;
    return reduce && strcmp(reduce, name) == 0;
}

static bool includes_self(const chk_call *call) {
    return is_index_add(call) || call->attributes[INCLUDE_SELF].as.i;
}

/* The terms have the shape of index_add's source, or else of the index. */
static const osm_tensor *terms_of(const chk_call *call) {
    return &call->inputs[is_index_add(call) ? SOURCE : INDEX];
}

/* The position in `tensor` with the coordinates of a term; but along the axis, `index` unless that is -1. */
static int64_t position_in(const chk_call *call, const osm_tensor *tensor, int64_t term, int64_t index) {
    const osm_tensor *terms = terms_of(call);
    int64_t position = 0, stride = 1;
    for (int axis = tensor->rank - 1; axis >= 0; stride *= tensor->shape[axis--]) {
        const int64_t size = axis < terms->rank ? terms->shape[axis] : 1;
        position += stride * (index >= 0 && axis == chk_indexed_axis(call) ? index : term % size);
        term /= size;
    }
    return position;
}

/* A term's position in self. */
static int64_t place_of(const chk_call *call, int64_t term) {
    const osm_tensor *self = &call->inputs[SELF];
    if (!is_index_add(call))
        return position_in(call, self, term, chk_index_at(call, term));
    const int64_t inner = chk_span(self, chk_indexed_axis(call) + 1, self->rank), row = term / inner,
                  count = chk_count(&call->inputs[INDEX]);
    return (row / count * chk_indexed_size(call) + chk_index_at(call, row % count)) * inner + term % inner;
}

static int64_t origin_of(const chk_call *call, int64_t term) {
    return is_index_add(call) ? term : position_in(call, &call->inputs[SOURCE], term, -1);
}

/* Whether the index has the tensor's rank, and is no larger along any axis but that one. */
static bool index_fits(const chk_call *call, const osm_tensor *tensor, int64_t free_axis) {
    const osm_tensor *index = &call->inputs[INDEX];
    bool fits = chk_max(index->rank, 1) == chk_max(tensor->rank, 1);
    for (int axis = 0; fits && axis < chk_max(index->rank, 1); axis++)
        fits = axis == free_axis ||
               (index->rank > 0 ? index->shape[axis] : 1) <= (tensor->rank > 0 ? tensor->shape[axis] : 1);
    return fits || chk_count(index) == 0;
}

static const char *check_index(chk_call *call) {
    if (chk_indexed_axis(call) < 0)
        return chk_refuse(call, OSM_ERR_INDEX, "dim is out of range");
    return index_fits(call, &call->inputs[SELF], chk_indexed_axis(call)) ? NULL : "index does not fit self";
}

static const char *describe_gather(chk_call *call) {
    const chk_shape shape = chk_shape_of(&call->inputs[INDEX]);
    chk_describe_result(call, call->inputs[SELF].dtype, &shape);
    return check_index(call);
}

static int64_t expect_gather(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    const osm_tensor *self = &call->inputs[SELF];
    for (int64_t i = 0; i < n; i++)
        chk_fetch(self, place_of(call, begin + i), 1, expected->bytes + i * chk_dtype(self->dtype)->width);
    return n;
}

static const char *describe_scatter(chk_call *call) {
    const osm_tensor *self = &call->inputs[SELF];
    const chk_shape shape = chk_shape_of(self);
    chk_describe_result(call, self->dtype, &shape);
    if (!reduces_by(call, "sum") && !reduces_by(call, "amax") && !reduces_by(call, "amin"))
        return "reduce is unknown";
    if (call->inputs[SOURCE].dtype != self->dtype ||
        (chk_parts(self->dtype) == 2 && !reduces_by(call, "sum")))
        return chk_refuse(call, OSM_ERR_DTYPE, "the dtypes differ, or have no order");
    const char *problem = check_index(call);
    return problem                                       ? problem
           : index_fits(call, &call->inputs[SOURCE], -1) ? NULL
                                                         : "index does not fit source";
}

static chk_exact element_of(const osm_tensor *tensor, int64_t position) {
    long double parts[2];
    chk_load_parts(tensor, position, parts);
    return (chk_exact){parts[0], parts[1]};
}

static long double plus(osm_dtype dtype, long double a, long double b) {
    if (!chk_is_floating(dtype))
        return chk_wrapped(a) + chk_wrapped(b);
    return chk_dtype(dtype)->part == OSM_FP64 ? (double)a + (double)b : (float)a + (float)b;
}

static bool is_better(const chk_call *call, long double x, long double best) {
    return isnan(x) || (reduces_by(call, "amax") ? x > best : x < best);
}

typedef struct folded {
    chk_exact value;
    bool has_terms;
} folded;

static const char *prepass_scatter(chk_call *call) {
    const char *problem = chk_prepass_indices(call);
    if (problem)
        return problem;
    const osm_tensor *self = &call->inputs[SELF], *source = &call->inputs[SOURCE];
    const int64_t count = chk_count(self), width = chk_dtype(self->dtype)->width;
    const bool sums = reduces_by(call, "sum");
    folded *places = chk_allocate((size_t)count, sizeof *places);
    chk_open_results(call);
    char *out = chk_noted_result(call, 0);
    for (int64_t begin = 0; begin < count; begin += CHK_BLOCK)
        chk_fetch(self, begin, chk_min(CHK_BLOCK, count - begin), out + begin * width);
    for (int64_t term = 0, terms = chk_count(terms_of(call)); term < terms; term++) {
        const int64_t place = place_of(call, term), origin = origin_of(call, term);
        const chk_exact x = element_of(source, origin);
        folded *f = &places[place];
        const bool is_first = !f->has_terms && !includes_self(call);
        if (!f->has_terms && includes_self(call))
            f->value = element_of(self, place);
        f->has_terms = true;
        if (sums) {
            f->value =
                (chk_exact){plus(self->dtype, f->value.re, x.re), plus(self->dtype, f->value.im, x.im)};
        } else if (is_first || is_better(call, x.re, f->value.re)) {
            f->value = x;
            chk_fetch(source, origin, 1, out + place * width);
        }
    }
    for (int64_t place = 0; sums && place < count; place++)
        if (places[place].has_terms)
            chk_store_exact(self->dtype, places[place].value, out + place * width);
    free(places);
    return NULL;
}

/* A bool that has had terms is only true or false. */
static bool admits_truth(const chk_call *call, int64_t position, const void *element) {
    return call->outputs[0].dtype == OSM_BOOL &&
           (*(const char *)element != 0) == (((const char *)chk_noted_result(call, 0))[position] != 0);
}

/* What a term x gets of the gradient of its place, at which `ties` terms equal the extreme. */
static chk_slope share_of(const chk_call *call, const osm_tensor *grad, int64_t place, long double x,
                          int64_t ties) {
    const chk_exact g = element_of(grad, place);
    if (reduces_by(call, "sum"))
        return (chk_slope){{(double)g.re, (double)g.im}};
    const long double best =
        chk_load_one(grad->dtype, (char *)chk_noted_result(call, 0) + place * chk_dtype(grad->dtype)->width);
    const long double share = isnan(best) ? NAN : x == best ? g.re / ties : 0;
    return (chk_slope){{(double)share},
                       fabsl(share) > 0 ? (double)chk_bound(grad->dtype, fabsl(share), 1, 0) : 0};
}

static void pull_back_scatter(const chk_call *call, int input, const osm_tensor *grad, chk_slope *slopes) {
    const osm_tensor *self = &call->inputs[SELF], *source = &call->inputs[SOURCE];
    const int64_t count = chk_count(self), terms = chk_count(terms_of(call));
    osm_tensor result = chk_dense(self->dtype, &call->domain);
    result.data = chk_noted_result(call, 0);
    struct {
        int64_t ties;
        bool leaves_self_out;
    } *places = chk_allocate((size_t)count, sizeof *places);
    for (int64_t term = 0; term < terms && !is_index_add(call); term++) {
        const int64_t place = place_of(call, term);
        places[place].ties += element_of(source, origin_of(call, term)).re == element_of(&result, place).re;
        places[place].leaves_self_out = !includes_self(call);
    }
    for (int64_t place = 0; place < count; place++) {
        const long double x = element_of(self, place).re;
        if (places[place].leaves_self_out)
            continue;
        places[place].ties += x == element_of(&result, place).re;
        if (input == SELF)
            slopes[place] = share_of(call, grad, place, x, places[place].ties);
    }
    for (int64_t term = 0; input == SOURCE && term < terms; term++) {
        const int64_t place = place_of(call, term), origin = origin_of(call, term);
        slopes[origin] = share_of(call, grad, place, element_of(source, origin).re, places[place].ties);
    }
    free(places);
}

typedef struct elements {
    const char *label;
    bool every_dtype;
    chk_shape self;
    int dim;
    chk_shape index;
    chk_style_fn *values_style, *index_style;
    double low, high; /* added to the ends of the indices' range */
} elements;

static chk_arg *by_rows(chk_arg *index) {
    return chk_expanded(index, 1);
}

static void add_self_and_index(chk_suite *suite, osm_dtype dtype, const elements *e) {
    const int64_t axis = chk_from_either_end(e->dim, e->self.rank), size = axis < 0 ? 1 : e->self.sizes[axis];
    (e->values_style ? e->values_style : chk_as_it_is)(chk_tensor(suite, dtype, e->self));
    chk_int(suite, e->dim);
    chk_arg *index = chk_tensor(suite, e->dim == 1 ? OSM_INT32 : OSM_INT64, e->index);
    (e->index_style ? e->index_style
                    : chk_as_it_is)(chk_uniform(index, e->low, (double)chk_max(size - 1, 0) + e->high));
}

static chk_arg *ordinary(chk_arg *tensor) {
    return chk_uniform(tensor, -100, 100);
}

static void add_element_samples(chk_suite *suite, osm_dtype dtype,
                                void (*add)(chk_suite *suite, osm_dtype dtype, const elements *e, int turn)) {
    const elements samples[] = {
        {"one row", true, CHK_SHAPE(67), 0, CHK_SHAPE(331), ordinary},
        {"within rows", true, CHK_SHAPE(19, 33), -1, CHK_SHAPE(19, 5), chk_special},
        {"within columns", true, CHK_SHAPE(7, 35), 0, CHK_SHAPE(23, 35), chk_tied},
        {"whole rows", true, CHK_SHAPE(7, 23), 0, CHK_SHAPE(31, 23), ordinary, by_rows},
        {"whole rows of ties", true, CHK_SHAPE(3, 21), 0, CHK_SHAPE(11, 21), chk_tied, by_rows},
        {"a smaller index", true, CHK_SHAPE(4, 9, 6), 1, CHK_SHAPE(3, 14, 4), ordinary},
        {"parts of rows", false, CHK_SHAPE(7, 23), 0, CHK_SHAPE(31, 20), NULL, by_rows},
        {"transposed", false, CHK_SHAPE(13, 1100), 1, CHK_SHAPE(13, 1031), chk_column_major,
         chk_column_major},
        {"rank 0", false, CHK_RANK_0, 0, CHK_RANK_0},
        {"self of rank 0", false, CHK_RANK_0, -1, CHK_SHAPE(3)},
        {"rank 16", false, CHK_DEEPEST, 15, CHK_DEEPEST, ordinary},
        {"no indices", false, CHK_SHAPE(3, 4), 1, CHK_SHAPE(3, 0)},
        {"no indices, of another rank", false, CHK_SHAPE(3, 4), 1, CHK_SHAPE(0)},
        {"one row, on threads", false, CHK_SHAPE(5003), 0, CHK_SHAPE(33013), ordinary},
        {"short rows, on threads", false, CHK_SHAPE(4099, 7), 1, CHK_SHAPE(4099, 5), ordinary},
        {"columns, on threads", false, CHK_SHAPE(31, 300), 0, CHK_SHAPE(67, 300), ordinary},
        {"an index too high", false, CHK_SHAPE(3, 4), 1, CHK_SHAPE(3, 131), .high = 1},
        {"a negative index", false, CHK_SHAPE(3), 0, CHK_SHAPE(131), .low = -1},
        {"an index into an empty axis", false, CHK_SHAPE(0, 2), 0, CHK_SHAPE(1, 2)},
        {"dim too high", false, CHK_SHAPE(3, 4), 2, CHK_SHAPE(3, 4)},
        {"index of another rank", false, CHK_SHAPE(3, 4), 0, CHK_SHAPE(3)},
        {"index too large", false, CHK_SHAPE(3, 4), 0, CHK_SHAPE(3, 5)},
        {"more elements than 16 bits count", false, CHK_SHAPE(66013), 0, CHK_SHAPE(66013), ordinary},
    };
    for (size_t i = 0; i < CHK_LENGTH(samples); i++) {
        const elements *e = &samples[i];
        if (!e->every_dtype && !chk_stands_for_width(dtype))
            continue;
        const bool is_outside = e->low < 0 || e->high > 0 || chk_shape_count(&e->self) == 0;
        for (int turn = 0; turn < (add && e->every_dtype ? 3 : 1); turn++) {
            chk_start_case(suite, e->label, is_outside ? OSM_ERR_INDEX : OSM_OK);
            add_self_and_index(suite, dtype, e);
            if (add)
                add(suite, dtype, e, e->every_dtype ? turn + 3 * (int)(i + dtype) : (int)(i + dtype));
            if (is_outside)
                chk_own_only(suite);
        }
    }
}

static void add_gathers(chk_suite *suite, osm_dtype dtype) {
    add_element_samples(suite, dtype, NULL);
}

static void add_source(chk_suite *suite, osm_dtype dtype, const elements *e, int turn) {
    static const char *const reductions[] = {"sum", "amax", "amin"};
    chk_shape shape = e->index;
    shape.sizes[0] += shape.rank == 3 ? 2 : 0;
    (e->values_style ? e->values_style : chk_as_it_is)(chk_tensor(suite, dtype, shape));
    chk_string(suite, reductions[chk_parts(dtype) == 2 && !e->every_dtype ? 0 : turn % 3]);
    chk_bool(suite, turn % 2);
}

static void add_scatters(chk_suite *suite, osm_dtype dtype) {
    const elements e = {.self = CHK_SHAPE(7, 5), 0, CHK_SHAPE(4, 5), ordinary};
    add_element_samples(suite, dtype, add_source);
    for (int kind = 0; kind < 4; kind++) {
        chk_sample(suite, kind == 0 ? "in place" : "an unknown reduction, or a source that does not fit");
        add_self_and_index(suite, dtype, &e);
        ordinary(
            chk_tensor(suite, kind == 2 ? chk_another_dtype(dtype) : dtype, CHK_SHAPE(kind == 3 ? 3 : 4, 5)));
        chk_string(suite, kind == 1 ? "mean" : "sum");
        if (kind == 0)
            chk_in_place(suite);
    }
}

static void time_gather(chk_suite *suite, osm_dtype dtype, int64_t rows) {
    chk_sample(suite, "within rows of 256");
    add_self_and_index(
        suite, dtype, &(elements){.self = CHK_SHAPE(rows << 8, 256), 1, CHK_SHAPE(rows << 8, 256), ordinary});
}

static void time_scatter(chk_suite *suite, osm_dtype dtype, int64_t rows) {
    time_gather(suite, dtype, rows);
    ordinary(chk_tensor(suite, dtype, CHK_SHAPE(rows << 8, 256)));
    chk_string(suite, "sum");
}

static void add_index_adds(chk_suite *suite, osm_dtype dtype) {
    chk_add_source_cases(suite, dtype);
    chk_sample(suite, "more ones than halves can count");
    chk_uniform(chk_tensor(suite, dtype, CHK_SHAPE(2)), 0, 0);
    chk_int(suite, 0);
    chk_uniform(chk_tensor(suite, OSM_INT64, CHK_SHAPE(4096)), 0, 0);
    chk_uniform(chk_tensor(suite, dtype, CHK_SHAPE(4096)), 1, 1);
    for (int dim = 0; dim < 2; dim++) {
        chk_sample(suite, "terms of one size");
        ordinary(chk_tensor(suite, dtype, CHK_SHAPE(21, 21)));
        chk_int(suite, dim);
        chk_uniform(chk_tensor(suite, OSM_INT64, CHK_SHAPE(40)), 0, 20);
        ordinary(chk_tensor(suite, dtype, dim == 0 ? CHK_SHAPE(40, 21) : CHK_SHAPE(21, 40)));
    }
}

#define SCATTER                                                                                              \
    .expect = chk_expect_noted, .prepass = prepass_scatter, .note_bytes = CHK_ORDER_NOTE_BYTES,              \
    .fit_data = chk_fit_indices, .admits = admits_truth, .pull_back = pull_back_scatter

const chk_op chk_scattering_ops[] = {{"gather", true, describe_gather, expect_gather,
                                      .add_timed = time_gather, .block = 61, .add_cases = add_gathers,
                                      .prepass = chk_prepass_indices, .fit_data = chk_fit_indices},
                                     {"index_add", .describe = chk_describe_from_source, SCATTER,
                                      .add_timed = chk_time_source, .block = 62, .add_cases = add_index_adds},
                                     {"scatter_reduce", .describe = describe_scatter, SCATTER,
                                      .add_timed = time_scatter, .block = 63, .add_cases = add_scatters},
                                     {0}};
