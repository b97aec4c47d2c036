#include "check/run/backward.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "check/base/checksum.h"
#include "check/case/generate.h"
#include "check/case/styles.h"
#include "check/reference/gradient.h"
#include "check/run/judge.h"
#include "check/run/results.h"

enum {
    GUARD_BYTES = 256,
    POISON = 0xe9,
    PROBES = 3,           /* elements that get finite differences */
    MOST_PROBED = 1 << 14 /* positions, since each probe runs the forward reference */
};

typedef enum layout {
    DENSE,
    STRIDED,
    EXPANDED,
    LAYOUTS
} layout;

/* A tensor in memory of its own, between two guard zones. */
typedef struct guarded {
    osm_tensor tensor;
    char *memory, *storage;
    int64_t bytes; /* a multiple of 64 */
} guarded;

typedef struct gradient_case {
    const chk_target *target;
    const chk_workspace *workspace;
    const chk_gradient *gradient;
    guarded grad, grad_input;
    chk_result *result;
} gradient_case;

static guarded new_guarded(const chk_arg *arg) {
    const int64_t width = chk_dtype(arg->layout.dtype)->width, count = chk_storage_count(arg);
    guarded fresh = {arg->layout, .bytes = (count * width + 63) / 64 * 64 + 2 * GUARD_BYTES};
    fresh.memory = memset(chk_resize(NULL, (size_t)fresh.bytes, 1), POISON, (size_t)fresh.bytes);
    fresh.storage = fresh.memory + GUARD_BYTES;
    fresh.tensor.data = fresh.storage + (count > 0 ? arg->offset * width : 0);
    return fresh;
}

static chk_arg dense_like(const osm_tensor *tensor) {
    const chk_shape shape = chk_shape_of(tensor);
    return (chk_arg){CHK_TENSOR, .layout = chk_dense(tensor->dtype, &shape)};
}

/* Values between -4 and 4, with as many bits as leave every sum exact in fp32, or for fp64 in that. So any
 * order of summing gives the same bits, and a narrower sum does not. */
static void generate_grad(const gradient_case *t, int64_t count) {
    const chk_binding *binding = t->gradient->binding;
    const chk_dtype_facts *facts = chk_dtype(t->grad.tensor.dtype);
    const bool is_wide = facts->part == OSM_FP64 && chk_dtype(t->grad_input.tensor.dtype)->part == OSM_FP64;
    const int spare = (is_wide ? 53 : 24) - (64 - __builtin_clzll((uint64_t)t->gradient->most_terms));
    const int bits = (int)chk_max(1, chk_min(facts->digits, spare));
    const int64_t numbers = count * chk_parts(t->grad.tensor.dtype), limit = ((int64_t)1 << bits) - 1;
    /* A place behind the case's own arguments gives grad a stream of its own. */
    chk_arg args[CHK_MAX_PARAMS + 1] = {
        [CHK_MAX_PARAMS] = {.layout.dtype = OSM_INT64, .data = {CHK_UNIFORM, -limit, limit}}};
    chk_case c = *binding->c;
    c.args = args;
    int64_t *steps = chk_allocate((size_t)numbers, sizeof *steps);
    chk_generate(&c, CHK_MAX_PARAMS, binding->seed, numbers, steps);
    double *values = (double *)steps;
    for (int64_t i = 0; i < numbers; i++)
        values[i] = (double)steps[i] * 4 / (double)(limit + 1);
    chk_store(facts->part, values, numbers, t->grad.storage);
    free(steps);
}

static void lay_out(gradient_case *t, layout style) {
    chk_arg grad = dense_like(&t->gradient->result),
            grad_input = dense_like(&t->gradient->binding->call.inputs[t->gradient->input]);
    if (style == STRIDED) {
        chk_stepped(chk_column_major(&grad), -1);
        chk_stepped(&grad_input, 2);
    }
    for (int axis = 0; axis < grad.layout.rank && style == EXPANDED; axis++)
        chk_expanded(&grad, axis);
    if (style == EXPANDED)
        chk_column_major(&grad_input);
    t->grad = new_guarded(&grad);
    t->grad_input = new_guarded(&grad_input);
    generate_grad(t, chk_storage_count(&grad));
}

/* Whether a root's derivative, which takes several roundings, is within 4 ULP of the whole number's size.
 * A complex one is not defined at zeros and infinities, and where it overflows, it may be anything but
 * finite. */
static bool is_near_root(const gradient_case *t, int64_t position, const double *exact) {
    const chk_dtype_facts *facts = chk_dtype(t->grad_input.tensor.dtype);
    const long double size = hypotl(exact[0], exact[1]);
    long double got[2];
    chk_load_parts(&t->grad_input.tensor, position, got);
    if (isnan(size))
        return facts->family == CHK_COMPLEX;
    if (facts->family == CHK_COMPLEX && size > facts->greatest && !(isfinite(got[0]) && isfinite(got[1])))
        return true;
    const long double least_normal = 4 / facts->greatest;
    return isfinite(size) && hypotl(got[0] - exact[0], got[1] - exact[1]) <=
                                 ldexpl(fmaxl(size, least_normal), 3 - facts->digits);
}

static bool judge_elements(const gradient_case *t, const chk_slope *slopes) {
    const osm_tensor *out = &t->grad_input.tensor;
    const chk_dtype_facts *facts = chk_dtype(out->dtype);
    const chk_shape shape = chk_shape_of(out);
    const chk_rule rule = {out->dtype, CHK_EQUAL, .by_bits = t->gradient->origins != NULL};
    const int64_t count = chk_count(out), parts = chk_parts(out->dtype);
    const bool is_root = t->gradient->binding->call.reference->derivative.power != 0;
    chk_tally tally = {0};
    for (int64_t begin = 0; begin < count; begin += CHK_BLOCK) {
        const int64_t n = chk_min(CHK_BLOCK, count - begin);
        chk_block block, expected;
        double rounded[2 * CHK_BLOCK];
        const char *got = chk_read(out, &shape, begin, n, &block);
        for (int64_t i = 0; i < n; i++)
            for (int64_t part = 0; part < parts; part++)
                rounded[i * parts + part] = slopes[begin + i].parts[part];
        chk_store(facts->part, rounded, n * parts, expected.bytes);
        for (int64_t i = 0, at = 0; i < n && !rule.by_bits; i++, at += facts->width)
            if (memcmp(expected.bytes + at, got + at, (size_t)facts->width) != 0 &&
                (is_root ? is_near_root(t, begin + i, slopes[begin + i].parts)
                         : chk_is_within(out->dtype, got + at, expected.bytes + at, slopes[begin + i].bound)))
                memcpy(expected.bytes + at, got + at, (size_t)facts->width);
        chk_compare(&rule, begin, n, got, expected.bytes, &tally);
    }
    t->result->checked += tally.elements;
    const chk_offenders *offenders = chk_find_fault(&rule, &tally, &t->result->message);
    if (offenders)
        chk_show_element("grad_input", out, offenders, POISON, &t->result->wrong);
    return !offenders;
}

static bool judge_differences(const gradient_case *t) {
    const osm_tensor *out = &t->grad_input.tensor;
    const int64_t count = chk_count(out);
    if (chk_max(count, chk_shape_count(&t->gradient->binding->call.domain)) > MOST_PROBED)
        return true;
    for (int64_t probe = 0; probe < chk_min(PROBES, count); probe++) {
        const int64_t position = (count - 1) * probe / (chk_max(2, chk_min(PROBES, count)) - 1);
        long double got[2], slope[2], error = 0;
        chk_load_parts(out, position, got);
        if (chk_finite_differences(t->gradient, &t->grad.tensor, position, slope, &error) &&
            !(hypotl(got[0] - slope[0], got[1] - slope[1]) <= error))
            return chk_say(&t->result->message,
                           "element %" PRId64
                           " is %.17Lg%+.17Lgi, and finite differences give %.17Lg%+.17Lgi",
                           position, got[0], got[1], slope[0], slope[1]);
    }
    return true;
}

/* Poisons the elements again, after which nothing else may be left. */
static bool judge_poison(const gradient_case *t) {
    const guarded *out = &t->grad_input;
    chk_set_bytes(&out->tensor, POISON);
    if ((uint8_t)out->memory[0] == POISON &&
        memcmp(out->memory, out->memory + 1, (size_t)out->bytes - 1) == 0)
        return true;
    t->result->fault = CHK_STRAY_WRITE;
    return chk_say(&t->result->message, "memory outside grad_input was written");
}

static uint64_t checksum_of_operands(const gradient_case *t) {
    const osm_tensor *result = &t->gradient->saved;
    const int64_t bytes = chk_count(result) * chk_dtype(result->dtype)->width;
    const uint64_t lines =
        chk_checksum(t->grad.memory, t->grad.bytes / 64) + chk_checksum(result->data, bytes / 64);
    return chk_digest(lines, (const char *)result->data + bytes / 64 * 64, (size_t)(bytes % 64));
}

static osm_status call_target(const gradient_case *t, chk_text *refusal) {
    const chk_binding *binding = t->gradient->binding;
    chk_call call = binding->call;
    for (int i = 0; i < call.input_count; i++) /* a gradient must do without their data */
        if (chk_is_tensor(&call.inputs[i]) &&
            (osm_param_flags(binding->input_params[i]) & (OSM_PARAM_DIFFERENTIABLE | OSM_PARAM_SAVED)) ==
                OSM_PARAM_DIFFERENTIABLE)
            call.inputs[i].data = NULL;
    const chk_gradient_call gradient = {t->gradient->input, t->gradient->saved, t->grad.tensor,
                                        t->grad_input.tensor};
    return t->target->backward(t->target, &call, &gradient, refusal);
}

/* Judges all but what it wrote to grad_input and around it. */
static chk_verdict make_call(const gradient_case *t) {
    const uint64_t before = checksum_of_operands(t);
    chk_text refusal = {""};
    const osm_status status = call_target(t, &refusal);
    if (!chk_judge_inputs(t->workspace, t->result))
        return CHK_FAILED;
    if (checksum_of_operands(t) != before) {
        t->result->fault = CHK_CHANGED_INPUT;
        chk_say(&t->result->message, "grad or the result was changed");
        return CHK_FAILED;
    }
    if (status != OSM_OK) {
        t->result->fault = status == OSM_ERR_DEVICE ? CHK_DEVICE_ERROR : CHK_REFUSED;
        chk_say(&t->result->message, "the call was refused: %s", refusal.text);
        return status == OSM_ERR_NO_MEMORY     ? CHK_SKIPPED
               : status == OSM_ERR_UNSUPPORTED ? CHK_UNSUPPORTED
                                               : CHK_FAILED;
    }
    return CHK_PASSED;
}

static chk_verdict call_and_judge(const gradient_case *t, layout style) {
    const chk_verdict verdict = make_call(t);
    if (verdict != CHK_PASSED)
        return verdict;
    chk_slope *slopes = chk_expect_gradient(t->gradient, &t->grad.tensor);
    const bool passes =
        judge_elements(t, slopes) && (style != DENSE || judge_differences(t)) && judge_poison(t);
    free(slopes);
    return passes ? CHK_PASSED : CHK_FAILED;
}

static void check_input(const chk_target *target, const chk_workspace *workspace, int input,
                        chk_result *result) {
    static const char *const words[LAYOUTS] = {"", ", with strided tensors", ", with a grad of stride 0"};
    chk_gradient gradient = chk_open_gradient(workspace->binding, input);
    for (layout style = DENSE; style < LAYOUTS && result->verdict == CHK_PASSED; style++) {
        gradient_case t = {target, workspace, &gradient, .result = result};
        lay_out(&t, style);
        result->verdict = call_and_judge(&t, style);
        if (result->verdict != CHK_PASSED)
            chk_append(&result->message, ", in the gradient of %s%s",
                       chk_input_name(workspace->binding, input).text, words[style]);
        free(t.grad.memory);
        free(t.grad_input.memory);
    }
    chk_close_gradient(&gradient);
}

void chk_check_gradients(const chk_target *target, const chk_workspace *workspace,
                         double (*available_memory)(void), chk_result *result) {
    const chk_binding *binding = workspace->binding;
    for (int i = 0; i < binding->call.input_count && result->verdict == CHK_PASSED; i++) {
        if (!chk_wants_gradient(binding, i))
            continue;
        /* No element of the input or the result takes more than 128 bytes in all. */
        const double need = 128 * ((double)chk_count(&binding->call.inputs[i]) + (double)workspace->length);
        if (need > 1 << 26 && need > available_memory()) {
            result->verdict = CHK_SKIPPED;
            chk_say(&result->message, "its gradient needs %s of memory, and %s is available",
                    chk_bytes_text(need).text, chk_bytes_text(available_memory()).text);
        } else {
            check_input(target, workspace, i, result);
        }
    }
}

static osm_tensor dense_copy(const osm_tensor *tensor) {
    osm_tensor copy = dense_like(tensor).layout;
    copy.data = chk_allocate((size_t)chk_count(&copy), (size_t)chk_dtype(copy.dtype)->width);
    chk_copy_elements(tensor, &copy);
    return copy;
}

bool chk_take_gradient(const chk_target *target, const chk_workspace *workspace, chk_gradient_call *call,
                       chk_result *result) {
    const chk_gradient gradient = {workspace->binding, call->input, .saved = dense_copy(&call->result)};
    const chk_shape shape = chk_shape_of(&call->result);
    const chk_arg grad = {CHK_TENSOR, .layout = chk_dense(workspace->binding->call.outputs[0].dtype, &shape)},
                  grad_input = dense_like(&workspace->binding->call.inputs[call->input]);
    const gradient_case t = {target, workspace, &gradient, new_guarded(&grad), new_guarded(&grad_input),
                             result};
    for (int64_t begin = 0, count = chk_count(&call->result); begin < count; begin += CHK_BLOCK) {
        const int64_t n = chk_min(CHK_BLOCK, count - begin);
        chk_block block;
        chk_write(&t.grad.tensor, begin, n,
                  chk_read_rounded(&call->grad, grad.layout.dtype, begin, n, &block));
    }
    result->verdict = make_call(&t);
    call->grad_input = dense_copy(&t.grad_input.tensor);
    if (result->verdict == CHK_PASSED && !judge_poison(&t))
        result->verdict = CHK_FAILED;
    if (result->verdict != CHK_PASSED)
        chk_append(&result->message, ", in the gradient of %s",
                   chk_input_name(workspace->binding, call->input).text);
    free(t.grad.memory);
    free(t.grad_input.memory);
    free(gradient.saved.data);
    return result->verdict == CHK_PASSED;
}
