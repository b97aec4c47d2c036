#include "check/case/words.h"

#include <math.h>

void chk_sample(chk_suite *suite, const char *label) {
    suite->current = chk_add_case(suite->cases);
    suite->current->op_name = chk_format("%s", suite->op_name.text);
    suite->current->label = label;
    suite->current->optional = true;
    suite->current->standard = CHK_SINGLE_BM;
}

void chk_error_input(chk_suite *suite, const char *label, osm_status status) {
    chk_sample(suite, label);
    suite->current->expects_error = true;
    suite->current->expected_status = status;
}

void chk_start_case(chk_suite *suite, const char *label, osm_status status) {
    if (status == OSM_OK)
        chk_sample(suite, label);
    else
        chk_error_input(suite, label, status);
}

chk_case *chk_current_case(chk_suite *suite) {
    return suite->current;
}

static chk_arg *next_arg(chk_suite *suite, chk_arg_kind kind) {
    return chk_add_passed_arg(suite->current, kind);
}

static chk_arg *with_random_bits(chk_arg *tensor, osm_dtype dtype, const chk_shape *shape) {
    tensor->layout = chk_dense(dtype, shape);
    tensor->data.kind = CHK_RANDOM_BITS;
    return tensor;
}

chk_arg *chk_tensor(chk_suite *suite, osm_dtype dtype, chk_shape shape) {
    return with_random_bits(next_arg(suite, CHK_TENSOR), dtype, &shape);
}

chk_arg *chk_out(chk_suite *suite, osm_dtype dtype, chk_shape shape) {
    chk_arg *out = chk_tensor(suite, dtype, shape);
    out->name = chk_format("out");
    return out;
}

int chk_list(chk_suite *suite) {
    const chk_arg *list = next_arg(suite, CHK_LIST);
    return (int)(list - suite->current->args);
}

chk_arg *chk_item(chk_suite *suite, int list, osm_dtype dtype, chk_shape shape) {
    chk_arg *item = chk_add_arg(suite->current, CHK_TENSOR);
    item->owner = list;
    return with_random_bits(item, dtype, &shape);
}

void chk_operand(chk_suite *suite, osm_dtype dtype, long double real, double imaginary) {
    chk_arg *number = chk_make_number(next_arg(suite, CHK_NUMBER), real, false);
    number->layout.dtype = dtype;
    number->imaginary = imaginary;
    number->is_operand = true;
}

void chk_int(chk_suite *suite, int64_t value) {
    chk_make_number(next_arg(suite, CHK_NUMBER), value, true);
}

void chk_bool(chk_suite *suite, bool value) {
    chk_make_number(next_arg(suite, CHK_NUMBER), value, true)->layout.dtype = OSM_BOOL;
}

void chk_real(chk_suite *suite, double value) {
    chk_make_number(next_arg(suite, CHK_NUMBER), value, false);
}

void chk_ints(chk_suite *suite, int count, const int64_t *items) {
    const int list = chk_list(suite);
    for (int i = 0; i < count; i++)
        chk_add_number(suite->current, items[i], true)->owner = list;
}

void chk_number(chk_suite *suite, long double real, double imaginary) {
    const bool is_integer = real == truncl(real) && real >= INT64_MIN && real <= UINT64_MAX && real != 0;
    chk_make_number(next_arg(suite, CHK_NUMBER), real, is_integer)->imaginary = imaginary;
}

void chk_string(chk_suite *suite, const char *value) {
    next_arg(suite, CHK_STRING)->string = chk_format("%s", value);
}

void chk_default(chk_suite *suite) {
    next_arg(suite, CHK_ABSENT);
}

void chk_own_only(chk_suite *suite) {
    suite->current->own_only = true;
}

void chk_in_place(chk_suite *suite) {
    chk_in_place_of(suite, 0);
}

void chk_in_place_of(chk_suite *suite, int position) {
    suite->current->changed_arg = position;
}
