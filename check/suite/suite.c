#include "check/suite/suite.h"

#include <string.h>

#include "check/reference/gradient.h"
#include "check/suite/usual_samples.h"

/* An id is a block, and a place in it. The first three blocks hold the frozen cases, each of one sort. */
enum {
    BLOCK = 1000000,
    FROZEN_REFUSALS = BLOCK,
    FROZEN_GRADIENTS = 2 * BLOCK,
    DTYPE_STEP = 1000,
    REFUSALS = 100000,
    GRADIENTS = 200000
};

static chk_case *add_copy(chk_cases *cases, size_t sample, int64_t id) {
    chk_case *c = chk_add_case(cases);
    *c = chk_copy_case(&cases->items[sample]);
    c->id = id;
    return c;
}

/* The first plain sample from that one on, with one input in each dtype that it does not declare. */
static void add_undeclared_dtypes(chk_cases *cases, size_t sample, int64_t *next_id) {
    chk_binding binding;
    chk_text reason;
    while (cases->items[sample].expects_error || !chk_bind(&cases->items[sample], 0, &binding, &reason))
        sample++;
    for (int i = 0; i < binding.call.input_count; i++) {
        for (osm_dtype dtype = OSM_BOOL; dtype <= OSM_COMPLEX128 && binding.input_args[i] >= 0; dtype++) {
            if (chk_param_allows(binding.input_params[i], dtype))
                continue;
            chk_case *c = add_copy(cases, sample, (*next_id)++);
            c->label = "a dtype that is not declared";
            c->expects_error = true;
            c->expected_status = OSM_ERR_DTYPE;
            chk_uniform(&c->args[binding.input_args[i]], 0, 0)->layout.dtype = dtype;
        }
    }
}

/* Sums and derivatives depend on the dtype, so a small sample that may have some is taken in every one. Of
 * the others, every third is; or where the reference computes, which takes long, those in fp32. */
static bool is_worth_a_gradient(const chk_binding *binding, int64_t turn) {
    const chk_call *call = &binding->call;
    const osm_tensor *values = &call->inputs[call->main_input];
    const int64_t positions = chk_shape_count(&call->domain), elements = chk_count(values);
    if (call->reference->pull_back)
        return chk_max(positions, elements) < (values->dtype == OSM_FP32 ? 1 << 19 : 1 << 10);
    const bool may_sum = elements < positions || call->reference->derivative.power != 0;
    return (may_sum && positions < 1 << 16) || turn % 3 == 0;
}

/* Returns whether it added one. */
static bool add_gradient_case(chk_cases *cases, size_t sample, int64_t id) {
    chk_binding binding;
    chk_text reason;
    const chk_case *forward = &cases->items[sample];
    if (forward->expects_error || !chk_bind(forward, 0, &binding, &reason) ||
        !chk_has_gradients(&binding, &reason) || !is_worth_a_gradient(&binding, forward->id))
        return false;
    chk_case *c = add_copy(cases, sample, id);
    c->backward = true;
    /* Finite differences need ordinary values. */
    for (int i = 0; i < binding.call.input_count; i++) {
        const int position = binding.input_args[i];
        if (position >= 0 && binding.call.value_inputs >> i & 1 &&
            c->args[position].data.kind == CHK_RANDOM_BITS)
            chk_uniform(&c->args[position], 0.25, 4);
    }
    return true;
}

static void add_frozen_samples(chk_cases *cases, const chk_op *op, osm_dtype dtype) {
    if (op->add_frozen_cases)
        op->add_frozen_cases(&(chk_suite){cases, chk_base_name(op)}, dtype);
}

/* These were refusals when the frozen gradients were numbered, and so have no id among them. */
static bool is_promoting_where(const chk_case *c) {
    return strcmp(c->op_name, "where") == 0 && c->args[1].layout.dtype != c->args[2].layout.dtype;
}

static void add_frozen_blocks(chk_cases *cases) {
    for (size_t i = 0; chk_op_at(i); i++)
        for (osm_dtype dtype = OSM_BOOL; dtype <= OSM_COMPLEX128; dtype++)
            add_frozen_samples(cases, chk_op_at(i), dtype);
    const size_t samples = cases->count;
    int64_t next_id = FROZEN_REFUSALS;
    for (size_t i = 0; i < samples; i++)
        if (i == 0 || strcmp(cases->items[i].op_name, cases->items[i - 1].op_name) != 0)
            add_undeclared_dtypes(cases, i, &next_id);
    next_id = FROZEN_GRADIENTS;
    for (size_t i = 0; i < samples; i++)
        next_id += !is_promoting_where(&cases->items[i]) && add_gradient_case(cases, i, next_id);
}

/* Which dtypes and numbers go together is the reference's to say, and other interfaces have their own
 * rules. */
static void expect_any_refusal(chk_case *c) {
    chk_binding binding;
    chk_text reason;
    if (c->expects_error || !chk_bind(c, 0, &binding, &reason) || !binding.invalid)
        return;
    c->expects_error = c->own_only = true;
    c->expected_status = binding.refusal;
}

static void add_block_samples(chk_cases *cases, const chk_op *op, osm_dtype dtype) {
    chk_suite suite = {cases, chk_base_name(op)};
    const size_t first = cases->count;
    if (!chk_param_allows(chk_main_param(osm_op_find(op->name)), dtype))
        return;
    if (op->pointwise)
        chk_add_pointwise_samples(&suite, op, dtype);
    if (op->reduction)
        chk_add_reduction_samples(&suite, op, dtype);
    if (op->add_cases)
        op->add_cases(&suite, dtype);
    if (op->reduction) /* last, as an id is a place in this order */
        chk_add_reduction_outs(&suite, op, dtype);
    for (size_t i = first; i < cases->count; i++) {
        cases->items[i].id = (int64_t)op->block * BLOCK + dtype * DTYPE_STEP + (int64_t)(i - first);
        expect_any_refusal(&cases->items[i]);
    }
}

static void add_block(chk_cases *cases, const chk_op *op) {
    const size_t first = cases->count;
    for (osm_dtype dtype = OSM_BOOL; dtype <= OSM_COMPLEX128; dtype++)
        add_block_samples(cases, op, dtype);
    const size_t end = cases->count;
    if (!op->add_frozen_cases)
        add_undeclared_dtypes(cases, first, &(int64_t){(int64_t)op->block * BLOCK + REFUSALS});
    for (size_t i = first; i < end; i++)
        add_gradient_case(cases, i, cases->items[i].id + GRADIENTS);
}

void chk_add_samples(chk_cases *cases, const chk_op *op, osm_dtype dtype) {
    (op->add_frozen_cases ? add_frozen_samples : add_block_samples)(cases, op, dtype);
}

void chk_build_suite(chk_cases *cases) {
    add_frozen_blocks(cases);
    for (size_t i = 0; chk_op_at(i); i++)
        add_block(cases, chk_op_at(i));
}

static void add_timed(chk_cases *cases, const chk_op *op, osm_dtype dtype, int64_t rows) {
    chk_suite suite = {cases, chk_base_name(op)};
    if (op->pointwise)
        chk_add_timed_pointwise(&suite, op, dtype, rows);
    if (op->reduction)
        chk_add_timed_reduction(&suite, op, dtype, rows);
    if (op->add_timed)
        op->add_timed(&suite, dtype, rows);
}

void chk_build_timed_suite(chk_cases *cases) {
    static const osm_dtype dtypes[] = {OSM_UINT8, OSM_FP16, OSM_FP32, OSM_FP64};
    static const int64_t rows[] = {1, 16, 512};
    for (size_t i = 0; chk_op_at(i); i++) {
        const chk_op *op = chk_op_at(i);
        const size_t first = cases->count;
        for (size_t size = 0; size < CHK_LENGTH(rows); size++)
            for (size_t d = 0; d < CHK_LENGTH(dtypes); d++)
                add_timed(cases, op, dtypes[d], rows[size]);
        for (size_t each = first; each < cases->count && !op->add_frozen_cases; each++)
            cases->items[each].id = (int64_t)op->block * BLOCK + (int64_t)(each - first);
    }
}
