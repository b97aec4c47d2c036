/* Comparisons and logic. */
#include <math.h>

#include "check/reference/pointwise.h"

static bool is_true(chk_exact x) {
    return x.re != 0 || x.im != 0;
}

static chk_exact equal(const chk_point *p) {
    return (chk_exact){p->x[0].re == p->x[1].re && p->x[0].im == p->x[1].im};
}

static chk_exact unequal(const chk_point *p) {
    return (chk_exact){!is_true(equal(p))};
}

static chk_exact less(const chk_point *p) {
    return (chk_exact){p->x[0].re < p->x[1].re};
}

static chk_exact at_most(const chk_point *p) {
    return (chk_exact){p->x[0].re <= p->x[1].re};
}

static chk_exact greater(const chk_point *p) {
    return (chk_exact){p->x[0].re > p->x[1].re};
}

static chk_exact at_least(const chk_point *p) {
    return (chk_exact){p->x[0].re >= p->x[1].re};
}

static chk_exact has_nan(const chk_point *p) {
    return (chk_exact){isnan(p->x[0].re) || isnan(p->x[0].im)};
}

static chk_exact both(const chk_point *p) {
    return (chk_exact){is_true(p->x[0]) && is_true(p->x[1])};
}

static chk_exact either(const chk_point *p) {
    return (chk_exact){is_true(p->x[0]) || is_true(p->x[1])};
}

static chk_exact is_false(const chk_point *p) {
    return (chk_exact){!is_true(p->x[0])};
}

static void add_unwrapped_cases(chk_suite *suite, osm_dtype dtype) {
    static const int64_t numbers[] = {300, -1};
    for (size_t i = 0; i < CHK_LENGTH(numbers) && dtype == OSM_UINT8; i++) {
        chk_sample(suite, "a number that must not wrap");
        chk_listed(chk_tensor(suite, dtype, CHK_SHAPE(65)), CHK_LISTING(44, 255));
        chk_operand(suite, OSM_INT64, numbers[i], 0);
        chk_own_only(suite);
    }
}

const chk_op chk_predicate_ops[] = {
    {"eq", .block = 36, CHK_POINTWISE(CHK_COMPARISON, equal), .add_cases = add_unwrapped_cases},
    {"ne", .block = 37, CHK_POINTWISE(CHK_COMPARISON, unequal)},
    {"lt", .block = 38, CHK_POINTWISE(CHK_COMPARISON, less)},
    {"le", .block = 39, CHK_POINTWISE(CHK_COMPARISON, at_most)},
    {"gt", .block = 40, CHK_POINTWISE(CHK_COMPARISON, greater), .add_cases = add_unwrapped_cases},
    {"ge", .block = 41, CHK_POINTWISE(CHK_COMPARISON, at_least)},
    {"isnan", .block = 42, CHK_POINTWISE(CHK_PREDICATE, has_nan)},
    {"logical_and", .block = 43, CHK_POINTWISE(CHK_PREDICATE, both)},
    {"logical_or", .block = 44, CHK_POINTWISE(CHK_PREDICATE, either)},
    {"logical_not", .block = 45, CHK_POINTWISE(CHK_PREDICATE, is_false)},
    {0}};
