/* The lesser or greater of two, and both at once. */
#include <math.h>

#include "check/reference/pointwise.h"
#include "check/reference/promotion.h"

enum {
    SELF,
    MIN,
    MAX
};

static bool is_given(const chk_call *call, int input) {
    return call->inputs[input].dtype != OSM_NO_DTYPE;
}

static chk_exact lesser(const chk_point *p) {
    return (chk_exact){chk_minimum(p->x[0].re, p->x[1].re)};
}

static chk_exact greater(const chk_point *p) {
    return (chk_exact){chk_maximum(p->x[0].re, p->x[1].re)};
}

static long double raised(const chk_point *p) {
    return is_given(p->call, MIN) ? chk_maximum(p->x[SELF].re, p->x[MIN].re) : p->x[SELF].re;
}

static chk_exact clamped(const chk_point *p) {
    return (chk_exact){is_given(p->call, MAX) ? chk_minimum(raised(p), p->x[MAX].re) : raised(p)};
}

/* What `own` gets of the gradient of the greater of the two. With a NaN, both get it all. */
static long double share(long double own, long double other) {
    return own < other ? 0 : own == other ? 0.5 : 1;
}

static chk_exact lesser_gradient(const chk_point *p, int input, chk_exact grad) {
    return (chk_exact){grad.re * share(p->x[1 - input].re, p->x[input].re)};
}

static chk_exact greater_gradient(const chk_point *p, int input, chk_exact grad) {
    return (chk_exact){grad.re * share(p->x[input].re, p->x[1 - input].re)};
}

static chk_exact clamped_gradient(const chk_point *p, int input, chk_exact grad) {
    const long double x = p->x[SELF].re, low = p->x[MIN].re, high = p->x[MAX].re;
    const bool has_low = is_given(p->call, MIN), has_high = is_given(p->call, MAX);
    if (!chk_is_tensor(&p->call->inputs[MIN]) && !chk_is_tensor(&p->call->inputs[MAX]))
        return (chk_exact){(!has_low || x > low) && (!has_high || x < high) ? grad.re : 0};
    if (input == MAX)
        return (chk_exact){grad.re * share(raised(p), high)};
    const long double inner = input == MIN ? share(low, x) : has_low ? share(x, low) : 1;
    return (chk_exact){grad.re * inner * (has_high ? share(high, raised(p)) : 1)};
}

/* Whether an integer number would be the result everywhere, though the dtype cannot hold it. A tensor that
 * counts as a number has no data before the pre-pass. */
static bool is_beyond(const chk_call *call, int input, osm_dtype dtype, bool is_lower_bound) {
    const osm_tensor *number = &call->inputs[input];
    if (!chk_counts_as_number(call, input) || !number->data || chk_is_floating(dtype))
        return false;
    const long double value = chk_load_one(number->dtype, number->data);
    return is_lower_bound ? value > chk_dtype(dtype)->greatest : value < chk_dtype(dtype)->least;
}

static const char beyond[] = "the result's dtype cannot hold a number";

static const char *lesser_problem(chk_call *call, osm_dtype promoted) {
    if (chk_has_refused_integer(call, promoted) ||
        (is_beyond(call, 0, promoted, true) && is_beyond(call, 1, promoted, true)))
        return beyond;
    return is_beyond(call, 0, promoted, false) || is_beyond(call, 1, promoted, false) ? beyond : NULL;
}

static const char *greater_problem(chk_call *call, osm_dtype promoted) {
    if (chk_has_refused_integer(call, promoted))
        return beyond;
    return is_beyond(call, 0, promoted, true) || is_beyond(call, 1, promoted, true) ? beyond : NULL;
}

static const char *clamped_problem(chk_call *call, osm_dtype promoted) {
    if (!is_given(call, MIN) && !is_given(call, MAX))
        return "neither min nor max is given";
    return is_beyond(call, MIN, promoted, true) || is_beyond(call, MAX, promoted, false) ? beyond : NULL;
}

static const char *prepass_bounds(chk_call *call) {
    return clamped_problem(call, chk_promote(call));
}

static void add_clamped_cases(chk_suite *suite, osm_dtype dtype) {
    static const int64_t bounds[][2] = {{1, 3}, {3, 1}, {-300, 70000}};
    for (size_t i = 0; i < CHK_LENGTH(bounds); i++) {
        chk_sample(suite, "two numbers");
        chk_listed(chk_tensor(suite, dtype, CHK_SHAPE(67)), CHK_LISTING(-1000, 0, 1, 2, 3, 4, NAN));
        chk_operand(suite, OSM_INT64, bounds[i][0], 0);
        chk_operand(suite, OSM_INT64, bounds[i][1], 0);
        if (bounds[i][0] < 0)
            chk_own_only(suite);
    }
    chk_error_input(suite, "no bound", OSM_ERR_ARGUMENT);
    chk_tensor(suite, dtype, CHK_SHAPE(5));
    for (int i = 0; i < 2; i++) {
        chk_sample(suite, "a number and a bound of rank 0");
        chk_listed(chk_tensor(suite, dtype, CHK_SHAPE(67)), CHK_LISTING(-1000, 0, 1, 2, 3, 100, NAN));
        chk_operand(suite, OSM_INT64, 1, 0);
        chk_listed(chk_tensor(suite, i == 0 ? OSM_INT64 : OSM_FP64, CHK_RANK_0), CHK_LISTING(300));
        chk_own_only(suite);
    }
}

const chk_op chk_extremum_ops[] = {
    {"minimum", .block = 33, CHK_POINTWISE(CHK_EXTREMUM, lesser, lesser_gradient, lesser_problem)},
    {"maximum", .block = 34, CHK_POINTWISE(CHK_EXTREMUM, greater, greater_gradient, greater_problem)},
    {"clamp", .block = 35, CHK_POINTWISE(CHK_EXTREMUM, clamped, clamped_gradient, clamped_problem),
     .prepass = prepass_bounds, .add_cases = add_clamped_cases},
    {0}};
