#include "check/run/scale.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "check/run/compare.h"

/* A lone element may be this many times further off than the result as a whole. */
enum {
    OUTLIER = 4
};

/* Shares of the result's scale. */
typedef struct limits {
    chk_step step;
    double each, overall;
} limits;

double chk_terms_of(const chk_comparison *each) {
    const chk_case *c = each->c;
    int64_t terms = 1;
    for (int a = chk_next_tensor(c, -1); a >= 0; a = chk_next_tensor(c, a)) {
        const osm_tensor *input = &c->args[a].layout;
        terms = chk_max(terms, chk_count(input) / chk_max(chk_count(each->got), 1));
        for (int axis = 0; axis < input->rank; axis++)
            terms = chk_max(terms, input->shape[axis]);
    }
    return (double)terms;
}

int chk_fewest_digits(const chk_comparison *each) {
    const chk_case *c = each->c;
    int64_t digits = chk_dtype(each->got->dtype)->digits;
    for (int a = chk_next_tensor(c, -1); a >= 0; a = chk_next_tensor(c, a))
        if (chk_is_floating(c->args[a].layout.dtype) || c->args[a].fp8)
            digits = chk_min(digits, c->args[a].fp8 ? 4 : chk_dtype(c->args[a].layout.dtype)->digits);
    return (int)digits;
}

/* A sum that is taken one term at a time errs like a random walk, and a very long one also loses its smallest
 * terms. */
double chk_fp32_precision(const chk_comparison *each) {
    const double terms = chk_terms_of(each);
    return 0x1p-16 * fmin(64, fmax(1, fmax(sqrt(terms) / 16, terms / 2048)));
}

static limits scale_limits(const chk_comparison *each) {
    const chk_tolerance within = chk_tolerance_for(each->c->options, each->output, each->got->dtype);
    /* The double benchmark has no relative tolerance, so it is only kept from gross errors. */
    const double relative =
        chk_has_two_benchmarks(each->c) ? 0x1p-5 : fmax(within.limits[CHK_RTOL], 2 * within.threshold);
    return (limits){CHK_SCALE_STEP, OUTLIER * relative, relative};
}

/* False where the scale is all that can be asked. */
static bool precision_limits(const chk_comparison *each, limits *found) {
    const int digits = chk_dtype(each->got->dtype)->digits;
    if (!each->c->has_default_standard || digits > FLT_MANT_DIG || chk_fewest_digits(each) < digits)
        return false;
    *found = digits == FLT_MANT_DIG ? (limits){CHK_PRECISION_STEP, chk_fp32_precision(each), INFINITY}
                                    : (limits){CHK_PRECISION_STEP, INFINITY, ldexp(1, 1 - digits)};
    return true;
}

/* The root mean square of the reference's finite numbers, less the zeros, which would dilute it. */
static long double scale_of(const chk_comparison *each, int64_t *counted) {
    const int64_t count = chk_count(each->got), parts = chk_parts(each->got->dtype);
    long double squares = 0;
    double expected[2 * CHK_BLOCK];
    for (int64_t begin = 0; begin < count; begin += CHK_BLOCK) {
        const int64_t n = chk_min(CHK_BLOCK, count - begin);
        chk_load_rounded(each->expected, each->got->dtype, begin, n, expected);
        for (int64_t i = 0; i < n * parts; i++) {
            if (isfinite(expected[i]) && expected[i] != 0) {
                squares += (long double)expected[i] * expected[i];
                ++*counted;
            }
        }
    }
    return *counted > 0 ? sqrtl(squares / *counted) : 0;
}

typedef struct errors {
    long double squares;
    double worst; /* as a share of the scale, or of its element's size if that is greater */
    int64_t worst_index;
} errors;

static errors measure(const chk_comparison *each, double scale) {
    const osm_dtype dtype = each->got->dtype, part = chk_dtype(dtype)->part;
    const int64_t count = chk_count(each->got), parts = chk_parts(dtype);
    const double flushed = part == OSM_FP64 ? DBL_MIN : FLT_MIN; /* many devices have no such subnormals */
    double got[2 * CHK_BLOCK], expected[2 * CHK_BLOCK];
    errors found = {0};
    for (int64_t begin = 0; begin < count; begin += CHK_BLOCK) {
        const int64_t n = chk_min(CHK_BLOCK, count - begin);
        chk_load_rounded(each->got, dtype, begin, n, got);
        chk_load_rounded(each->expected, dtype, begin, n, expected);
        for (int64_t i = 0; i < n * parts; i++) {
            const double error = fabs(got[i] - expected[i]),
                         size = fmax(fabs(expected[i]), fabs(expected[i ^ (parts - 1)]));
            if (!isfinite(error) || error <= flushed || error <= CHK_FREE_ULPS * chk_ulp(part, size))
                continue; /* the standard has judged what is not finite */
            found.squares += (long double)error * error;
            if (error / fmax(size, scale) > found.worst) {
                found.worst = error / fmax(size, scale);
                found.worst_index = begin + i / parts;
            }
        }
    }
    return found;
}

static void show_worst(const chk_comparison *each, int64_t index, chk_result *result) {
    const osm_dtype dtype = each->got->dtype;
    chk_offenders worst = {.count = 1, .index = index};
    chk_block block;
    memcpy(worst.got, chk_read_rounded(each->got, dtype, index, 1, &block), (size_t)chk_dtype(dtype)->width);
    memcpy(worst.expected, chk_read_rounded(each->expected, dtype, index, 1, &block),
           (size_t)chk_dtype(dtype)->width);
    chk_show_element(each->name, each->got, &worst, each->poison, &result->wrong);
}

bool chk_judge_scale(const chk_comparison *each, chk_result *result) {
    int64_t counted = 0;
    const long double scale = scale_of(each, &counted);
    if (counted == 0) /* nothing gives a scale, so the standard's absolute tolerance stands */
        return true;
    const errors found = measure(each, (double)scale);
    const double overall = (double)(sqrtl(found.squares / counted) / scale);
    limits steps[2] = {scale_limits(each)};
    const int count = 1 + precision_limits(each, &steps[1]);
    for (const limits *most = steps; most < steps + count; most++) {
        const bool is_overall = overall > most->overall;
        if (!is_overall && found.worst <= most->each)
            continue;
        result->step = most->step;
        show_worst(each, found.worst_index, result);
        return chk_say(&result->message,
                       "%s: %s is %.3g of the result's scale, which is %.3Lg; %.3g is allowed", each->name,
                       is_overall ? "the root mean square error" : "the largest error",
                       is_overall ? overall : found.worst, scale, is_overall ? most->overall : most->each);
    }
    return true;
}
