#include "check/reference/samples.h"

#include <math.h>
#include <stdlib.h>

#include "check/base/checksum.h"
#include "check/case/generate.h"
#include "check/reference/reference.h"

bool chk_stands_for_width(osm_dtype dtype) {
    return dtype == OSM_UINT8 || dtype == OSM_FP16 || dtype == OSM_FP32 || dtype == OSM_FP64 ||
           dtype == OSM_COMPLEX128;
}

chk_arg *chk_mask(chk_suite *suite, chk_shape shape, double density) {
    chk_arg *mask = chk_tensor(suite, OSM_BOOL, shape);
    /* One random byte in 256 is false. */
    return density < 1 ? chk_thinned(mask, density) : chk_uniform(mask, 1, 1);
}

chk_arg *chk_fixed_mask(chk_suite *suite, chk_shape shape, double density) {
    enum {
        PERIOD = 251
    };
    const chk_data data = {CHK_LISTED, .listed = chk_allocate(PERIOD, 1), .listed_count = PERIOD};
    for (uint64_t i = 0; i < PERIOD; i++)
        data.listed[i] =
            (char)((double)(chk_digest(0, (uint64_t[]){i, i, i}, 3 * sizeof i) % 1000) < density * 1000);
    return chk_with_data(chk_tensor(suite, OSM_BOOL, shape), data);
}

chk_arg *chk_integer_mask(chk_suite *suite, osm_dtype dtype, chk_shape shape) {
    if (dtype != OSM_BOOL && dtype != OSM_UINT8)
        chk_own_only(suite);
    return chk_special(chk_tensor(suite, dtype, shape));
}

osm_dtype chk_another_dtype(osm_dtype dtype) {
    return dtype == OSM_FP32 ? OSM_INT32 : OSM_FP32;
}

osm_dtype chk_dtype_after(osm_dtype dtype, int steps) {
    return (osm_dtype)(OSM_BOOL + ((int)dtype - OSM_BOOL + steps) % OSM_COMPLEX128);
}

int64_t chk_count_selected(const chk_case *c, int position, const chk_shape *shape) {
    const chk_arg *arg = &c->args[position];
    const int64_t stored = chk_storage_count(arg), width = chk_dtype(arg->layout.dtype)->width;
    if (chk_max(stored, chk_shape_count(shape)) > 1 << 24)
        return -1;
    char *storage = chk_allocate((size_t)stored, (size_t)width);
    chk_generate(c, position, 0, stored, storage);
    osm_tensor mask = arg->layout;
    mask.data = storage + (stored > 0 ? arg->offset * width : 0);
    chk_call counted = {0};
    chk_prepass_mask(&counted, &mask, shape);
    free(counted.notes);
    free(storage);
    return counted.count;
}

chk_arg *chk_as_it_is(chk_arg *tensor) {
    return tensor;
}

static chk_arg *reversed(chk_arg *tensor) {
    return chk_stepped(tensor, -1);
}

static chk_arg *with_gaps(chk_arg *tensor) {
    return chk_stepped(tensor, 2);
}

static chk_style_fn *or_dense(chk_style_fn *style) {
    return style ? style : chk_as_it_is;
}

void chk_add_masked_samples(chk_suite *suite, osm_dtype dtype,
                            void (*add)(chk_suite *suite, osm_dtype dtype, const chk_masked *pair)) {
    const struct {
        const char *label;
        bool every_dtype;
        chk_masked pair;
    } samples[] = {
        {"half true", true, {CHK_SHAPE(331), CHK_SHAPE(331), 0.5}},
        {"rank 0", true, {CHK_RANK_0, CHK_RANK_0, 1}},
        {"empty", true, {CHK_SHAPE(2, 1), CHK_SHAPE(0), 1}},
        {"mask of a row", true, {CHK_SHAPE(31, 33), CHK_SHAPE(33), 0.5}},
        {"both broadcast", true, {CHK_SHAPE(5, 1, 7, 1), CHK_SHAPE(9, 1, 3), 0.5}},
        {"rank 16", false, {CHK_DEEPEST, CHK_SHAPE(3, 2, 3), 0.6}},
        {"mask of a column", false, {CHK_SHAPE(31, 67), CHK_SHAPE(31, 1), 0.5}},
        {"sparse", false, {CHK_SHAPE(4099), CHK_SHAPE(4099), 0.01}},
        {"transposed values, reversed mask",
         false,
         {CHK_SHAPE(131, 67), CHK_SHAPE(131, 67), 0.9, chk_column_major, reversed}},
        {"on threads", false, {CHK_THREADED, CHK_THREADED, 0.5}},
        {"transposed, on threads",
         false,
         {CHK_THREADED, CHK_THREADED, 0.5, chk_column_major, chk_column_major}},
        {"whole rows, on threads", false, {CHK_THREADED, CHK_SHAPE(CHK_THREADED_ROWS, 1), 0.8}},
        {"sparse mask of a row, on threads", false, {CHK_THREADED, CHK_SHAPE(CHK_THREADED_COLUMNS), 0.04}},
        {"values of a row, on threads", false, {CHK_SHAPE(CHK_THREADED_COLUMNS), CHK_THREADED, 0.5}},
    };
    for (size_t i = 0; i < CHK_LENGTH(samples); i++) {
        if (!samples[i].every_dtype && !chk_stands_for_width(dtype))
            continue;
        chk_masked pair = samples[i].pair;
        pair.values_style = or_dense(pair.values_style);
        pair.mask_style = or_dense(pair.mask_style);
        chk_sample(suite, samples[i].label);
        add(suite, dtype, &pair);
    }
}

chk_shape chk_row_axes(const chk_rows *rows) {
    chk_shape shape = {rows->axes};
    for (int axis = 0; axis < rows->axes; axis++)
        shape.sizes[axis] = rows->shape.sizes[rows->dim + axis];
    return shape;
}

/* Bytes reach every width of row. Wider elements get the ends of each range. */
static void add_row_widths(chk_suite *suite, osm_dtype dtype,
                           void (*add)(chk_suite *suite, osm_dtype dtype, const chk_rows *rows)) {
    static const int64_t widths[] = {1,  2,  3,  4,  5,  6,  7,  8,  9,   10,  11,  12,  13,  14,   15,  16,
                                     17, 24, 31, 32, 33, 63, 64, 65, 130, 255, 511, 512, 528, 3072, 8208};
    const int64_t width = chk_dtype(dtype)->width;
    for (size_t i = 0; i < CHK_LENGTH(widths); i++) {
        if (widths[i] % width != 0)
            continue;
        chk_sample(suite, "one width of row");
        add(suite, dtype,
            &(chk_rows){CHK_SHAPE(widths[i] < 512 ? 131 : 13, widths[i] / width), 0, 1, 0.6, chk_as_it_is,
                        chk_as_it_is});
    }
}

void chk_add_row_samples(chk_suite *suite, osm_dtype dtype, int least_axes, int most_axes,
                         void (*add)(chk_suite *suite, osm_dtype dtype, const chk_rows *rows)) {
    const struct {
        const char *label;
        bool every_dtype;
        chk_rows rows;
    } samples[] = {
        {"rows of 3", true, {CHK_SHAPE(67, 3), 0, 1, 0.5}},
        {"single elements", true, {CHK_SHAPE(259), 0, 1, 0.5}},
        {"the middle axis", true, {CHK_SHAPE(3, 37, 5), 1, 1, 0.5}},
        {"two axes", true, {CHK_SHAPE(5, 7, 9), 0, 2, 0.5}},
        {"no rows", true, {CHK_SHAPE(2, 0, 3), 1, 1, 0.5}},
        {"empty rows", false, {CHK_SHAPE(67, 0), 0, 1, 0.5}},
        {"nothing in front", false, {CHK_SHAPE(0, 67, 2), 1, 1, 0.5}},
        {"the last axis", false, {CHK_SHAPE(7, 131), 1, 1, 0.5}},
        {"no axis, true", false, {CHK_SHAPE(5, 7), 1, 0, 1}},
        {"no axis, false", false, {CHK_SHAPE(5, 7), 0, 0, 0}},
        {"rank 0", false, {CHK_RANK_0, 0, 0, 1}},
        {"rank 16", false, {CHK_DEEPEST, 14, 1, 1}},
        {"three axes that do not merge",
         false,
         {CHK_SHAPE(2, 5, 7, 9, 3), 1, 3, 0.5, chk_channels_last, chk_column_major}},
        {"long rows with gaps", false, {CHK_SHAPE(2, 9, 2, 1100), 1, 1, 0.6, with_gaps, reversed}},
        {"single elements, on threads", false, {CHK_SHAPE(272483), 0, 1, 0.5}},
        {"short rows, on threads", false, {CHK_SHAPE(100003, 3), 0, 1, 0.5}},
        {"long rows, on threads", false, {CHK_THREADED, 0, 1, 0.8}},
        {"transposed, on threads", false, {CHK_THREADED, 0, 1, 0.5, chk_column_major}},
        {"the last axis, on threads", false, {CHK_THREADED, 1, 1, 0.5}},
        {"sparse middle axes, on threads",
         false,
         {CHK_SHAPE(7, 101, 103, 5), 1, 2, 0.03, NULL, chk_column_major}},
    };
    for (size_t i = 0; i < CHK_LENGTH(samples); i++) {
        chk_rows rows = samples[i].rows;
        if ((!samples[i].every_dtype && !chk_stands_for_width(dtype)) || rows.axes < least_axes ||
            rows.axes > most_axes)
            continue;
        rows.values_style = or_dense(rows.values_style);
        rows.mask_style = or_dense(rows.mask_style);
        chk_sample(suite, samples[i].label);
        add(suite, dtype, &rows);
    }
    if (dtype == OSM_UINT8 || dtype == OSM_FP32)
        add_row_widths(suite, dtype, add);
}

const chk_sample_number *chk_sample_number_at(int turn) {
    static const chk_sample_number numbers[] = {{OSM_INT64, 3},
                                                {OSM_FP64, 0.1},
                                                {OSM_INT64, 300},
                                                {OSM_FP64, NAN},
                                                {OSM_BOOL, 1},
                                                {OSM_INT64, -1},
                                                {OSM_FP64, 1 + 0x1p-11 + 0x1p-30},
                                                {OSM_INT64, 0x1p53L + 1},
                                                {OSM_COMPLEX128, 0.1, -2.5},
                                                {OSM_FP64, -0.0},
                                                {OSM_UINT64, UINT64_MAX},
                                                {OSM_FP64, 1e10},
                                                {OSM_INT64, 0},
                                                {OSM_FP64, -INFINITY},
                                                {OSM_INT64, INT64_MIN},
                                                {OSM_FP64, 0x1p63},
                                                {OSM_FP64, -41}};
    return &numbers[(size_t)turn % CHK_LENGTH(numbers)];
}

void chk_add_fill_samples(chk_suite *suite, osm_dtype dtype, void (*add)(chk_suite *suite, osm_dtype dtype)) {
    const chk_dtype_facts *facts = chk_dtype(dtype);
    const bool is_floating = chk_is_floating(dtype);
    const struct {
        long double real;
        double imaginary;
    } values[] = {
        {facts->least},
        {facts->greatest},
        {is_floating ? 0x1p-1070 : (double)facts->least * 2 - 1},
        {facts->part == OSM_FP64 ? UINT64_MAX
         : is_floating           ? facts->greatest * 2
                                 : facts->greatest + 1},
        {is_floating ? 0x1p60L + 0x1p52L + 1 : 100}, /* rounding through fp64 makes it a tie for bf16 */
        {1 + 0x1p-11 + 0x1p-30},                     /* and this, through fp32, for fp16 */
        {-0.0},
        {-INFINITY},
        {NAN},
        {0, -2.5},
    };
    for (size_t i = 0; i < CHK_LENGTH(values); i++) {
        const long double real = values[i].real;
        const osm_value value =
            real > 0 && real <= UINT64_MAX && real == truncl(real)
                ? (osm_value){OSM_VALUE_UINT, .as.u = (uint64_t)real}
                : (osm_value){OSM_VALUE_COMPLEX, .as.parts = {(double)real, values[i].imaginary}};
        if (chk_fill_problem(&value, dtype)) {
            chk_error_input(suite, "a value that the dtype cannot hold", OSM_ERR_ARGUMENT);
            chk_own_only(suite);
        } else {
            chk_sample(suite, "one kind of value");
        }
        add(suite, dtype);
        chk_number(suite, real, values[i].imaginary);
    }
}
