#include "check/case/limits.h"

#include <math.h>

static const struct {
    osm_dtype dtype;
    int digits;
    chk_tolerance usual;
} table[CHK_ROWS] = {
    [CHK_ROW_E4M3] = {OSM_NO_DTYPE, 4, {0x1p-3, {0.125, 0.125, 0.99, 0.5, 32}}},
    [CHK_ROW_E5M2] = {OSM_NO_DTYPE, 3, {0x1p-2, {0.25, 0.25, 0.99, 1.0, 32}}},
    [CHK_ROW_BF16] = {OSM_BF16, 8, {0x1p-7, {1.56e-2, 1.56e-2, 0.99, 1.0, 32}}},
    [CHK_ROW_FP16] = {OSM_FP16, 11, {0x1p-10, {1.95e-3, 1.95e-3, 0.99, 0.1, 32}}},
    [CHK_ROW_FP32] = {OSM_FP32, 24, {0x1p-13, {9.77e-4, 1.53e-5, 0.99, 0.01, 32}}},
    [CHK_ROW_FP64] = {OSM_FP64, 53, {0x1p-42, {0x1p-39, 0x1p-45, 0.99, 0x1p-36, 32}}},
};

chk_row chk_row_of(osm_dtype dtype) {
    for (chk_row row = CHK_ROW_BF16; row < CHK_ROWS; row++)
        if (table[row].dtype == chk_dtype(dtype)->part)
            return row;
    return CHK_NO_ROW;
}

chk_row chk_row_named(const char *name) {
    return chk_format8_named(name) ? (chk_row)chk_format8_named(name) : chk_row_of(chk_dtype_named(name));
}

const char *chk_row_name(chk_row row) {
    return table[row].dtype ? osm_dtype_name(table[row].dtype) : chk_format8_name((chk_format8)row);
}

const char *chk_limit_name(chk_limit limit) {
    static const char *const names[CHK_LIMITS] = {"rtol", "atol", "required_matched_ratio",
                                                  "max_abs_error_limit", "max_ulp_multiple"};
    return names[limit];
}

const char *chk_ratio_name(chk_ratio ratio) {
    static const char *const names[CHK_RATIOS] = {"max_re_ratio", "avg_re_ratio", "root_mean_squared_ratio"};
    return names[ratio];
}

chk_row chk_override_for(const chk_options *options, int output) {
    return options && output < CHK_MAX_RESULTS ? options->rows[output] : CHK_NO_ROW;
}

chk_tolerance chk_tolerance_for(const chk_options *options, int output, osm_dtype dtype) {
    const chk_row own = chk_row_of(dtype), named = chk_override_for(options, output),
                  row = own && named ? named : own;
    chk_tolerance tolerance = table[row].usual;
    for (chk_limit limit = 0; options && limit < CHK_LIMITS; limit++)
        if (options->limits[row][limit].is_given)
            tolerance.limits[limit] = options->limits[row][limit].value;
    tolerance.ulp_scale = ldexp(1, table[own].digits - table[row].digits);
    return tolerance;
}

double chk_ratio_for(const chk_options *options, chk_ratio ratio) {
    static const double loosest_in_use[CHK_RATIOS] = {10, 3, 3};
    return options && options->ratios[ratio].is_given ? options->ratios[ratio].value : loosest_in_use[ratio];
}
