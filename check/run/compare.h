/* Holding elements to an accuracy standard. docs/checks.md has the formulas. */
#ifndef CHK_COMPARE_H
#define CHK_COMPARE_H

#include "check/case/case.h"
#include "check/run/result.h"

typedef struct chk_rule {
    osm_dtype dtype;
    chk_standard standard;
    bool by_bits;       /* for data that is only moved */
    bool exact;         /* for Opsmith's own results, which must also meet the operator's definition */
    uint64_t ulps;      /* for CHK_ULP */
    uint64_t allowance; /* how many steps from the reference that definition permits */
    const chk_options *options; /* of the standard, or NULL */
    int output;                 /* the number by which those know it */
} chk_rule;

/* The elements that broke a limit: how many, and the first. */
typedef struct chk_offenders {
    int64_t count, index;
    _Alignas(8) char got[16];
    _Alignas(8) char expected[16];
} chk_offenders;

/* A zeroed tally has seen nothing. */
typedef struct chk_tally {
    int64_t elements;
    chk_offenders wrong; /* past a limit that every element must keep */
    chk_offenders loose; /* past one that only the whole must keep */
    double relative_error_sum;
    uint64_t max_ulp;
    uint64_t digest; /* the sum of chk_digest over blocks, if anyone takes it */
} chk_tally;

/* Compares n elements, the first of which has the flat index `first`. */
void chk_compare(const chk_rule *rule, int64_t first, int64_t n, const void *got, const void *expected,
                 chk_tally *tally);

/* Whether each part of a floating element is within `bound` of the other's, or is NaN in both. A bound of 0
 * admits nothing, and an infinite one anything. */
bool chk_is_within(osm_dtype dtype, const void *got, const void *expected, long double bound);

void chk_merge_tally(chk_tally *total, const chk_tally *part);

/* NULL if the tally passes. Otherwise the elements to show, with the limit that they broke in `why`. */
const chk_offenders *chk_find_fault(const chk_rule *rule, const chk_tally *tally, chk_text *why);

/* Describes the first of the offenders in `output`. */
void chk_show_element(const char *name, const osm_tensor *output, const chk_offenders *offenders,
                      uint8_t poison, chk_wrong_element *wrong);

#endif
