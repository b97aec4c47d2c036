/* Holding whole results to those of a reference that is not the checker's own. */
#ifndef CHK_RESULTS_H
#define CHK_RESULTS_H

#include "check/case/case.h"
#include "check/run/result.h"

/* No larger a result is worth further runs of the reference, and the memory for them. */
enum {
    CHK_MOST_RERUN = 1 << 24
};

typedef struct chk_comparison {
    const chk_case *c;
    int output;
    const char *name;
    const osm_tensor *got, *expected;
    /* For cv_fused_double_benchmark, where `expected` is the second implementation's. Otherwise NULL. */
    const osm_tensor *precise;
    bool by_bits; /* if the two have one dtype */
    uint8_t poison;
    bool as_written;
    /* Runs the reference again, in its own or a wider precision, on inputs with that nudge (see chk_setting).
     * The result lasts until the next run. False if it gives none. May be NULL. */
    bool (*rerun)(void *reference, int output, int nudge, bool is_wider, osm_tensor *result);
    void *reference;
} chk_comparison;

/* Whether the result has the reference's shape, and a dtype that it may have: the reference's, or a narrower
 * one of that family which the case itself names. So a target cannot choose its own tolerance. */
bool chk_judge_layout(const chk_comparison *comparison, chk_result *result);

/* Under the case's standard, with the reference rounded to the result's dtype. Adds to the counts. */
bool chk_judge_values(const chk_comparison *comparison, chk_result *result);

/* n elements from `begin` on, rounded to a dtype of their kind: packed, and as their real numbers. */
const void *chk_read_rounded(const osm_tensor *tensor, osm_dtype dtype, int64_t begin, int64_t n,
                             chk_block *block);
void chk_load_rounded(const osm_tensor *tensor, osm_dtype dtype, int64_t begin, int64_t n, double *parts);

/* Of its bits, whatever its layout. */
uint64_t chk_digest_result(const osm_tensor *got, int output);

#endif
