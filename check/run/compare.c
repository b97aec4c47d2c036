#include "check/run/compare.h"

#include <math.h>
#include <string.h>

typedef enum grade {
    FINE,
    LOOSE,
    WRONG
} grade;

/* Steps between two floats that are not NaN. The zeros are 0 apart. */
static uint64_t ulp_distance(const char *a, const char *b, int64_t width) {
    const uint64_t sign = (uint64_t)1 << (8 * width - 1);
    uint64_t x = 0, y = 0;
    memcpy(&x, a, (size_t)width);
    memcpy(&y, b, (size_t)width);
    if ((x & sign) != (y & sign))
        return (x & ~sign) + (y & ~sign);
    return x > y ? x - y : y - x;
}

/* For one real number, or part of a complex one, whose bits differ from the reference's. */
static grade grade_part(const chk_rule *rule, const chk_tolerance *within, const char *got,
                        const char *expected, chk_tally *tally) {
    const osm_dtype dtype = chk_dtype(rule->dtype)->part;
    const double a = (double)chk_load_one(dtype, got), g = (double)chk_load_one(dtype, expected);
    if (!isfinite(a) || !isfinite(g))
        return isnan(a) && isnan(g) && !rule->by_bits ? FINE : WRONG;
    const uint64_t ulp = ulp_distance(got, expected, chk_dtype(dtype)->width);
    /* A result that was widened is measured in the steps that it was computed in. */
    const uint64_t steps = rule->allowance > 1 && ulp > 0 ? (ulp - 1) / rule->allowance + 1 : ulp;
    tally->max_ulp = steps > tally->max_ulp ? steps : tally->max_ulp;
    /* Other bits at no distance are the other zero. */
    if (rule->by_bits || (rule->exact && (ulp == 0 || ulp > rule->allowance)))
        return WRONG;
    /* A result that was widened has not the precision that the standards ask of its new dtype. */
    if (rule->exact && rule->allowance > 1 &&
        (rule->standard == CHK_SINGLE_BM || rule->standard == CHK_MIXED_TOLERANCE))
        return FINE;
    /* The reference of a computed complex part may itself be one step off. One step from it is still within 2
     * ULP of the exact value. */
    if (chk_parts(rule->dtype) == 2 && ulp == 1 && (rule->standard == CHK_MD5 || rule->standard == CHK_EQUAL))
        return FINE;

    const double threshold = within->threshold, *limits = within->limits;
    const double error = fabs(a - g), relative = error / (fabs(g) + 1e-7);
    switch (rule->standard) {
    case CHK_MD5: return WRONG;
    case CHK_ULP: return ulp <= rule->ulps || (chk_parts(rule->dtype) == 2 && ulp == 1) ? FINE : WRONG;
    case CHK_EQUAL: return a == g ? FINE : WRONG;
    case CHK_SINGLE_BM:
        tally->relative_error_sum += relative;
        return relative >= 10 * threshold ? WRONG : relative >= threshold ? LOOSE : FINE;
    default:
        return error > limits[CHK_MAX_ERROR] && (double)ulp > limits[CHK_MAX_ULPS] * within->ulp_scale ? WRONG
               : error > limits[CHK_ATOL] + limits[CHK_RTOL] * fabs(g)                                 ? LOOSE
                                                                                                       : FINE;
    }
}

static grade grade_element(const chk_rule *rule, const chk_tolerance *within, const char *got,
                           const char *expected, chk_tally *tally) {
    const int64_t parts = chk_parts(rule->dtype), width = chk_dtype(rule->dtype)->width / parts;
    grade worst = FINE;
    for (int64_t at = 0; at < parts * width; at += width) {
        if (memcmp(got + at, expected + at, (size_t)width) == 0)
            continue;
        const grade part =
            chk_is_floating(rule->dtype) ? grade_part(rule, within, got + at, expected + at, tally) : WRONG;
        worst = part > worst ? part : worst;
    }
    return worst;
}

static void merge_offenders(chk_offenders *total, const chk_offenders *part) {
    const int64_t count = total->count + part->count;
    if (part->count > 0 && (total->count == 0 || part->index < total->index))
        *total = *part;
    total->count = count;
}

void chk_compare(const chk_rule *rule, int64_t first, int64_t n, const void *got, const void *expected,
                 chk_tally *tally) {
    const int64_t width = chk_dtype(rule->dtype)->width;
    tally->elements += n;
    if (memcmp(got, expected, (size_t)(n * width)) == 0)
        return;
    const chk_tolerance within = chk_tolerance_for(rule->options, rule->output, rule->dtype);
    for (int64_t i = 0; i < n; i++) {
        const char *a = (const char *)got + i * width, *g = (const char *)expected + i * width;
        const grade verdict = grade_element(rule, &within, a, g, tally);
        if (verdict == FINE)
            continue;
        chk_offenders one = {.count = 1, .index = first + i};
        memcpy(one.got, a, (size_t)width);
        memcpy(one.expected, g, (size_t)width);
        merge_offenders(verdict == WRONG ? &tally->wrong : &tally->loose, &one);
    }
}

bool chk_is_within(osm_dtype dtype, const void *got, const void *expected, long double bound) {
    const chk_dtype_facts *facts = chk_dtype(dtype);
    for (int64_t at = 0; at < facts->width && !isinf(bound); at += chk_dtype(facts->part)->width) {
        const long double a = chk_load_one(facts->part, (const char *)got + at),
                          g = chk_load_one(facts->part, (const char *)expected + at);
        if (!(a == g || fabsl(a - g) <= bound || (isnan(a) && isnan(g))))
            return false;
    }
    return bound > 0;
}

void chk_merge_tally(chk_tally *total, const chk_tally *part) {
    total->elements += part->elements;
    total->digest += part->digest;
    merge_offenders(&total->wrong, &part->wrong);
    merge_offenders(&total->loose, &part->loose);
    total->relative_error_sum += part->relative_error_sum;
    total->max_ulp = part->max_ulp > total->max_ulp ? part->max_ulp : total->max_ulp;
}

const chk_offenders *chk_find_fault(const chk_rule *rule, const chk_tally *tally, chk_text *why) {
    if (tally->wrong.count > 0) {
        chk_say(why, "%" PRId64 " of %" PRId64 " elements are wrong", tally->wrong.count, tally->elements);
        return &tally->wrong;
    }
    if (tally->loose.count == 0)
        return NULL;
    const chk_tolerance within = chk_tolerance_for(rule->options, rule->output, rule->dtype);
    if (rule->standard == CHK_SINGLE_BM) {
        const double mean = tally->relative_error_sum / (double)(tally->elements * chk_parts(rule->dtype));
        const double threshold = within.threshold;
        chk_say(why, "the mean relative error is %.3g, and single_bm allows less than %.3g", mean, threshold);
        return mean < threshold ? NULL : &tally->loose;
    }
    const double ratio = within.limits[CHK_MATCHED_RATIO];
    chk_say(why, "%" PRId64 " of %" PRId64 " elements are out of tolerance, and the standard allows %g%%",
            tally->loose.count, tally->elements, 100 * (1 - ratio));
    return (double)(tally->elements - tally->loose.count) / (double)tally->elements >= ratio ? NULL
                                                                                             : &tally->loose;
}

void chk_show_element(const char *name, const osm_tensor *output, const chk_offenders *offenders,
                      uint8_t poison, chk_wrong_element *wrong) {
    int64_t place[OSM_MAX_RANK], rest = offenders->index;
    for (int axis = output->rank - 1; axis >= 0; rest /= output->shape[axis--])
        place[axis] = rest % output->shape[axis];
    *wrong = (chk_wrong_element){"", offenders->index, chk_list_text(output->rank, place),
                                 chk_element_text(output->dtype, offenders->got),
                                 chk_element_text(output->dtype, offenders->expected)};
    snprintf(wrong->output, sizeof wrong->output, "%s", name);
    memcpy(wrong->expected_bytes, offenders->expected, sizeof wrong->expected_bytes);
    bool all_poison = true;
    for (int64_t byte = 0; byte < chk_dtype(output->dtype)->width; byte++)
        all_poison &= (uint8_t)offenders->got[byte] == poison;
    if (all_poison)
        chk_append(&wrong->got, " (the poison: never written)");
}
