/* The numbers behind the accuracy standards, and the options that replace them. */
#ifndef CHK_LIMITS_H
#define CHK_LIMITS_H

#include "check/base/fp8.h"
#include "check/base/numbers.h"

enum {
    CHK_MAX_RESULTS = 64
};

/* A floating dtype's line in the table of limits. */
typedef enum chk_row {
    CHK_NO_ROW,
    CHK_ROW_E4M3 = CHK_E4M3,
    CHK_ROW_E5M2 = CHK_E5M2,
    CHK_ROW_BF16,
    CHK_ROW_FP16,
    CHK_ROW_FP32,
    CHK_ROW_FP64,
    CHK_ROWS
} chk_row;

/* mixed_tolerance_bm's */
typedef enum chk_limit {
    CHK_RTOL,
    CHK_ATOL,
    CHK_MATCHED_RATIO,
    CHK_MAX_ERROR,
    CHK_MAX_ULPS,
    CHK_LIMITS
} chk_limit;

/* cv_fused_double_benchmark's */
typedef enum chk_ratio {
    CHK_MAX_RELATIVE,
    CHK_MEAN_RELATIVE,
    CHK_ROOT_MEAN_SQUARE,
    CHK_RATIOS
} chk_ratio;

typedef struct chk_option {
    bool is_given;
    double value;
} chk_option;

/* Zeroed, it changes nothing. */
typedef struct chk_options {
    chk_option limits[CHK_ROWS][CHK_LIMITS], ratios[CHK_RATIOS];
    uint8_t rows[CHK_MAX_RESULTS]; /* for each output: the chk_row that judges it, if not its own */
} chk_options;

/* What one output is held to. */
typedef struct chk_tolerance {
    double threshold; /* single_bm's */
    double limits[CHK_LIMITS];
    double ulp_scale; /* a step of the row's dtype, in steps of the output's */
} chk_tolerance;

chk_row chk_row_of(osm_dtype dtype);
chk_row chk_row_named(const char *name);
const char *chk_row_name(chk_row row);

/* As the options are spelt, less any dtype before them. */
const char *chk_limit_name(chk_limit limit);
const char *chk_ratio_name(chk_ratio ratio);

/* For the rest, `options` may be NULL. */
chk_row chk_override_for(const chk_options *options, int output);

/* Zeroed for a dtype that is not floating. */
chk_tolerance chk_tolerance_for(const chk_options *options, int output, osm_dtype dtype);

double chk_ratio_for(const chk_options *options, chk_ratio ratio);

#endif
