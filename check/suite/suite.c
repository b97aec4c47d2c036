#include "check/suite/suite.h"

#include <string.h>

#include "check/reference/gradient.h"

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

/* Sums depend on the dtype, so a small sample that may have some is taken in every one. Of the others, every
 * third is. */
static bool is_worth_a_gradient(const chk_binding *binding, size_t turn) {
    const chk_call *call = &binding->call;
    const int64_t positions = chk_shape_count(&call->domain);
    const bool may_sum =
        chk_count(&call->inputs[call->main_input]) < positions || call->reference->derivative.power != 0;
    return (may_sum && positions < 1 << 16) || turn % 3 == 0;
}

static void add_gradient_cases(chk_cases *cases, size_t samples) {
    int64_t next_id = 2000000;
    for (size_t i = 0; i < samples; i++) {
        chk_binding binding;
        chk_text reason;
        if (cases->items[i].expects_error || !chk_bind(&cases->items[i], 0, &binding, &reason) ||
            !chk_has_gradients(&binding, &reason) || !is_worth_a_gradient(&binding, i))
            continue;
        chk_case *c = chk_add_case(cases);
        *c = chk_copy_case(&cases->items[i]);
        c->id = next_id++;
        c->backward = true;
        /* Finite differences need ordinary values. */
        for (int input = 0; input < binding.call.input_count; input++) {
            chk_arg *tensor = &c->args[binding.input_args[input]];
            if (chk_use_of(binding.input_params[input]) == CHK_VALUES && tensor->data.kind == CHK_RANDOM_BITS)
                chk_uniform(tensor, 0.25, 4);
        }
    }
}

void chk_add_samples(chk_cases *cases, const chk_op *op, osm_dtype dtype) {
    op->add_cases(&(chk_suite){cases, chk_plain_name(op)}, dtype);
}

void chk_build_suite(chk_cases *cases) {
    for (size_t i = 0; chk_op_at(i); i++)
        for (osm_dtype dtype = OSM_BOOL; dtype <= OSM_COMPLEX128; dtype++)
            chk_add_samples(cases, chk_op_at(i), dtype);
    int64_t next_id = 1000000;
    const size_t samples = cases->count;
    for (size_t i = 0; i < samples; i++)
        if (i == 0 || strcmp(cases->items[i].op_name, cases->items[i - 1].op_name) != 0)
            add_undeclared_dtypes(cases, i, &next_id);
    add_gradient_cases(cases, samples);
}

void chk_build_timed_suite(chk_cases *cases) {
    static const osm_dtype dtypes[] = {OSM_UINT8, OSM_FP16, OSM_FP32, OSM_FP64};
    static const int64_t rows[] = {1, 16, 512};
    const chk_op *op = NULL;
    for (size_t i = 0; (op = chk_op_at(i)); i++)
        for (size_t size = 0; size < CHK_LENGTH(rows) && op->add_timed; size++)
            for (size_t d = 0; d < CHK_LENGTH(dtypes); d++)
                op->add_timed(&(chk_suite){cases, chk_plain_name(op)}, dtypes[d], rows[size]);
}
