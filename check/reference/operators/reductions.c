/* Sums and extremes along axes. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "check/reference/promotion.h"
#include "check/reference/reduction.h"
#include "check/reference/samples.h"

static osm_dtype sum_dtype(const chk_call *call, osm_dtype self) {
    const bool stays_unsigned =
        call->promotion == OSM_PROMOTE_NUMPY && chk_dtype(self)->family == CHK_UNSIGNED;
    return chk_is_floating(self) ? self : stays_unsigned ? OSM_UINT64 : OSM_INT64;
}

static osm_dtype mean_dtype(const chk_call *call, osm_dtype self) {
    return chk_is_floating(self) || call->promotion == OSM_PROMOTE_NUMPY ? chk_quotient_dtype(call, self)
                                                                         : OSM_NO_DTYPE;
}

static osm_dtype own_dtype(const chk_call *call, osm_dtype self) {
    (void)call;
    return self;
}

static osm_dtype index_dtype(const chk_call *call, osm_dtype self) {
    (void)call, (void)self;
    return OSM_INT64;
}

/* Knuth's two-sum finds what an addition loses. */
static void add_part(chk_fold *fold, int part, long double x) {
    chk_sum *sum = &fold->parts[part];
    if (!isfinite(x)) {
        sum->beyond += (double)x;
        return;
    }
    const long double high = sum->high + x, taken = high - sum->high;
    sum->low += (sum->high - (high - taken)) + (x - taken);
    sum->high = high;
    fold->magnitudes += fabsl(x);
}

static void take_term(chk_fold *fold, chk_exact x) {
    if (!chk_is_floating(fold->dtype)) {
        fold->wrapped += chk_wrapped(x.re);
        return;
    }
    add_part(fold, 0, x.re);
    if (x.im != 0)
        add_part(fold, 1, x.im);
}

static long double total(const chk_sum *sum) {
    return sum->beyond != 0 ? sum->beyond : sum->high + sum->low;
}

static chk_exact sum(const chk_fold *fold) {
    return chk_is_floating(fold->dtype) ? (chk_exact){total(&fold->parts[0]), total(&fold->parts[1])}
                                        : (chk_exact){fold->wrapped};
}

static chk_exact shared_among(int64_t count, chk_exact x) {
    return (chk_exact){x.re / count, x.im / count};
}

static chk_exact mean(const chk_fold *fold) {
    return shared_among(fold->count, sum(fold));
}

/* One step, and what an accumulator of fp64, or for fp64 of two, may lose. That may overflow on the way. */
static long double bound_of_share(const chk_fold *fold, int64_t count) {
    if (fold->magnitudes == 0 || fold->magnitudes > DBL_MAX)
        return fold->magnitudes == 0 ? 0 : INFINITY;
    const long double lost = chk_dtype(fold->dtype)->part == OSM_FP64 ? 0x1p-90L : 0x1p-44L;
    const long double size = fmaxl(fabsl(fold->parts[0].high), fabsl(fold->parts[1].high));
    return chk_bound(fold->dtype, size / count, 1, lost * fold->magnitudes / count);
}

static long double sum_bound(const chk_fold *fold) {
    return bound_of_share(fold, 1);
}

static long double mean_bound(const chk_fold *fold) {
    return bound_of_share(fold, fold->count);
}

static chk_exact sum_gradient(const chk_fold *fold, chk_exact x, chk_exact grad) {
    (void)fold, (void)x;
    return grad;
}

static chk_exact mean_gradient(const chk_fold *fold, chk_exact x, chk_exact grad) {
    (void)x;
    return shared_among(fold->count, grad);
}

static void take_best(chk_fold *fold, long double x, long double best) {
    const bool is_new = fold->count == 0 || (best != fold->best && !isnan(fold->best));
    fold->place = is_new ? fold->count : fold->place;
    fold->ties = is_new ? 1 : fold->ties + (x == best);
    fold->best = fold->count == 0 ? x : best;
}

static void take_greatest(chk_fold *fold, chk_exact x) {
    take_best(fold, x.re, chk_maximum(fold->best, x.re));
}

static void take_least(chk_fold *fold, chk_exact x) {
    take_best(fold, x.re, chk_minimum(fold->best, x.re));
}

static chk_exact best(const chk_fold *fold) {
    return (chk_exact){fold->best};
}

static chk_exact place_of_best(const chk_fold *fold) {
    return (chk_exact){fold->place};
}

static chk_exact best_gradient(const chk_fold *fold, chk_exact x, chk_exact grad) {
    return isnan(fold->best)    ? (chk_exact){NAN}
           : x.re == fold->best ? shared_among(fold->ties, grad)
                                : (chk_exact){0};
}

static osm_dtype truth_dtype(const chk_call *call, osm_dtype self) {
    (void)call, (void)self;
    return OSM_BOOL;
}

static void count_true(chk_fold *fold, chk_exact x) {
    fold->ties += x.re != 0 || x.im != 0;
}

static chk_exact any_is_true(const chk_fold *fold) {
    return (chk_exact){fold->ties > 0};
}

static chk_exact all_are_true(const chk_fold *fold) {
    return (chk_exact){fold->ties == fold->count};
}

/* Most terms decide nothing, so that the answers differ, and some come late. */
static void add_rare_truths(chk_suite *suite, osm_dtype dtype, long double usual) {
    const struct {
        chk_shape shape;
        int64_t dim, period;
    } samples[] = {{CHK_SHAPE(67, 5), 1, 13},  {CHK_SHAPE(19, 70), 1, 131}, {CHK_SHAPE(7, 600), 1, 1283},
                   {CHK_SHAPE(9, 131), 0, 17}, {CHK_SHAPE(40, 7), 0, 101},  {CHK_SHAPE(2, 3, 9001), 1, 7},
                   {CHK_SHAPE(9001), 0, 9001}, {CHK_SHAPE(9000), 0, 9001},  {CHK_SHAPE(272483), 0, 272483}};
    for (size_t i = 0; i < CHK_LENGTH(samples) - !chk_stands_for_width(dtype); i++) {
        long double *values = chk_allocate((size_t)samples[i].period, sizeof *values);
        for (int64_t each = 0; each < samples[i].period; each++)
            values[each] = each + 1 < samples[i].period ? usual : 1 - usual;
        chk_sample(suite, "few terms that decide");
        chk_listed(chk_tensor(suite, dtype, samples[i].shape), (size_t)samples[i].period, values);
        chk_ints(suite, 1, &samples[i].dim);
        free(values);
    }
}

static void add_mostly_false(chk_suite *suite, osm_dtype dtype) {
    add_rare_truths(suite, dtype, 0);
}

static void add_mostly_true(chk_suite *suite, osm_dtype dtype) {
    add_rare_truths(suite, dtype, 1);
}

static void add_long_sum(chk_suite *suite, osm_dtype dtype) {
    if (dtype != OSM_FP32)
        return;
    chk_sample(suite, "more ones than fp32 can count");
    chk_expanded(chk_uniform(chk_tensor(suite, dtype, CHK_SHAPE((1 << 24) + 64, 2)), 1, 1), 0);
    chk_ints(suite, 1, (int64_t[]){0});
}

const chk_op chk_reduction_ops[] = {
    {"sum", .block = 46, CHK_REDUCTION(sum_dtype, take_term, sum, sum_gradient, sum_bound),
     .add_cases = add_long_sum},
    {"mean", .block = 47, CHK_REDUCTION(mean_dtype, take_term, mean, mean_gradient, mean_bound)},
    {"amax", .block = 48,
     CHK_REDUCTION(own_dtype, take_greatest, best, best_gradient, .needs_elements = true)},
    {"amin", .block = 49, CHK_REDUCTION(own_dtype, take_least, best, best_gradient, .needs_elements = true)},
    {"argmax", .block = 50, CHK_REDUCTION(index_dtype, take_greatest, place_of_best, .needs_elements = true)},
    {"cumsum", .block = 51, CHK_REDUCTION(sum_dtype, take_term, sum, .bound = sum_bound, .scans = true)},
    {"argmin", .block = 64, CHK_REDUCTION(index_dtype, take_least, place_of_best, .needs_elements = true)},
    {"any", .block = 65, CHK_REDUCTION(truth_dtype, count_true, any_is_true), .add_cases = add_mostly_false},
    {"all", .block = 66, CHK_REDUCTION(truth_dtype, count_true, all_are_true), .add_cases = add_mostly_true},
    {0}};
