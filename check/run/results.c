#include "check/run/results.h"

#include <math.h>

#include "check/base/checksum.h"
#include "check/run/compare.h"

/* Without floating inputs, PyTorch's default dtype stands for theirs. */
static bool is_named_by(const chk_case *c, int output, osm_dtype dtype) {
    bool has_floats = false;
    for (int a = chk_next_tensor(c, -1); a >= 0; a = chk_next_tensor(c, a)) {
        if (chk_dtype(c->args[a].layout.dtype)->part == chk_dtype(dtype)->part)
            return true;
        has_floats |= chk_is_floating(c->args[a].layout.dtype);
    }
    return chk_override_for(c->options, output) == chk_row_of(dtype) || (!has_floats && dtype == OSM_FP32);
}

bool chk_judge_layout(const chk_comparison *each, chk_result *result) {
    const chk_dtype_facts *got = chk_dtype(each->got->dtype), *expected = chk_dtype(each->expected->dtype);
    const bool rounds = chk_is_floating(each->got->dtype) && got->family == expected->family &&
                        got->width < expected->width && is_named_by(each->c, each->output, each->got->dtype);
    result->fault = CHK_WRONG_VALUE;
    return (rounds || chk_require_dtype(each->name, each->got, each->expected->dtype, &result->message)) &&
           chk_require_shape(each->name, each->got, each->expected, &result->message);
}

/* The real numbers of a block of a floating tensor. */
static void load_parts(const osm_tensor *tensor, int64_t begin, int64_t n, double *parts) {
    const chk_shape shape = chk_shape_of(tensor);
    chk_block block;
    chk_load(chk_dtype(tensor->dtype)->part, chk_read(tensor, &shape, begin, n, &block),
             n * chk_parts(tensor->dtype), parts);
}

const void *chk_read_rounded(const osm_tensor *tensor, osm_dtype dtype, int64_t begin, int64_t n,
                             chk_block *block) {
    const chk_shape shape = chk_shape_of(tensor);
    if (tensor->dtype == dtype)
        return chk_read(tensor, &shape, begin, n, block);
    double parts[2 * CHK_BLOCK];
    load_parts(tensor, begin, n, parts);
    chk_store(chk_dtype(dtype)->part, parts, n * chk_parts(dtype), block->bytes);
    return block->bytes;
}

void chk_load_rounded(const osm_tensor *tensor, osm_dtype dtype, int64_t begin, int64_t n, double *parts) {
    chk_block block;
    chk_load(chk_dtype(dtype)->part, chk_read_rounded(tensor, dtype, begin, n, &block), n * chk_parts(dtype),
             parts);
}

/* The worst relative error, and the sums of the relative and of the squared errors. */
typedef struct errors {
    double of[CHK_RATIOS];
} errors;

static void add_error(errors *e, double value, double truth) {
    const double error = fabs(value - truth), relative = error / (fabs(truth) + 1e-7);
    e->of[CHK_MAX_RELATIVE] = fmax(e->of[CHK_MAX_RELATIVE], relative);
    e->of[CHK_MEAN_RELATIVE] += relative;
    e->of[CHK_ROOT_MEAN_SQUARE] += error * error;
}

static double measure(const errors *e, chk_ratio ratio, double count) {
    return ratio == CHK_MAX_RELATIVE    ? e->of[ratio]
           : ratio == CHK_MEAN_RELATIVE ? e->of[ratio] / count
                                        : sqrt(e->of[ratio] / count);
}

static bool is_same(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

/* Where any of the three is not finite, the result must be one of the other two, or finite like the truth. */
static bool judge_by_ratios(const chk_comparison *each, chk_result *result) {
    static const char *const words[CHK_RATIOS] = {"largest relative", "mean relative", "root mean square"};
    const int64_t count = chk_count(each->got), parts = chk_parts(each->got->dtype);
    double got[2 * CHK_BLOCK], second[2 * CHK_BLOCK], truth[2 * CHK_BLOCK], measured = 0;
    errors ours = {0}, theirs = {0}, rounding = {0};
    for (int64_t begin = 0; begin < count; begin += CHK_BLOCK) {
        const int64_t n = chk_min(CHK_BLOCK, count - begin);
        load_parts(each->got, begin, n, got);
        load_parts(each->precise, begin, n, truth);
        chk_load_rounded(each->expected, each->got->dtype, begin, n, second);
        for (int64_t i = 0; i < n * parts; i++) {
            if (isfinite(got[i]) && isfinite(truth[i])) {
                add_error(&ours, got[i], truth[i]);
                add_error(&theirs, isfinite(second[i]) ? second[i] : truth[i], truth[i]);
                const long double step = chk_ulp(chk_dtype(each->got->dtype)->part, fabs(truth[i]));
                /* Rounding errs by half a step, and by a whole one against a truth that was rounded too. */
                const long double allowed = got[i] == truth[i]           ? 0
                                            : fmodl(truth[i], step) == 0 ? step
                                                                         : step / 2;
                add_error(&rounding, truth[i] + (double)allowed, truth[i]);
                measured++;
            } else if (!is_same(got[i], truth[i]) && !is_same(got[i], second[i])) {
                return chk_say(&result->message, "%s: element %" PRId64 " is %g; expected %g", each->name,
                               begin + i / parts, got[i], truth[i]);
            }
        }
    }
    for (chk_ratio ratio = 0; ratio < CHK_RATIOS && measured > 0; ratio++) {
        const double error = measure(&ours, ratio, measured),
                     usual = fmax(measure(&theirs, ratio, measured), 0x1p-14);
        /* A reference that rounds its wider run too shows no error, and a right result may be a step from
         * it. */
        if (error > usual * chk_ratio_for(each->c->options, ratio) &&
            error > measure(&rounding, ratio, measured))
            return chk_say(&result->message,
                           "%s: the %s error is %.3g, or %.3g times the second implementation's; %s is %g",
                           each->name, words[ratio], error, error / usual, chk_ratio_name(ratio),
                           chk_ratio_for(each->c->options, ratio));
    }
    return true;
}

uint64_t chk_digest_result(const osm_tensor *got, int output) {
    const int64_t count = chk_count(got);
    uint64_t digest = 0;
    for (int64_t begin = 0; begin < count; begin += CHK_BLOCK) {
        const int64_t n = chk_min(CHK_BLOCK, count - begin);
        chk_block block;
        digest += chk_digest((uint64_t)(begin + output), chk_read_rounded(got, got->dtype, begin, n, &block),
                             (size_t)(n * chk_dtype(got->dtype)->width));
    }
    return digest;
}

bool chk_judge_values(const chk_comparison *each, chk_result *result) {
    const osm_tensor *got = each->got;
    const chk_case *c = each->c;
    const chk_rule rule = {
        got->dtype,      c->standard,           each->by_bits && got->dtype == each->expected->dtype,
        .ulps = c->ulps, .options = c->options, .output = each->output};
    const int64_t count = chk_count(got);
    chk_tally tally = {0};
    for (int64_t begin = 0; begin < count; begin += CHK_BLOCK) {
        const int64_t n = chk_min(CHK_BLOCK, count - begin);
        chk_block blocks[2];
        const void *elements = chk_read_rounded(got, got->dtype, begin, n, &blocks[0]);
        chk_compare(&rule, begin, n, elements,
                    chk_read_rounded(each->expected, got->dtype, begin, n, &blocks[1]), &tally);
    }
    result->fault = CHK_WRONG_VALUE;
    result->checked += count;
    result->max_ulp = tally.max_ulp > result->max_ulp ? tally.max_ulp : result->max_ulp;
    if (each->precise && chk_is_floating(got->dtype))
        return judge_by_ratios(each, result);
    chk_text why;
    const chk_offenders *offenders = chk_find_fault(&rule, &tally, &why);
    if (offenders)
        chk_show_element(each->name, got, offenders, each->poison, &result->wrong);
    return !offenders || chk_say(&result->message, "%s: %s", each->name, why.text);
}
