#include <math.h>

#include "check/reference/pointwise.h"
#include "check/reference/samples.h"
#include "check/suite/usual_samples.h"

enum {
    PARTNERS = 3,
    NUMBERS = 4
};

typedef struct sampler {
    chk_suite *suite;
    const chk_op *op;
    const osm_op *declaration;
    osm_dtype dtype;
    int inputs;
    int turn; /* differs between neighbouring dtypes and operators, so that together they meet every choice */
} sampler;

static sampler sampler_for(chk_suite *suite, const chk_op *op, osm_dtype dtype) {
    sampler s = {suite, op, osm_op_find(op->name), dtype, .turn = op->block + (int)dtype};
    while (chk_param_at(s.declaration, OSM_ROLE_INPUT, s.inputs))
        s.inputs++;
    return s;
}

static bool input_is(const sampler *s, int index, osm_param_flag flag) {
    return chk_param_is(chk_param_at(s->declaration, OSM_ROLE_INPUT, index), flag);
}

/* Logic on values that are nearly all true would be constant. */
static chk_arg *with_zeros_for_logic(const sampler *s, chk_arg *tensor) {
    return s->op->pointwise->typing == CHK_PREDICATE ? chk_thinned(tensor, 0.6) : tensor;
}

static chk_arg *ordinary(const sampler *s, chk_shape shape) {
    return with_zeros_for_logic(s, chk_uniform(chk_tensor(s->suite, s->dtype, shape), -100, 100));
}

/* The inputs after the first have the other shape. */
static void add_ordinary(const sampler *s, const char *label, chk_shape first, chk_shape others) {
    chk_sample(s->suite, label);
    for (int i = 0; i < s->inputs; i++) {
        chk_arg *input = ordinary(s, i == 0 ? first : others);
        if (s->op->pointwise->typing == CHK_COMPARISON) /* so that some are equal */
            chk_thinned(input, 0.6);
    }
}

static void add_special_values(const sampler *s) {
    int64_t count = chk_parts(s->dtype) == 2 ? CHK_SPECIAL_VALUES : 1;
    for (int i = 0; i < s->inputs; i++)
        count *= CHK_SPECIAL_VALUES;
    chk_sample(s->suite, "special values, each with each");
    for (int64_t i = 0, times = 1; i < s->inputs; i++, times *= CHK_SPECIAL_VALUES)
        chk_slowed(chk_special(chk_tensor(s->suite, s->dtype, CHK_SHAPE(chk_max(chk_min(count, 4095), 135)))),
                   times);
}

static void add_shapes(const sampler *s) {
    static const int64_t lengths[] = {31, 32, 33, 65};
    const chk_shape length = CHK_SHAPE(lengths[s->turn % 4]);
    add_ordinary(s, "about one vector", length, length);
    add_ordinary(s, "rows and a row", CHK_SHAPE(3, 67), CHK_SHAPE(67));
    if (!chk_stands_for_width(s->dtype))
        return;
    add_ordinary(s, "rank 0", CHK_RANK_0, CHK_RANK_0);
    add_ordinary(s, "empty", CHK_SHAPE(2, 0, 1), CHK_SHAPE(3));
    add_ordinary(s, "all broadcast", CHK_SHAPE(5, 1, 7, 1), CHK_SHAPE(3, 1, 3));
    if (s->dtype == OSM_FP32)
        add_ordinary(s, "rank 16", CHK_DEEPEST, CHK_SHAPE(3, 2, 3));
    const chk_shape others[] = {CHK_THREADED, CHK_SHAPE(CHK_THREADED_COLUMNS),
                                CHK_SHAPE(CHK_THREADED_ROWS, 1)};
    add_ordinary(s, "on threads", CHK_THREADED, others[s->turn % 3]);
    if (s->turn % 2 == 0)
        chk_column_major(&chk_current_case(s->suite)->args[0]);
    if (s->inputs > 1)
        add_ordinary(s, "shapes that do not broadcast", CHK_SHAPE(2, 3), CHK_SHAPE(2));
}

/* Others compare in a promoted dtype, and not exactly. */
static void keep_comparison_to_opsmith(const sampler *s) {
    if (s->op->pointwise->typing == CHK_COMPARISON)
        chk_own_only(s->suite);
}

/* The same boundaries in two dtypes are often nearly equal. */
static void add_partners(const sampler *s) {
    for (int k = 0; k < PARTNERS; k++) {
        const osm_dtype partner =
            chk_dtype_after(s->dtype, 1 + (PARTNERS * s->op->block + k) % (OSM_COMPLEX128 - 1));
        chk_sample(s->suite, "two dtypes");
        for (int i = 0; i < s->inputs; i++)
            with_zeros_for_logic(
                s, chk_boundaries(chk_tensor(s->suite, i == 1 ? partner : s->dtype, CHK_SHAPE(521))));
        keep_comparison_to_opsmith(s);
    }
    chk_sample(s->suite, "another dtype at rank 0");
    ordinary(s, CHK_SHAPE(67));
    for (int i = 1; i < s->inputs; i++)
        ordinary(s, CHK_RANK_0)->layout.dtype = chk_dtype_after(s->dtype, 1 + s->turn % (OSM_COMPLEX128 - 1));
    keep_comparison_to_opsmith(s);
}

/* The number takes each place that it can in turn. Optional inputs beside it are left out every other
 * time. */
static void add_number(const sampler *s, int turn) {
    const chk_sample_number *number = chk_sample_number_at(turn);
    const long double x = number->real;
    int place = turn % s->inputs;
    while (!input_is(s, place, OSM_PARAM_NUMBER))
        place++;
    chk_sample(s->suite, "a number");
    for (int i = 0; i < s->inputs; i++) {
        if (i == place)
            chk_operand(s->suite, number->dtype, x, number->imaginary);
        else if (input_is(s, i, OSM_PARAM_OPTIONAL) && turn % 2 == 0)
            chk_default(s->suite);
        else
            chk_listed(chk_tensor(s->suite, s->dtype, CHK_SHAPE(67)),
                       CHK_LISTING(x, x - 1, x + 1, -x, x * 1.001L, 0, 44, 255, -0.7L, 97.3L, 1000));
    }
    keep_comparison_to_opsmith(s);
}

static void add_numbers(const sampler *s) {
    for (int k = 0; k < NUMBERS; k++)
        add_number(s, NUMBERS * s->turn + k);
    if (s->dtype != OSM_FP32 || !input_is(s, 0, OSM_PARAM_NUMBER))
        return;
    chk_sample(s->suite, "only numbers");
    for (int i = 0; i < s->inputs; i++)
        chk_operand(s->suite, i == 0 ? OSM_INT64 : OSM_FP64, 3.0L / (1 + 6 * i), 0);
    chk_own_only(s->suite);
}

static void add_absent_inputs(const sampler *s) {
    for (int absent = 0; absent < s->inputs; absent++) {
        if (!input_is(s, absent, OSM_PARAM_OPTIONAL))
            continue;
        chk_sample(s->suite, "an input left out");
        for (int i = 0; i < s->inputs; i++) {
            if (i == absent)
                chk_default(s->suite);
            else
                ordinary(s, CHK_SHAPE(67));
        }
    }
}

static void add_factors(const sampler *s) {
    static const double factors[][2] = {{-3}, {0.1}, {0.5, -2}};
    for (size_t i = 0; i < CHK_LENGTH(factors); i++) {
        add_ordinary(s, "a factor", CHK_SHAPE(259), CHK_SHAPE(259));
        chk_number(s->suite, factors[i][0], factors[i][1]);
    }
}

static void add_outs(const sampler *s) {
    const chk_shape shape = CHK_SHAPE(5, 13);
    add_ordinary(s, "stepped out of another dtype", shape, shape);
    chk_stepped(chk_out(s->suite, chk_dtype_after(s->dtype, 1 + s->turn % (OSM_COMPLEX128 - 1)), shape), 2);
    chk_own_only(s->suite);
    if (!chk_stands_for_width(s->dtype))
        return;
    add_ordinary(s, "out is the last input", shape, shape);
    chk_in_place_of(s->suite, s->inputs - 1);
    add_ordinary(s, "out of another shape", shape, shape);
    chk_out(s->suite, OSM_COMPLEX128, CHK_SHAPE(13, 5));
}

void chk_add_pointwise_samples(chk_suite *suite, const chk_op *op, osm_dtype dtype) {
    const sampler s = sampler_for(suite, op, dtype);
    add_special_values(&s);
    add_shapes(&s);
    add_outs(&s);
    if (s.inputs > 1)
        add_partners(&s);
    if (input_is(&s, s.inputs - 1, OSM_PARAM_NUMBER))
        add_numbers(&s);
    add_absent_inputs(&s);
    if (chk_param_at(s.declaration, OSM_ROLE_ATTRIBUTE, 0))
        add_factors(&s);
}

void chk_add_timed_pointwise(chk_suite *suite, const chk_op *op, osm_dtype dtype, int64_t rows) {
    const sampler s = sampler_for(suite, op, dtype);
    add_ordinary(&s, "dense", CHK_SHAPE(rows << 16), CHK_SHAPE(rows << 16));
}
