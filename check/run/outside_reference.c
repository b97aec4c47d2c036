#include "check/run/outside_reference.h"

#include <stdlib.h>

#include "check/run/results.h"

void chk_blame_python(const char *who, const chk_answer *answer, chk_result *result) {
    result->verdict = answer->reply == CHK_LACKS_ROOM ? CHK_SKIPPED : CHK_UNSUPPORTED;
    result->ends_worker |= answer->reply == CHK_DIED;
    if (answer->reply == CHK_CANNOT)
        result->message = answer->message;
    else
        chk_say(&result->message, "%s failed: %s", who, answer->message.text);
}

static chk_comparison comparison_of(const chk_expectation *e, int index, const osm_tensor *got,
                                    uint8_t poison) {
    const chk_comparison each = {e->c,
                                 index,
                                 e->native.names[index],
                                 got,
                                 &e->native.tensors[index],
                                 chk_has_two_benchmarks(e->c) ? &e->precise.tensors[index] : NULL,
                                 .poison = poison};
    return each;
}

static bool are_alike(const chk_answer *native, const chk_answer *precise, chk_text *problem) {
    bool is_alike = native->count == precise->count;
    for (int i = 0; is_alike && i < native->count; i++)
        is_alike = chk_same_shape(&native->tensors[i], &precise->tensors[i]) &&
                   chk_kind_of(native->tensors[i].dtype) == chk_kind_of(precise->tensors[i].dtype);
    return is_alike ||
           chk_say(problem,
                   "the reference's results differ in number, shape or kind between its two precisions");
}

/* If the reference misses its own more precise result, no target can be held to either. */
static bool is_well_conditioned(const chk_expectation *e, chk_text *problem) {
    chk_result result = {0};
    for (int i = 0; i < e->native.count; i++) {
        const chk_comparison each = {e->c, i, e->native.names[i], &e->native.tensors[i],
                                     &e->precise.tensors[i]};
        if (chk_is_floating(each.got->dtype) && !chk_judge_values(&each, &result))
            return chk_say(problem, "on these data, the reference itself misses the standard: %s",
                           result.message.text);
    }
    return true;
}

bool chk_ask_reference(chk_server *server, const chk_binding *binding, chk_expectation *e,
                       chk_result *result) {
    const chk_case *c = binding->c;
    *e = (chk_expectation){server, c, binding->seed};
    chk_ask(server, "call", c, binding->seed, binding->call.input_places, 0, &e->native);
    if (c->expects_error && (e->native.reply == CHK_ANSWERED || e->native.reply == CHK_RAISED))
        return true;
    const bool needs_precise = chk_has_two_benchmarks(c) || c->is_variant;
    if (e->native.reply == CHK_ANSWERED && needs_precise)
        chk_ask(server, "benchmark", c, binding->seed, binding->call.input_places, 0, &e->precise);
    /* A reference that refuses wider inputs must not cost a case all its variants. */
    if (e->precise.reply == CHK_RAISED && !chk_has_two_benchmarks(c))
        return true;
    const chk_answer *last = e->native.reply == CHK_ANSWERED ? &e->precise : &e->native;
    result->verdict = CHK_UNSUPPORTED;
    if (last->reply != CHK_ANSWERED) {
        chk_blame_python("the reference", last, result);
        return false;
    }
    if (e->native.count == 0)
        return chk_say(&result->message, "the reference gave no result");
    return !needs_precise || (are_alike(&e->native, &e->precise, &result->message) &&
                              (chk_has_two_benchmarks(c) || is_well_conditioned(e, &result->message)));
}

void chk_free_expectation(chk_expectation *e) {
    chk_free_answer(&e->native);
    chk_free_answer(&e->precise);
}

static chk_place add_operand(chk_case *pair, const char *name, const osm_tensor *tensor) {
    const int64_t width = chk_dtype(tensor->dtype)->width;
    int64_t lowest = 0, highest = 0;
    if (chk_count(tensor) > 0)
        chk_reach(tensor, &lowest, &highest);
    chk_arg *arg = chk_add_arg(pair, CHK_TENSOR);
    arg->name = chk_format("%s", name);
    arg->layout = *tensor;
    arg->offset = -lowest;
    char *start = (char *)tensor->data + lowest * width;
    const chk_region storage = {start, start + chk_storage_count(arg) * width};
    return (chk_place){storage, storage};
}

/* It gets a case whose inputs are the result, under the output's name, and the reference's. */
static bool ask_comparator(chk_expectation *e, int index, const osm_tensor *got, chk_result *result) {
    chk_case pair = *e->c;
    pair.args = NULL;
    pair.arg_count = 0;
    CHK_SCOPED_TEXT char *name = chk_format("output_%d", index);
    chk_place places[2];
    places[0] = add_operand(&pair, name, got);
    places[1] = add_operand(&pair, "reference", &e->native.tensors[index]);
    chk_answer answer = {0};
    chk_ask(e->server, "compare", &pair, e->seed, places, 0, &answer);
    result->checked += chk_count(got);
    if (answer.reply == CHK_RAISED)
        chk_say(&result->message, "%s: %s", e->native.names[index], answer.message.text);
    else if (answer.reply != CHK_ANSWERED)
        chk_blame_python("the comparator", &answer, result);
    chk_free_answer(&answer);
    free(pair.args[0].name);
    free(pair.args[1].name);
    free(pair.args);
    return answer.reply == CHK_ANSWERED;
}

void chk_judge_results(chk_expectation *e, const osm_tensor *results, int count, uint8_t poison,
                       chk_result *result) {
    const bool has_comparator = e->c->unknown_standard && !chk_has_two_benchmarks(e->c);
    result->verdict = CHK_FAILED;
    result->fault = CHK_WRONG_VALUE;
    if (!chk_require_count(count, e->native.count, &result->message))
        return;
    for (int i = 0; i < count; i++) {
        const chk_comparison each = comparison_of(e, i, &results[i], poison);
        result->digest += e->c->repeats ? chk_digest_result(&results[i], i) : 0;
        if (!chk_judge_layout(&each, result) ||
            !(has_comparator ? ask_comparator(e, i, &results[i], result) : chk_judge_values(&each, result)))
            return;
    }
    result->verdict = CHK_PASSED;
    result->message = (chk_text){""};
}
