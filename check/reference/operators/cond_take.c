#include <math.h>
#include <strings.h>

#include "check/case/words.h"
#include "check/reference/op.h"

enum {
    DATA,
    MASK
};
enum {
    MODE,
    VAL,
    EPS,
    INDEX_DTYPE
};
enum {
    EQ,
    NEQ,
    LT,
    LEQ,
    GT,
    GEQ,
    MODES
};

static const char *const mode_names[MODES] = {"EQ", "neq", "LT", "Leq", "gt", "GEQ"};

static int mode_of(const chk_call *call) {
    int mode = 0;
    while (mode < MODES && !(call->attributes[MODE].as.string &&
                             strcasecmp(call->attributes[MODE].as.string, mode_names[mode]) == 0))
        mode++;
    return mode;
}

/* A long double holds every 64-bit integer. */
static long double number_at(const chk_call *call, int attribute) {
    const osm_value *value = &call->attributes[attribute];
    return value->kind == OSM_VALUE_INT    ? (long double)value->as.i
           : value->kind == OSM_VALUE_UINT ? (long double)value->as.u
                                           : value->as.real;
}

static const char *describe(chk_call *call) {
    const osm_dtype index_dtype = call->attributes[INDEX_DTYPE].as.dtype == OSM_INT64 ? OSM_INT64 : OSM_INT32;
    const chk_shape flat = CHK_SHAPE(chk_count(&call->inputs[DATA]));
    call->domain = chk_shape_of(&call->inputs[DATA]);
    call->outputs[0] = chk_dense(call->inputs[DATA].dtype, &flat);
    call->outputs[1] = chk_dense(index_dtype, &flat);
    call->outputs[2] = chk_dense(index_dtype, &CHK_RANK_0);
    if (!chk_same_shape(&call->inputs[DATA], &call->inputs[MASK]))
        return "data and mask differ in shape";
    if (index_dtype == OSM_INT32 && flat.sizes[0] > INT32_MAX)
        return "int32 could overflow";
    if (mode_of(call) == MODES)
        return "mode is unknown";
    const bool uses_eps = mode_of(call) <= NEQ && chk_is_floating(call->inputs[MASK].dtype);
    return !uses_eps || number_at(call, EPS) > 0 ? NULL : "eps is not positive";
}

static bool holds(int mode, osm_dtype dtype, long double m, long double val, double eps) {
    bool equal = m == val;
    if (dtype == OSM_FP64) {
        equal = (val == (double)val ? fabs((double)m - (double)val) : fabsl(m - val)) < eps;
    } else if (chk_is_floating(dtype)) {
        val = (float)val;
        equal = fabsf((float)m - (float)val) < (float)eps;
    }
    switch (mode) {
    case EQ: return equal;
    case NEQ: return !equal;
    case LT: return m < val;
    case LEQ: return m <= val;
    case GT: return m > val;
    default: return m >= val;
    }
}

static int64_t expect(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    const osm_dtype dtype = call->inputs[MASK].dtype, index_dtype = call->outputs[1].dtype;
    const int64_t mask_width = chk_dtype(dtype)->width, index_width = chk_dtype(index_dtype)->width;
    const int mode = mode_of(call);
    const long double val = number_at(call, VAL);
    const double eps = (double)number_at(call, EPS);
    chk_block block;
    uint8_t keep[CHK_BLOCK];
    const char *mask = chk_read(&call->inputs[MASK], &call->domain, begin, n, &block);
    for (int64_t i = 0, kept = 0; i < n; i++) {
        keep[i] = holds(mode, dtype, chk_load_one(dtype, mask + i * mask_width), val, eps);
        if (expected && keep[i])
            chk_store_one(index_dtype, begin + i, expected[1].bytes + kept++ * index_width);
    }
    const void *data = expected ? chk_read(&call->inputs[DATA], &call->domain, begin, n, &block) : NULL;
    return chk_keep(n, keep, data, chk_dtype(call->inputs[DATA].dtype)->width, expected);
}

/* Adds data, mask, mode and val. */
static void add_call(chk_suite *suite, osm_dtype dtype, osm_dtype mask_dtype, chk_shape shape,
                     const char *mode, double val) {
    chk_tensor(suite, dtype, shape);
    chk_uniform(chk_tensor(suite, mask_dtype, shape), -4, 4);
    chk_string(suite, mode);
    chk_real(suite, val);
}

static void add_comparisons(chk_suite *suite, osm_dtype dtype, int mode) {
    static const double edges[] = {0,       0.3,    1,     -1,       255,       0x1p63,
                                   -0x1p63, 0x1p64, 1e300, INFINITY, -INFINITY, NAN};
    chk_sample(suite, "val between integers, wide eps");
    add_call(suite, dtype, dtype, CHK_SHAPE(7, 37), mode_names[mode], 0.5);
    chk_real(suite, 1);
    for (size_t i = 0; i < CHK_LENGTH(edges); i++) {
        chk_sample(suite, "special values");
        chk_tensor(suite, OSM_FP32, CHK_SHAPE(131));
        chk_special(chk_tensor(suite, dtype, CHK_SHAPE(131)));
        chk_string(suite, mode_names[mode]);
        chk_real(suite, edges[i]);
    }
}

static void add_errors(chk_suite *suite, osm_dtype dtype) {
    chk_error_input(suite, "unknown mode", OSM_ERR_ARGUMENT);
    add_call(suite, dtype, OSM_FP32, CHK_SHAPE(5), "LE", 0);
    chk_error_input(suite, "eps of 0", OSM_ERR_ARGUMENT);
    add_call(suite, dtype, OSM_FP32, CHK_SHAPE(5), "EQ", 0);
    chk_real(suite, 0);
    chk_error_input(suite, "complex mask", OSM_ERR_DTYPE);
    add_call(suite, dtype, OSM_COMPLEX64, CHK_SHAPE(5), "EQ", 0);
    chk_error_input(suite, "shapes that differ", OSM_ERR_ARGUMENT);
    chk_tensor(suite, dtype, CHK_SHAPE(2, 3));
    chk_tensor(suite, OSM_FP32, CHK_SHAPE(3));
    chk_string(suite, "EQ");
    chk_real(suite, 0);
    chk_error_input(suite, "no val", OSM_ERR_ARGUMENT);
    chk_tensor(suite, dtype, CHK_SHAPE(3));
    chk_tensor(suite, OSM_FP32, CHK_SHAPE(3));
    chk_string(suite, "EQ");
}

static void add_frozen_cases(chk_suite *suite, osm_dtype dtype) {
    for (int mode = 0; mode < MODES && chk_parts(dtype) == 1; mode++)
        add_comparisons(suite, dtype, mode);
    chk_sample(suite, "rank 0");
    add_call(suite, dtype, OSM_FP32, CHK_RANK_0, "LT", 5);
    chk_sample(suite, "empty");
    add_call(suite, dtype, OSM_FP32, CHK_SHAPE(3, 0), "LT", 5);
    chk_sample(suite, "on threads");
    add_call(suite, dtype, OSM_FP32, CHK_SHAPE(CHK_THREADED_ROWS, CHK_THREADED_COLUMNS), "GT", 1);
    chk_sample(suite, "whole rows");
    chk_column_major(chk_tensor(suite, dtype, CHK_SHAPE(131, 67)));
    chk_expanded(chk_uniform(chk_tensor(suite, OSM_FP32, CHK_SHAPE(131, 67)), -4, 4), 1);
    chk_string(suite, "LT");
    chk_real(suite, 2);
    chk_sample(suite, "the same few of each row");
    chk_column_major(chk_tensor(suite, dtype, CHK_SHAPE(5, 331)));
    chk_expanded(chk_uniform(chk_tensor(suite, OSM_FP32, CHK_SHAPE(5, 331)), 0, 100), 0);
    chk_string(suite, "LT");
    chk_real(suite, 3);
    chk_sample(suite, "other layouts, int64 indices");
    chk_column_major(chk_tensor(suite, dtype, CHK_SHAPE(33, 65)));
    chk_stepped(chk_tensor(suite, OSM_BOOL, CHK_SHAPE(33, 65)), -2);
    chk_string(suite, "EQ");
    chk_real(suite, 1);
    chk_default(suite);
    chk_string(suite, "int64");
    chk_stepped(chk_tensor(suite, dtype, CHK_SHAPE(2145)), 2);
    chk_stepped(chk_tensor(suite, OSM_INT64, CHK_SHAPE(2145)), -1);
    add_errors(suite, dtype);
}

static void add_timed(chk_suite *suite, osm_dtype dtype, int64_t rows) {
    chk_sample(suite, "half taken");
    add_call(suite, dtype, OSM_FP32, CHK_SHAPE(rows << 16), "GT", 0);
}

const chk_op chk_op_cond_take = {"cond_take",      .moves_data = true, describe,  expect,
                                 add_frozen_cases, add_timed,          .block = 4};
