#include <stdlib.h>
#include <string.h>

#include "check/reference/order.h"
#include "check/reference/reference.h"

enum {
    VALUES,
    FIRSTS,
    INVERSE,
    COUNTS,
    COUNT
};
enum {
    DIM = 3 /* the attributes before it ask for the outputs from FIRSTS on */
};

/* self as (outer, entries, inner). */
typedef struct slicing {
    int64_t outer, entries, inner;
} slicing;

static slicing slicing_of(const chk_call *call) {
    const osm_tensor *self = &call->inputs[0];
    const int axis = call->length_axis;
    if (call->attributes[DIM].kind == OSM_VALUE_NONE || axis >= self->rank)
        return (slicing){1, chk_count(self), 1};
    return (slicing){chk_span(self, 0, axis), self->shape[axis], chk_span(self, axis + 1, self->rank)};
}

static const char *describe(chk_call *call) {
    const osm_tensor *self = &call->inputs[0];
    const bool has_dim = call->attributes[DIM].kind != OSM_VALUE_NONE;
    const chk_shape whole = chk_shape_of(self), flat = CHK_SHAPE(slicing_of(call).entries);
    chk_describe_result(call, self->dtype, has_dim && self->rank > 0 ? &whole : &flat);
    for (int i = FIRSTS; i <= COUNTS; i++) {
        const bool is_wanted = call->attributes[i - FIRSTS].as.i;
        call->outputs[i] = chk_dense(OSM_INT64, !is_wanted                 ? &CHK_SHAPE(0)
                                                : i == INVERSE && !has_dim ? &whole
                                                                           : &flat);
        call->unwanted |= (unsigned)!is_wanted << i;
    }
    call->outputs[COUNT] = chk_dense(OSM_INT64, &CHK_RANK_0);
    return has_dim && chk_from_either_end(call->attributes[DIM].as.i, self->rank) < 0
               ? chk_refuse(call, OSM_ERR_INDEX, "dim is out of range")
               : NULL;
}

/* Entry after entry. Free them. */
static long double *load_entries(const osm_tensor *self, slicing s) {
    long double *values = chk_load_all(self), *moved = chk_allocate((size_t)chk_count(self), sizeof *moved);
    for (int64_t position = 0, count = chk_count(self); position < count; position++) {
        const int64_t row = position / s.inner;
        moved[(row % s.entries * s.outer + row / s.entries) * s.inner + position % s.inner] =
            values[position];
    }
    free(values);
    return moved;
}

static const char *prepass(chk_call *call) {
    const osm_tensor *self = &call->inputs[0];
    const slicing s = slicing_of(call);
    long double *values = load_entries(self, s);
    const chk_entries entries = {values, s.entries, s.outer * s.inner, s.outer * s.inner, 1};
    chk_open_results(call);
    int64_t *order = chk_sort_entries(&entries), *firsts = chk_noted_result(call, FIRSTS),
            *inverse = chk_noted_result(call, INVERSE), *counts = chk_noted_result(call, COUNTS);
    call->count = 0;
    for (int64_t i = 0; i < s.entries; i++) {
        if (i == 0 || chk_compare_entries(&entries, order[i - 1], order[i]) != 0)
            firsts[call->count++] = order[i];
        inverse[order[i]] = call->count - 1;
        counts[call->count - 1]++;
    }
    for (int64_t position = 0; position < s.outer * call->count * s.inner; position++) {
        const int64_t row = position / s.inner;
        chk_fetch(self,
                  (row / call->count * s.entries + firsts[row % call->count]) * s.inner + position % s.inner,
                  1, (char *)chk_noted_result(call, VALUES) + position * chk_dtype(self->dtype)->width);
    }
    free(order);
    free(values);
    return NULL;
}

/* The values come from the domain's first positions. */
static int64_t expect(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    const slicing s = slicing_of(call);
    const int64_t width = chk_dtype(call->inputs[0].dtype)->width,
                  count = chk_max(chk_min(n, s.outer * call->count * s.inner - begin), 0);
    if (expected)
        memcpy(expected->bytes, (char *)chk_noted_result(call, VALUES) + begin * width,
               (size_t)(count * width));
    return count;
}

static void ask_for(chk_suite *suite, int outputs) {
    for (int i = 0; i < DIM; i++)
        chk_bool(suite, outputs >> i & 1);
}

static void add_flat(chk_suite *suite, osm_dtype dtype, const chk_unordered *values) {
    (void)dtype;
    ask_for(suite, values->turn % 2 ? 7 - values->turn / 2 % 7 : values->turn & 4);
}

static void add_sliced(chk_suite *suite, osm_dtype dtype, const chk_unordered *values) {
    (void)dtype;
    ask_for(suite, 7 - values->turn % 4);
    chk_int(suite, values->shape.rank == 2 && values->dim == 1 && values->turn % 3 ? 0 : values->dim);
}

static void add_cases(chk_suite *suite, osm_dtype dtype) {
    chk_add_order_samples(suite, dtype, add_flat);
    chk_add_order_samples(suite, dtype, add_sliced);
    chk_sample(suite, "long slices that come again");
    chk_listed(chk_tensor(suite, dtype, CHK_SHAPE(29, 70)), CHK_LISTING(1e30, 0, -1e30, -0.0, 5, 0));
    ask_for(suite, 7);
    chk_int(suite, 0);
    chk_error_input(suite, "values too short", OSM_ERR_CAPACITY);
    chk_listed(chk_tensor(suite, dtype, CHK_SHAPE(9)), CHK_LISTING(0, 1));
    ask_for(suite, 2);
    chk_default(suite);
    chk_tensor(suite, dtype, CHK_SHAPE(1));
    chk_own_only(suite);
    if (dtype == OSM_FP32) {
        chk_sample(suite, "more values than 16 bits count");
        chk_uniform(chk_tensor(suite, dtype, CHK_SHAPE(70001)), -1, 1);
    }
}

static void add_timed(chk_suite *suite, osm_dtype dtype, int64_t rows) {
    chk_sample(suite, "with an inverse");
    chk_uniform(chk_tensor(suite, dtype, CHK_SHAPE(rows << 16)), 0, 255);
    ask_for(suite, 2);
}

const chk_op chk_op_unique = {"unique",
                              .moves_data = true,
                              describe,
                              expect,
                              .add_timed = add_timed,
                              .block = 58,
                              .add_cases = add_cases,
                              .prepass = prepass,
                              .note_bytes = CHK_ORDER_NOTE_BYTES,
                              .whole_output = chk_noted_result};
