#include "check/run/noise.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "check/run/scale.h"

enum {
    NUDGES = 3,
    /* So few numbers are too small a sample of the reference's own error. */
    FEW_NUMBERS = 32
};

/* All the real numbers of a tensor, rounded to `dtype`. Free them. */
static double *numbers_of(const osm_tensor *tensor, osm_dtype dtype) {
    const int64_t count = chk_count(tensor), parts = chk_parts(dtype);
    double *numbers = chk_allocate((size_t)(count * parts), sizeof *numbers);
    for (int64_t begin = 0; begin < count; begin += CHK_BLOCK)
        chk_load_rounded(tensor, dtype, begin, chk_min(CHK_BLOCK, count - begin), numbers + begin * parts);
    return numbers;
}

/* NULL if the reference gives no such run. */
static double *rerun(const chk_comparison *each, int nudge, bool is_wider) {
    osm_tensor again;
    const bool is_alike = each->rerun(each->reference, each->output, nudge, is_wider, &again) &&
                          chk_same_shape(&again, each->got) &&
                          chk_kind_of(again.dtype) == chk_kind_of(each->got->dtype);
    return is_alike ? numbers_of(&again, again.dtype) : NULL;
}

/* How far each number moves under a nudge. Only the smaller move of each opposite pair counts. That is 0 at a
 * jump, such as round's at 2.5, where a kernel must take the right side. Free them. */
static double *moves_of(const chk_comparison *each, const double *truth, int64_t numbers) {
    double *moves = chk_allocate((size_t)numbers, sizeof *moves);
    for (int nudge = 1; nudge <= NUDGES; nudge++) {
        double *up = rerun(each, nudge, true), *down = up ? rerun(each, -nudge, true) : NULL;
        for (int64_t i = 0; down && i < numbers; i++) {
            const double move = fmin(fabs(up[i] - truth[i]), fabs(down[i] - truth[i]));
            moves[i] = isfinite(move) ? fmax(moves[i], move) : moves[i];
        }
        free(up);
        free(down);
    }
    return moves;
}

/* What a kernel's own roundings may come to, if it works in fp32 or better. For a result of 16 bits it may
 * instead round every step to those, as long as that could not hide a factor of 1.05. */
static void allow_for_roundings(const chk_comparison *each, const double *truth, int64_t numbers,
                                double usual, double *allowed) {
    const int digits = chk_dtype(each->got->dtype)->digits, working = (int)chk_max(digits, FLT_MANT_DIG);
    const double factor = ldexp(16 + 4 * sqrt(chk_terms_of(each)), chk_fewest_digits(each) - working),
                 least = ldexp(chk_fp32_precision(each), FLT_MANT_DIG - working);
    double *moves = moves_of(each, truth, numbers);
    for (int64_t i = 0; i < numbers; i++) {
        const double size = fmax(fabs(truth[i]), usual), most = numbers <= FEW_NUMBERS ? INFINITY : size / 32;
        allowed[i] = fmax(allowed[i], fmax(least * size, factor * moves[i]));
        allowed[i] = fmax(allowed[i], digits < working ? fmin(2 * moves[i], most) : 0);
    }
    free(moves);
}

/* The geometric mean of the finite sizes other than 0, which a few huge ones hardly move. */
static double usual_size(const double *truth, int64_t numbers) {
    double logarithms = 0, counted = 0;
    for (int64_t i = 0; i < numbers; i++) {
        if (isfinite(truth[i]) && truth[i] != 0) {
            logarithms += log2(fabs(truth[i]));
            counted++;
        }
    }
    return counted > 0 ? exp2(logarithms / counted) : 0;
}

/* Each number gets its own error, and a share of the whole result's: another kernel rounds as often, but not
 * in the same places. False if the two runs are of one size and yet unrelated. */
static bool allow_for_own_error(const double *expected, const double *truth, int64_t numbers, double usual,
                                double *allowed) {
    long double errors = 0, truths = 0;
    int64_t counted = 0;
    for (int64_t i = 0; i < numbers; i++) {
        const long double error = (long double)expected[i] - truth[i];
        if (!isfinite(error))
            continue;
        counted++;
        errors += error * error;
        truths += (long double)truth[i] * truth[i];
    }
    /* A few huge numbers must not lend their errors to the usual ones. */
    const long double error = sqrtl(errors / counted), size = sqrtl(truths / counted);
    for (int64_t i = 0; i < numbers; i++)
        allowed[i] = fmax(2 * fabs(expected[i] - truth[i]),
                          (double)(4 * error * fminl(1, fmaxl(fabs(truth[i]), usual) / size)));
    return numbers <= FEW_NUMBERS || !(error > size / 2 && error < 4 * size);
}

/* What is left of terms that cancelled has their errors, however small it is. No nudge shows that if it moves
 * the terms alike, but the reference's errors in its smaller numbers do. Their mean is taken, which one wild
 * number hardly raises, and the largest of many such errors comes to nearly twenty times that. */
static void allow_for_cancelling(const double *expected, const double *truth, int64_t numbers, double usual,
                                 double *allowed) {
    double errors = 0, counted = 0;
    for (int64_t i = 0; i < numbers; i++) {
        if (fabs(truth[i]) <= usual && isfinite(expected[i])) {
            errors += fabs(expected[i] - truth[i]);
            counted++;
        }
    }
    for (int64_t i = 0; i < numbers && counted > 0; i++)
        allowed[i] = fmax(allowed[i], 24 * errors / counted);
}

/* In a few numbers the reference may be nearly right by luck, so its error is taken on other inputs too. */
static void allow_for_nudged_errors(const chk_comparison *each, int64_t numbers, double *allowed) {
    for (int nudge = -NUDGES; nudge <= NUDGES; nudge += nudge == -1 ? 2 : 1) {
        double *own = rerun(each, nudge, false), *truth = own ? rerun(each, nudge, true) : NULL;
        for (int64_t i = 0; truth && i < numbers; i++)
            if (isfinite(own[i] - truth[i]))
                allowed[i] = fmax(allowed[i], 2 * fabs(own[i] - truth[i]));
        free(own);
        free(truth);
    }
}

static bool is_same(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

/* `rounded` is the truth in the result's dtype. */
static bool is_excused(double got, double expected, double rounded, double allowed, bool is_variant) {
    if (is_same(got, rounded))
        return true;
    if (is_variant && isnan(expected) && isinf(got)) /* as a running mean makes NaN of an infinity */
        return true;
    if (!isfinite(expected) || !isfinite(rounded)) /* a variant may overflow in one precision alone */
        return is_variant && !is_same(expected, rounded);
    return fabs(got - expected) <= allowed;
}

chk_excuse chk_excuse_noise(const chk_comparison *each, osm_tensor *excused) {
    const osm_dtype dtype = each->got->dtype, part = chk_dtype(dtype)->part;
    const chk_shape shape = chk_shape_of(each->got);
    const int64_t numbers = chk_count(each->got) * chk_parts(dtype), width = chk_dtype(part)->width;
    double *truth = each->rerun && numbers <= CHK_MOST_RERUN ? rerun(each, 0, true) : NULL;
    if (!truth)
        return CHK_NO_EXCUSE;
    double *got = numbers_of(each->got, dtype), *expected = numbers_of(each->expected, dtype),
           *allowed = chk_allocate((size_t)numbers, sizeof *allowed);
    const double usual = usual_size(truth, numbers);
    const bool are_related = allow_for_own_error(expected, truth, numbers, usual, allowed);
    if (are_related) {
        allow_for_roundings(each, truth, numbers, usual, allowed);
        if (numbers <= FEW_NUMBERS)
            allow_for_nudged_errors(each, numbers, allowed);
        else if (chk_fewest_digits(each) >= FLT_MANT_DIG) /* 16 bits are mostly computed in more */
            allow_for_cancelling(expected, truth, numbers, usual, allowed);
        *excused = chk_dense(dtype, &shape);
        excused->data = chk_allocate((size_t)numbers, (size_t)width);
        chk_store(part, truth, numbers, excused->data);
        chk_load(part, excused->data, numbers, truth);
        for (int64_t i = 0; i < numbers; i++)
            if (is_excused(got[i], expected[i], truth[i], allowed[i], each->c->is_variant))
                expected[i] = got[i];
        chk_store(part, expected, numbers, excused->data);
    }
    free(truth);
    free(got);
    free(expected);
    free(allowed);
    return are_related ? CHK_EXCUSED : CHK_UNDETERMINED;
}
