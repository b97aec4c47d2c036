#include "check/suite.h"

#include <string.h>

#include "check/bind.h"

struct chk_suite {
    chk_cases *cases;
    const chk_op *op;
    chk_case *current;
};

/* The operator's first plain sample, with one input in each dtype that it does not declare. */
static void add_undeclared_dtypes(chk_cases *cases, size_t sample, int64_t *next_id) {
    chk_binding binding;
    chk_text reason;
    while (cases->items[sample].expects_error || !chk_bind(&cases->items[sample], 0, &binding, &reason))
        sample++;
    for (int i = 0; i < binding.call.input_count; i++) {
        for (osm_dtype dtype = OSM_BOOL; dtype <= OSM_COMPLEX128; dtype++) {
            if (osm_param_dtypes(binding.input_params[i]) >> dtype & 1)
                continue;
            chk_case *c = chk_add_case(cases);
            *c = chk_copy_case(&cases->items[sample]);
            c->id = (*next_id)++;
            c->label = "a dtype that is not declared";
            c->expects_error = true;
            c->expected_status = OSM_ERR_DTYPE;
            chk_uniform(&c->args[binding.input_args[i]], 0, 0)->layout.dtype = dtype;
        }
    }
}

void chk_add_samples(chk_cases *cases, const chk_op *op, osm_dtype dtype) {
    op->add_cases(&(chk_suite){cases, op}, dtype);
}

void chk_build_suite(chk_cases *cases) {
    for (size_t i = 0; chk_op_at(i); i++)
        for (osm_dtype dtype = OSM_BOOL; dtype <= OSM_COMPLEX128; dtype++)
            chk_add_samples(cases, chk_op_at(i), dtype);
    int64_t next_id = 1000000;
    for (size_t i = 0, samples = cases->count; i < samples; i++)
        if (i == 0 || strcmp(cases->items[i].op_name, cases->items[i - 1].op_name) != 0)
            add_undeclared_dtypes(cases, i, &next_id);
}

void chk_build_timed_suite(chk_cases *cases) {
    static const osm_dtype dtypes[] = {OSM_UINT8, OSM_FP16, OSM_FP32, OSM_FP64};
    static const int64_t rows[] = {1, 16, 512};
    chk_suite suite = {cases};
    for (size_t i = 0; (suite.op = chk_op_at(i)); i++)
        for (size_t size = 0; size < CHK_LENGTH(rows) && suite.op->add_timed; size++)
            for (size_t d = 0; d < CHK_LENGTH(dtypes); d++)
                suite.op->add_timed(&suite, dtypes[d], rows[size]);
}

void chk_sample(chk_suite *suite, const char *label) {
    suite->current = chk_add_case(suite->cases);
    suite->current->op_name = chk_format("%s", suite->op->name);
    suite->current->label = label;
    suite->current->optional = true;
    suite->current->standard = CHK_SINGLE_BM;
}

void chk_error_input(chk_suite *suite, const char *label, osm_status status) {
    chk_sample(suite, label);
    suite->current->expects_error = true;
    suite->current->expected_status = status;
}

chk_arg *chk_tensor(chk_suite *suite, osm_dtype dtype, chk_shape shape) {
    chk_arg *tensor = chk_add_arg(suite->current, CHK_TENSOR);
    tensor->layout = chk_dense(dtype, &shape);
    tensor->data.kind = CHK_RANDOM_BITS;
    return tensor;
}

static void add_number(chk_suite *suite, osm_dtype dtype, long double value) {
    chk_arg *number = chk_add_arg(suite->current, CHK_NUMBER);
    number->layout.dtype = dtype;
    number->data = (chk_data){CHK_UNIFORM, .low = value, .high = value};
}

void chk_int(chk_suite *suite, int64_t value) {
    add_number(suite, OSM_INT64, value);
}

void chk_real(chk_suite *suite, double value) {
    add_number(suite, OSM_FP64, value);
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
    suite->current->changed_arg = 0;
}
