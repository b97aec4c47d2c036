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

chk_arg *chk_tensor(chk_suite *suite, osm_dtype dtype, chk_shape shape) {
    chk_arg *tensor = chk_add_arg(suite->current, CHK_TENSOR);
    tensor->layout = chk_dense(dtype, &shape);
    tensor->data.kind = CHK_RANDOM_BITS;
    return tensor;
}

void chk_int(chk_suite *suite, int64_t value) {
    chk_add_number(suite->current, value, true);
}

void chk_real(chk_suite *suite, double value) {
    chk_add_number(suite->current, value, false);
}

void chk_ints(chk_suite *suite, int count, const int64_t *items) {
    const int position = suite->current->arg_count;
    chk_add_arg(suite->current, CHK_LIST);
    for (int i = 0; i < count; i++)
        chk_add_number(suite->current, items[i], true)->owner = position;
}

void chk_number(chk_suite *suite, long double real, double imaginary) {
    const bool is_integer = real == truncl(real) && real >= INT64_MIN && real <= UINT64_MAX && real != 0;
    chk_add_number(suite->current, real, is_integer)->imaginary = imaginary;
}

void chk_string(chk_suite *suite, const char *value) {
    chk_add_arg(suite->current, CHK_STRING)->string = chk_format("%s", value);
}

void chk_default(chk_suite *suite) {
    chk_add_arg(suite->current, CHK_ABSENT);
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
