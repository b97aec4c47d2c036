/* Under a sanitizer or an emulator, the checker's cases take too long, and OPSMITH_TEST_STEP thins them out.
 * It needs no test library. */
#ifndef TEST_SAMPLE_H
#define TEST_SAMPLE_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check/reference/bind.h"
#include "check/suite/suite.h"
#include "support.h"

typedef enum case_purpose {
    FOR_RESULT,
    FOR_GRADIENT,
    FOR_NO_ELEMENTS,
    FOR_REFUSAL,
    PURPOSES
} case_purpose;

/* How many cases there are for an operator, by dtype and purpose. */
typedef size_t case_counts[OSM_COMPLEX128 + 1][PURPOSES];

static inline size_t sample_step(void) {
    const char *setting = getenv("OPSMITH_TEST_STEP");
    const size_t step = setting ? strtoul(setting, NULL, 10) : 1;
    return step > 1 ? step : 1;
}

/* One for each operator, in the order of osm_op_at. Free them. */
static inline case_counts *new_counts(void) {
    size_t operators = 0;
    while (osm_op_at(operators))
        operators++;
    return allocate(operators * sizeof(case_counts));
}

/* The count that the case belongs to, or NULL if it names no operator or has no tensor. */
static inline size_t *count_for(case_counts *counts, const chk_case *c) {
    chk_binding binding;
    chk_text reason;
    const osm_tensor *tensor = chk_main_tensor(c);
    if (!tensor || !chk_bind(c, 0, &binding, &reason))
        return NULL;
    size_t op = 0;
    while (osm_op_at(op) != binding.call.op)
        op++;
    const case_purpose purpose = c->expects_error || binding.invalid ? FOR_REFUSAL
                                 : chk_count(tensor) == 0            ? FOR_NO_ELEMENTS
                                 : c->backward                       ? FOR_GRADIENT
                                                                     : FOR_RESULT;
    return &counts[op][tensor->dtype][purpose];
}

/* Keeps the first case of each operator, dtype and purpose, and one in a step of the others. */
static inline void keep_sample(chk_cases *cases) {
    case_counts *seen = new_counts();
    size_t kept = 0;
    for (size_t i = 0; i < cases->count; i++) {
        chk_case *c = &cases->items[i];
        size_t *count = count_for(seen, c);
        const bool is_first = !count || (*count)++ == 0;
        if (is_first || i % sample_step() == 0)
            cases->items[kept++] = *c;
        else
            chk_free_case(c);
    }
    cases->count = kept;
    free(seen);
}

/* Free them. */
static inline case_counts *counts_of(const chk_cases *cases) {
    case_counts *counts = new_counts();
    for (size_t i = 0; i < cases->count; i++) {
        size_t *count = count_for(counts, &cases->items[i]);
        if (count)
            ++*count;
    }
    return counts;
}

/* Whether the sample tries an operator in a dtype, and for each purpose that the whole suite does. A refusal
 * may be all there is: by PyTorch's rules, integers have no mean. */
static inline bool covers(const size_t *sample, const size_t *whole) {
    for (case_purpose purpose = 0; purpose < PURPOSES; purpose++)
        if (whole[purpose] > 0 && sample[purpose] == 0)
            return false;
    return sample[FOR_RESULT] + sample[FOR_REFUSAL] > 0;
}

/* Ends the program unless the sample covers each operator in each dtype that it declares. */
static inline chk_cases sample_of_suite(void) {
    chk_cases cases = {0};
    chk_build_suite(&cases);
    case_counts *whole = counts_of(&cases);
    keep_sample(&cases);
    case_counts *sample = counts_of(&cases);
    for (size_t op = 0; osm_op_at(op); op++) {
        for (osm_dtype dtype = OSM_BOOL; dtype <= OSM_COMPLEX128; dtype++) {
            if (chk_param_allows(chk_main_param(osm_op_at(op)), dtype) &&
                !covers(sample[op][dtype], whole[op][dtype])) {
                printf("the sample lacks %s of %s\n", osm_op_name(osm_op_at(op)), osm_dtype_name(dtype));
                exit(1);
            }
        }
    }
    free(whole), free(sample);
    return cases;
}

#endif
