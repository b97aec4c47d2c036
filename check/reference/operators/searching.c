/* Looking values up in a sequence or a set. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "check/reference/order.h"
#include "check/reference/reference.h"

static const char *describe_search(chk_call *call) {
    const osm_tensor *sequence = &call->inputs[0], *self = &call->inputs[1];
    const chk_shape shape = chk_shape_of(self);
    chk_describe_result(call, OSM_INT64, &shape);
    if (sequence->rank == 1)
        return NULL;
    return sequence->rank == 0 || sequence->rank != self->rank ||
                   memcmp(sequence->shape, self->shape, (size_t)(self->rank - 1) * sizeof *self->shape) != 0
               ? "the sequence has not self's leading axes"
               : NULL;
}

/* What both are rounded to. Only 64-bit integers can need that, where no integer dtype holds them and the
 * other. */
static osm_dtype rounding_of(const chk_call *call) {
    const osm_dtype a = call->inputs[0].dtype, b = call->inputs[1].dtype;
    if (chk_is_number(&call->inputs[1]) && chk_is_floating(a) && call->promotion != OSM_PROMOTE_NUMPY)
        return a;
    const bool mixes_signs = (a == OSM_UINT64 && chk_dtype(b)->family == CHK_SIGNED) ||
                             (b == OSM_UINT64 && chk_dtype(a)->family == CHK_SIGNED);
    return chk_is_floating(a) || chk_is_floating(b) || mixes_signs ? OSM_FP64 : OSM_NO_DTYPE;
}

static long double *load_rounded(const osm_tensor *tensor, osm_dtype rounding) {
    long double *values = chk_load_all(tensor);
    for (int64_t i = 0, count = chk_count(tensor); rounding != OSM_NO_DTYPE && i < count; i++) {
        uint64_t element = 0;
        chk_store_one(rounding, values[i], &element);
        values[i] = chk_load_one(rounding, &element);
    }
    return values;
}

/* How many of some ascending values are below x, or not above it if `right`. */
static int64_t place_among(const long double *values, int64_t count, long double x, bool right) {
    int64_t low = 0;
    while (low < count) {
        const int64_t middle = low + (count - low) / 2;
        if (chk_compare_in_order(values[middle], x) < (int)right)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* Any place will do in a row that is not sorted, and is noted as -1 less the greatest. */
static const char *prepass_search(chk_call *call) {
    const osm_tensor *sequence = &call->inputs[0], *self = &call->inputs[1];
    const int64_t length = sequence->shape[sequence->rank - 1], count = chk_count(self),
                  queries = sequence->rank == 1 ? count : self->shape[self->rank - 1];
    long double *rows = load_rounded(sequence, rounding_of(call)),
                *sought = load_rounded(self, rounding_of(call));
    chk_open_results(call);
    int64_t *places = chk_noted_result(call, 0);
    for (int64_t first = 0; first < count; first += queries) {
        const long double *row = rows + first / queries * length;
        bool is_sorted = true;
        for (int64_t i = 1; i < length; i++)
            is_sorted &= chk_compare_in_order(row[i - 1], row[i]) <= 0;
        for (int64_t i = first; i < first + queries; i++)
            places[i] =
                is_sorted ? place_among(row, length, sought[i], call->attributes[0].as.i) : -1 - length;
    }
    free(rows);
    free(sought);
    return NULL;
}

static bool admits_place(const chk_call *call, int64_t position, const void *element) {
    const int64_t noted = ((const int64_t *)chk_noted_result(call, 0))[position];
    const long double place = chk_load_one(OSM_INT64, element);
    return noted < 0 && place >= 0 && place < -noted;
}

/* Rows that ascend, with ties, to the greatest that the dtype has. */
static void add_sequence(chk_suite *suite, osm_dtype dtype, chk_shape shape) {
    const int64_t length = shape.rank > 0 ? shape.sizes[shape.rank - 1] : 1;
    const chk_dtype_facts *facts = chk_dtype(dtype);
    long double *values = chk_allocate((size_t)length + 1, sizeof *values);
    for (int64_t i = 0; i < length; i++)
        values[i] = fminl(fmaxl((long double)(i - i % 3) * 200 / (long double)length - 100, facts->least),
                          facts->greatest);
    if (length > 2) {
        values[0] = chk_is_floating(dtype) ? -INFINITY : facts->least;
        values[length - 1] = chk_is_floating(dtype) ? NAN : facts->greatest;
    }
    chk_listed(chk_tensor(suite, dtype, shape), (size_t)chk_max(length, 1), values);
    free(values);
}

static chk_arg *among_those(chk_arg *tensor) {
    return chk_uniform(tensor, -110, 110);
}

static void add_searches(chk_suite *suite, osm_dtype dtype) {
    const struct {
        const char *label;
        chk_shape sequence, self;
        chk_style_fn *style;
    } calls[] = {
        {"a few boundaries", CHK_SHAPE(7), CHK_SHAPE(3, 67), among_those},
        {"a whole node", CHK_SHAPE(16), CHK_SHAPE(67), chk_special},
        {"ties", CHK_SHAPE(255), CHK_SHAPE(131), chk_tied},
        {"a long sequence", CHK_SHAPE(4099), CHK_SHAPE(1283), among_those},
        {"a few queries", CHK_SHAPE(4099), CHK_SHAPE(15), chk_special},
        {"a sequence for each row", CHK_SHAPE(2, 3, 33), CHK_SHAPE(2, 3, 19), among_those},
        {"one query for each row", CHK_SHAPE(67, 12), CHK_SHAPE(67, 1), among_those},
        {"an empty sequence", CHK_SHAPE(0), CHK_SHAPE(19), among_those},
        {"no queries", CHK_SHAPE(5), CHK_SHAPE(0, 3), among_those},
        {"self of rank 0", CHK_SHAPE(9), CHK_RANK_0, among_those},
        {"on threads", CHK_SHAPE(300), CHK_SHAPE(dtype == OSM_FP32 ? 661 : 131, 101), among_those},
        {"rows on threads", CHK_SHAPE(131, 40), CHK_SHAPE(131, 101), among_those},
        {"a sequence of rank 0", CHK_RANK_0, CHK_SHAPE(3), among_those},
        {"other leading axes", CHK_SHAPE(2, 5), CHK_SHAPE(3, 5), among_those},
    };
    for (size_t i = 0; i < CHK_LENGTH(calls); i++) {
        chk_sample(suite, calls[i].label);
        add_sequence(suite, dtype, calls[i].sequence);
        calls[i].style(chk_tensor(suite, dtype, calls[i].self));
        chk_bool(suite, (i + dtype) % 2);
    }
    for (osm_dtype other = OSM_BOOL; other <= OSM_FP64; other++) {
        chk_sample(suite, "two dtypes");
        add_sequence(suite, dtype, CHK_SHAPE(40));
        chk_boundaries(chk_tensor(suite, other, CHK_SHAPE(other % 2 ? 131 : 7)));
        chk_own_only(suite);
    }
    for (int turn = 0; turn < 4; turn++) {
        const chk_sample_number *number = chk_sample_number_at(turn);
        chk_sample(suite, "a number");
        add_sequence(suite, dtype, CHK_SHAPE(40));
        chk_operand(suite, number->dtype, number->real, 0);
        chk_own_only(suite);
    }
    chk_sample(suite, "an unsorted sequence");
    chk_tensor(suite, dtype, CHK_SHAPE(331));
    chk_tensor(suite, dtype, CHK_SHAPE(331));
}

static void time_search(chk_suite *suite, osm_dtype dtype, int64_t rows) {
    chk_sample(suite, "among 1000");
    add_sequence(suite, dtype, CHK_SHAPE(1000));
    among_those(chk_tensor(suite, dtype, CHK_SHAPE(rows << 16)));
}

static const char *describe_isin(chk_call *call) {
    const chk_shape shape = chk_shape_of(&call->inputs[0]);
    chk_describe_result(call, OSM_BOOL, &shape);
    return NULL;
}

static int compare_values(const void *a, const void *b) {
    return chk_compare_in_order(*(const long double *)a, *(const long double *)b);
}

static const char *prepass_isin(chk_call *call) {
    const int64_t count = chk_count(&call->inputs[1]);
    long double *values = chk_load_all(&call->inputs[0]), *members = chk_load_all(&call->inputs[1]);
    qsort(members, (size_t)count, sizeof *members, compare_values);
    chk_open_results(call);
    uint8_t *found = chk_noted_result(call, 0);
    for (int64_t i = 0, n = chk_count(&call->inputs[0]); i < n; i++) {
        const int64_t place = place_among(members, count, values[i], false);
        found[i] = place < count && members[place] == values[i];
    }
    free(values);
    free(members);
    return NULL;
}

static void add_members(chk_suite *suite, osm_dtype dtype, const chk_unordered *values) {
    const chk_shape shapes[] = {CHK_SHAPE(5), CHK_SHAPE(11, 13), CHK_SHAPE(3), CHK_SHAPE(1031)};
    (values->style ? values->style : chk_as_it_is)(chk_tensor(suite, dtype, shapes[values->turn % 4]));
}

static void add_sets(chk_suite *suite, osm_dtype dtype) {
    chk_add_order_samples(suite, dtype, add_members);
    for (osm_dtype other = OSM_BOOL; other <= OSM_FP64; other++) {
        chk_sample(suite, "two dtypes");
        chk_boundaries(chk_tensor(suite, dtype, CHK_SHAPE(331)));
        chk_stepped(chk_boundaries(chk_tensor(suite, other, CHK_SHAPE(160))), 2);
        chk_own_only(suite);
    }
    for (int rank = 0; rank < 2; rank++) {
        chk_sample(suite, "one test element, or none");
        chk_tied(chk_tensor(suite, dtype, CHK_SHAPE(67)));
        chk_tied(chk_tensor(suite, dtype, (chk_shape){rank}));
    }
}

static void time_isin(chk_suite *suite, osm_dtype dtype, int64_t rows) {
    chk_sample(suite, "among 100");
    among_those(chk_tensor(suite, dtype, CHK_SHAPE(rows << 16)));
    among_those(chk_tensor(suite, dtype, CHK_SHAPE(100)));
}

const chk_op chk_searching_ops[] = {
    {"searchsorted", .describe = describe_search, .expect = chk_expect_noted, .add_timed = time_search,
     .block = 59, .add_cases = add_searches, .min_rank = 1, .prepass = prepass_search,
     .note_bytes = CHK_ORDER_NOTE_BYTES, .admits = admits_place},
    {"isin", .describe = describe_isin, .expect = chk_expect_noted, .add_timed = time_isin, .block = 60,
     .add_cases = add_sets, .prepass = prepass_isin, .note_bytes = CHK_ORDER_NOTE_BYTES},
    {0}};
