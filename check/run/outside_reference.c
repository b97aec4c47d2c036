#include "check/run/outside_reference.h"

#include <stdlib.h>
#include <string.h>

#include "check/run/steps.h"
#include "check/run/ties.h"

void chk_blame_python(const char *who, const chk_answer *answer, chk_result *result) {
    result->verdict = answer->reply == CHK_LACKS_ROOM ? CHK_SKIPPED : CHK_UNSUPPORTED;
    result->ends_worker |= answer->reply == CHK_DIED;
    if (answer->reply == CHK_CANNOT)
        result->message = answer->message;
    else
        chk_say(&result->message, "%s failed: %s", who, answer->message.text);
}

/* The case's inputs afresh: the target may have changed or replaced those that the reference first got. */
static bool open_inputs(const chk_expectation *e, int nudge, chk_binding *binding, chk_workspace *workspace) {
    chk_setting setting = chk_setting_of(e->runner, 4, false);
    chk_text reason;
    setting.arena = &e->runner->spare;
    setting.nudge = nudge;
    return chk_bind(e->c, e->seed, binding, &reason) &&
           chk_open_workspace(workspace, binding, &setting, &reason);
}

static bool rerun(void *expectation, int output, int nudge, bool is_wider, osm_tensor *result) {
    chk_expectation *e = expectation;
    chk_binding binding;
    chk_workspace workspace;
    if (e->latest.reply == CHK_DIED || !open_inputs(e, nudge, &binding, &workspace))
        return false;
    chk_free_answer(&e->latest);
    chk_ask(e->runner->reference, is_wider ? "benchmark" : "call", e->c, e->seed, binding.call.input_places,
            0, &e->latest);
    chk_close_workspace(&workspace);
    *result = e->latest.tensors[output];
    return e->latest.reply == CHK_ANSWERED && e->latest.count == e->native.count;
}

static chk_comparison comparison_of(chk_expectation *e, int index, const osm_tensor *got, uint8_t poison) {
    const bool has_ratios = chk_has_two_benchmarks(e->c), has_second = has_ratios && e->runner->second;
    const chk_comparison each = {e->c,
                                 index,
                                 e->native.names[index],
                                 got,
                                 &(has_second ? &e->second : &e->native)->tensors[index],
                                 has_ratios ? &e->precise.tensors[index] : NULL,
                                 .poison = poison,
                                 .as_written = e->runner->as_written,
                                 .rerun = rerun,
                                 .reference = e};
    return each;
}

/* A further run for the double benchmark, which cannot do without it. */
static bool ask_again(chk_expectation *e, chk_server *server, const char *task, const chk_place *places,
                      const char *who, chk_answer *answer, chk_result *result) {
    chk_ask(server, task, e->c, e->seed, places, 0, answer);
    if (answer->reply != CHK_ANSWERED) {
        chk_blame_python(who, answer, result);
        return false;
    }
    bool is_alike = answer->count == e->native.count;
    for (int i = 0; is_alike && i < answer->count; i++)
        is_alike = chk_same_shape(&e->native.tensors[i], &answer->tensors[i]) &&
                   chk_kind_of(e->native.tensors[i].dtype) == chk_kind_of(answer->tensors[i].dtype);
    return is_alike ||
           chk_say(&result->message, "%s results differ in number, shape or kind %s",
                   server == e->runner->reference ? "the reference's" : "the second implementation's",
                   server == e->runner->reference ? "between its two precisions" : "from the reference's");
}

bool chk_ask_reference(chk_runner *runner, const chk_binding *binding, chk_expectation *e,
                       chk_result *result) {
    const chk_case *c = binding->c;
    const chk_place *places = binding->call.input_places;
    *e = (chk_expectation){runner, c, binding->seed};
    chk_ask(runner->reference, "call", c, e->seed, places, 0, &e->native);
    const chk_reply reply = e->native.reply;
    if (c->expects_error && (reply == CHK_ANSWERED || reply == CHK_RAISED || reply == CHK_DECLINED))
        return true;
    result->verdict = CHK_UNSUPPORTED;
    result->omission = CHK_REFERENCE_REFUSES;
    if (reply != CHK_ANSWERED) {
        chk_blame_python("the reference", &e->native, result);
        return false;
    }
    if (e->native.count == 0)
        return chk_say(&result->message, "the reference gave no result");
    if (chk_has_two_benchmarks(c) &&
        !(ask_again(e, runner->reference, "benchmark", places, "the reference", &e->precise, result) &&
          (!runner->second ||
           ask_again(e, runner->second, "call", places, "the second implementation", &e->second, result))))
        return false;
    result->omission = CHK_NO_SUCH_CALL;
    return true;
}

void chk_free_expectation(chk_expectation *e) {
    chk_free_answer(&e->native);
    chk_free_answer(&e->precise);
    chk_free_answer(&e->second);
    chk_free_answer(&e->latest);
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
    chk_ask(e->runner->reference, "compare", &pair, e->seed, places, 0, &answer);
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

/* A comparator was written for its file's data. A variant on which it fails the reference itself is left
 * out. */
static bool judge_by_comparator(chk_expectation *e, int index, const osm_tensor *got, chk_result *result) {
    if (ask_comparator(e, index, got, result))
        return true;
    if (e->c->is_variant && !ask_comparator(e, index, &e->native.tensors[index], &(chk_result){0})) {
        result->verdict = CHK_UNSUPPORTED;
        result->omission = CHK_ILL_CONDITIONED;
    }
    return false;
}

/* Whether result `index` is indices, and would be the reference's but for the choice among equal values. */
static bool breaks_ties(const chk_expectation *e, int index, const osm_tensor *got) {
    const osm_tensor *expected = &e->native.tensors[index];
    chk_binding binding;
    chk_workspace workspace;
    if (e->runner->as_written || index > 1 || chk_kind_of(got->dtype) != CHK_INTEGER_KIND ||
        !chk_may_break_ties(e->c) || chk_digest_result(got, 0) == chk_digest_result(expected, 0) ||
        !open_inputs(e, 0, &binding, &workspace))
        return false;
    const bool is_alone = index == 0 && strcasestr(e->c->op_name, "argsort");
    const bool ties =
        binding.call.input_count > 0 && (index == 1 || is_alone) &&
        chk_differ_in_ties(&binding.call.inputs[0], is_alone ? NULL : expected - 1, expected, got);
    chk_close_workspace(&workspace);
    return ties;
}

static bool uses_comparator(const chk_case *c) {
    return c->unknown_standard && !chk_has_two_benchmarks(c);
}

static void judge_each(chk_expectation *e, const osm_tensor *results, int count, uint8_t poison,
                       chk_result *result) {
    const bool has_comparator = uses_comparator(e->c);
    for (int i = 0; i < count; i++) {
        const chk_comparison each = comparison_of(e, i, &results[i], poison);
        result->digest += e->c->repeats ? chk_digest_result(&results[i], i) : 0;
        if (!chk_judge_layout(&each, result))
            return;
        if (!has_comparator && breaks_ties(e, i, &results[i])) {
            result->checked += chk_count(&results[i]);
            count = e->c->backward ? i + 1 : count; /* the gradient follows the indices, wherever they lead */
            continue;
        }
        const bool passes = has_comparator ? judge_by_comparator(e, i, &results[i], result)
                                           : chk_judge_in_steps(&each, result);
        result->ends_worker |= e->latest.reply == CHK_DIED;
        if (!passes)
            return;
        result->passes_zeros |= each.as_written && !has_comparator && chk_passes_zeros(&each);
    }
    result->verdict = CHK_PASSED;
    result->message = (chk_text){""};
}

void chk_judge_results(chk_expectation *e, const osm_tensor *results, int count, uint8_t poison,
                       chk_result *result) {
    result->verdict = CHK_FAILED;
    result->fault = CHK_WRONG_VALUE;
    if (!chk_require_count(count, e->native.count, &result->message))
        return;
    osm_tensor matched[2] = {{0}};
    if (count >= 2 && !e->runner->as_written && !uses_comparator(e->c) &&
        chk_match_order(e->c, e->native.tensors, results, matched)) {
        judge_each(e, matched, 2, poison, result);
        if (result->verdict == CHK_PASSED && count > 2) {
            result->verdict = CHK_UNSUPPORTED;
            chk_say(&result->message, "the results are right, but in another order than the reference's, so "
                                      "the gradients cannot be compared");
        }
    } else {
        judge_each(e, results, count, poison, result);
    }
    free(matched[0].data);
    free(matched[1].data);
}

void chk_judge_aliases(const chk_expectation *e, const chk_answer *answer, chk_result *result) {
    uint64_t unexpected = answer->aliases & ~e->native.aliases;
    for (int a = 0; a < e->c->arg_count; a++) /* the reference may return what the target writes in place */
        unexpected &= e->c->args[a].result > 0 ? ~((uint64_t)1 << (e->c->args[a].result - 1)) : UINT64_MAX;
    if (unexpected == 0)
        return;
    result->verdict = CHK_FAILED;
    result->fault = CHK_ALIASED;
    result->step = CHK_ALIASING_STEP;
    chk_say(&result->message, "%s shares an input's memory, and the reference's does not",
            answer->names[__builtin_ctzll(unexpected)]);
}
