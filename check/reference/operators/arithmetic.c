/* Sums, products and signs. */
#include <math.h>

#include "check/reference/pointwise.h"
#include "check/reference/promotion.h"

enum {
    SELF,
    OTHER
};

enum {
    COMPLEX_ULPS = 4
};

static bool is_complex(const chk_point *p) {
    return chk_parts(p->dtype) == 2;
}

static chk_exact negated(chk_exact a) {
    return (chk_exact){-a.re, -a.im};
}

static chk_exact conjugate(chk_exact a) {
    return (chk_exact){a.re, -a.im};
}

/* Real numbers stay out of complex arithmetic, in which an infinity would meet a zero. */
static chk_exact times(chk_exact a, chk_exact b) {
    return a.im == 0 && b.im == 0 ? (chk_exact){a.re * b.re}
                                  : (chk_exact){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static chk_exact over(chk_exact a, chk_exact b) {
    if (b.im == 0)
        return (chk_exact){a.re / b.re, a.im == 0 ? 0 : a.im / b.re};
    return over(times(a, conjugate(b)), (chk_exact){b.re * b.re + b.im * b.im});
}

/* a + factor * b, such that rounding it to the dtype rounds once. Below fp64 the product is exact, and a sum
 * that is not becomes its odd neighbour, which is never a tie. */
static long double fused(osm_dtype dtype, long double a, long double factor, long double b) {
    if (chk_dtype(dtype)->part == OSM_FP64)
        return fma((double)factor, (double)b, (double)a);
    const long double product = factor * b, sum = a + product, taken = sum - a;
    const long double lost = (a - (sum - taken)) + (product - taken);
    if (!isfinite(sum) || lost == 0)
        return sum;
    const long double beside = nextafterl(sum, lost > 0 ? INFINITY : -INFINITY), even = (sum + beside) / 2;
    return even == sum ? beside : sum;
}

static chk_exact add_multiple(const chk_point *p, chk_exact factor) {
    const chk_exact a = p->x[SELF], b = p->x[OTHER];
    if (!chk_is_floating(p->dtype))
        return (chk_exact){chk_wrapped(a.re) + chk_wrapped(factor.re) * chk_wrapped(b.re)};
    if (factor.im == 0)
        return (chk_exact){fused(p->dtype, a.re, factor.re, b.re),
                           is_complex(p) ? fused(p->dtype, a.im, factor.re, b.im) : 0};
    const chk_exact product = times(factor, b);
    return (chk_exact){a.re + product.re, a.im + product.im};
}

static chk_exact sum(const chk_point *p) {
    return add_multiple(p, p->factor);
}

static chk_exact difference(const chk_point *p) {
    return add_multiple(p, negated(p->factor));
}

static chk_exact sum_gradient(const chk_point *p, int input, chk_exact grad) {
    return input == SELF ? grad : times(grad, conjugate(p->factor));
}

static chk_exact difference_gradient(const chk_point *p, int input, chk_exact grad) {
    return sum_gradient(p, input, input == SELF ? grad : negated(grad));
}

static const char *number_problem(chk_call *call, osm_dtype promoted) {
    return chk_has_refused_integer(call, promoted) ? "the result's dtype cannot hold a number" : NULL;
}

/* `sign` is -1 for a difference. PyTorch tests alpha with it, and gives an unsigned dtype a negative
 * range. */
static const char *alpha_problem(chk_call *call, osm_dtype promoted, int sign) {
    const osm_dtype own = chk_dtype_of_value(&call->attributes[0]);
    if (chk_kind_of(own) > CHK_INTEGER_KIND && chk_kind_of(own) > chk_kind_of(promoted))
        return "alpha is of a higher kind than the result";
    if (chk_kind_of(promoted) != CHK_INTEGER_KIND)
        return NULL;
    const chk_dtype_facts *facts = chk_dtype(promoted);
    const bool is_torch = call->promotion != OSM_PROMOTE_NUMPY;
    const long double factor = (is_torch ? sign : 1) * chk_load_one(own, &call->attributes[0].as),
                      least = is_torch && facts->family == CHK_UNSIGNED ? -facts->greatest : facts->least;
    return factor < least || factor > facts->greatest ? "the result's dtype cannot hold alpha"
                                                      : number_problem(call, promoted);
}

static const char *sum_problem(chk_call *call, osm_dtype promoted) {
    return alpha_problem(call, promoted, 1);
}

static const char *bool_problem(chk_call *call, osm_dtype promoted) {
    return promoted == OSM_BOOL ? chk_refuse(call, OSM_ERR_DTYPE, "a bool has no negative") : NULL;
}

static const char *difference_problem(chk_call *call, osm_dtype promoted) {
    return promoted == OSM_BOOL ? bool_problem(call, promoted) : alpha_problem(call, promoted, -1);
}

static long double sum_bound(const chk_point *p, chk_exact value) {
    if (p->factor.re == 1 && p->factor.im == 0)
        return 0;
    const long double terms =
        chk_magnitude(p->x[SELF]) + chk_magnitude(p->factor) * chk_magnitude(p->x[OTHER]);
    return chk_is_moderate(p)
               ? chk_bound(p->dtype, chk_magnitude(value), 0, COMPLEX_ULPS * chk_ulp(p->dtype, terms))
               : INFINITY;
}

/* A real product or quotient in fp64 is wide enough for rounding it again to do no harm. */
static chk_exact product(const chk_point *p) {
    const chk_exact a = p->x[SELF], b = p->x[OTHER];
    if (!chk_is_floating(p->dtype))
        return (chk_exact){chk_wrapped(a.re) * chk_wrapped(b.re)};
    return is_complex(p) ? times(a, b) : (chk_exact){(double)a.re * (double)b.re};
}

static chk_exact quotient(const chk_point *p) {
    const chk_exact a = p->x[SELF], b = p->x[OTHER];
    return is_complex(p) ? over(a, b) : (chk_exact){(double)a.re / (double)b.re};
}

static chk_exact product_gradient(const chk_point *p, int input, chk_exact grad) {
    return times(grad, conjugate(p->x[input == SELF ? OTHER : SELF]));
}

static chk_exact quotient_gradient(const chk_point *p, int input, chk_exact grad) {
    const chk_exact a = conjugate(p->x[SELF]), b = conjugate(p->x[OTHER]);
    return input == SELF ? over(grad, b) : times(negated(grad), over(over(a, b), b));
}

static long double product_bound(const chk_point *p, chk_exact value) {
    return chk_is_moderate(p) ? chk_bound(p->dtype, chk_magnitude(value), COMPLEX_ULPS, 0) : INFINITY;
}

static chk_exact negative(const chk_point *p) {
    return negated(p->x[SELF]);
}

static chk_exact negative_gradient(const chk_point *p, int input, chk_exact grad) {
    (void)p, (void)input;
    return negated(grad);
}

static chk_exact sign(const chk_point *p) {
    return (chk_exact){(p->x[SELF].re > 0) - (p->x[SELF].re < 0)};
}

static chk_exact no_gradient(const chk_point *p, int input, chk_exact grad) {
    (void)p, (void)input, (void)grad;
    return (chk_exact){0};
}

static chk_exact magnitude(const chk_point *p) {
    return (chk_exact){chk_magnitude(p->x[SELF])};
}

static chk_exact magnitude_gradient(const chk_point *p, int input, chk_exact grad) {
    const chk_exact x = p->x[input];
    return times(grad, x.im == 0 ? sign(p) : over(x, magnitude(p)));
}

static long double magnitude_bound(const chk_point *p, chk_exact value) {
    return isfinite(value.re) && value.re > 0 ? chk_bound(p->dtype, value.re, 1, 0) : 0;
}

static void add_quotient_cases(chk_suite *suite, osm_dtype dtype) {
    if (dtype == OSM_FP32) {
        chk_sample(suite, "no multiplying by a reciprocal");
        chk_listed(chk_tensor(suite, dtype, CHK_SHAPE(65)), CHK_LISTING(41));
        chk_operand(suite, OSM_INT64, 41, 0);
    }
    if (chk_dtype(dtype)->family == CHK_SIGNED) {
        chk_sample(suite, "the least integer by -1 and by 0");
        chk_listed(chk_tensor(suite, dtype, CHK_SHAPE(65)), CHK_LISTING(chk_dtype(dtype)->least));
        chk_listed(chk_tensor(suite, dtype, CHK_SHAPE(65)), CHK_LISTING(-1, 0));
    }
}

const chk_op chk_arithmetic_ops[] = {
    {"add", .block = 26, CHK_POINTWISE(CHK_PROMOTED, sum, sum_gradient, sum_problem, sum_bound)},
    {"sub", .block = 27,
     CHK_POINTWISE(CHK_PROMOTED, difference, difference_gradient, difference_problem, sum_bound)},
    {"mul", .block = 28,
     CHK_POINTWISE(CHK_PRODUCT, product, product_gradient, number_problem, product_bound)},
    {"div", .block = 29,
     CHK_POINTWISE(CHK_QUOTIENT, quotient, quotient_gradient, .complex_bound = product_bound),
     .add_cases = add_quotient_cases},
    {"neg", .block = 30, CHK_POINTWISE(CHK_PROMOTED, negative, negative_gradient, bool_problem)},
    {"abs", .block = 31,
     CHK_POINTWISE(CHK_MAGNITUDE, magnitude, magnitude_gradient, .complex_bound = magnitude_bound)},
    {"sign", .block = 32, CHK_POINTWISE(CHK_PROMOTED, sign, no_gradient)},
    {0}};
