#include "check/run/judge.h"

#include <stdlib.h>
#include <string.h>

#include "check/base/checksum.h"
#include "check/base/slabs.h"
#include "check/run/scale.h"
#include "check/run/steps.h"

static const char *output_name(const chk_workspace *workspace, int index) {
    return osm_param_name(workspace->binding->output_params[index]);
}

bool chk_judge_inputs(const chk_workspace *workspace, chk_result *result) {
    const chk_binding *binding = workspace->binding;
    for (int i = 0; i < binding->call.input_count; i++) {
        const bool may_change =
            binding->input_args[i] >= 0 && binding->c->args[binding->input_args[i]].result;
        int64_t offset = 0;
        result->fault = may_change ? CHK_STRAY_WRITE : CHK_CHANGED_INPUT;
        if (may_change && chk_find_stray_change(workspace, i, &offset))
            return chk_say(&result->message,
                           "%s was written at byte %" PRId64 ", outside its %" PRId64 " elements",
                           chk_input_name(binding, i).text, offset, chk_count(&binding->call.inputs[i]));
        if (!may_change && !chk_input_is_intact(workspace, i))
            return chk_say(&result->message, "input %d, or the memory around it, was changed", i);
    }
    result->fault = CHK_WRONG_VALUE;
    return true;
}

static bool lies_within(const osm_tensor *view, chk_region storage) {
    const int64_t width = chk_dtype(view->dtype)->width,
                  first = (int64_t)((uintptr_t)view->data - (uintptr_t)storage.start);
    int64_t lowest = 0, highest = 0;
    return chk_reach(view, &lowest, &highest) && first % width == 0 && first >= 0 &&
           first / width + lowest >= 0 && highest < (storage.end - storage.start) / width - first / width;
}

bool chk_judge_views(const chk_workspace *workspace, const chk_call *made, chk_result *result) {
    for (int i = 0; i < made->output_count; i++) {
        const osm_tensor *view = &made->outputs[i], *wanted = &workspace->binding->call.outputs[i];
        if (!chk_output_is(workspace->binding, i, OSM_PARAM_VIEW))
            continue;
        if (view->dtype != wanted->dtype || !chk_same_shape(wanted, view))
            return chk_say(&result->message, "%s is not of dtype %s and shape %s", output_name(workspace, i),
                           osm_dtype_name(wanted->dtype), chk_list_text(wanted->rank, wanted->shape).text);
        if (chk_count(view) > 0 && !lies_within(view, workspace->binding->call.input_places[0].storage))
            return chk_say(&result->message, "%s does not lie within the input", output_name(workspace, i));
    }
    return true;
}

typedef struct compare_job {
    const chk_workspace *workspace;
    osm_tensor results[OSM_MAX_OPERANDS];
    chk_rule rules[OSM_MAX_OPERANDS];
    chk_tally tallies[CHK_MAX_WORKERS][OSM_MAX_OPERANDS];
} compare_job;

/* Takes the result's elements for the reference's, where the operator's definition admits them. A foreign
 * result gets that too, unless its standard counts steps. */
static void admit_bounded_errors(const chk_call *call, const chk_rule *rule, int64_t first, int64_t n,
                                 const char *got, char *expected) {
    const size_t width = (size_t)chk_dtype(rule->dtype)->width;
    for (int64_t i = 0; call->reference->admits && i < n; i++)
        if (call->reference->admits(call, first + i, got + (size_t)i * width))
            memcpy(expected + (size_t)i * width, got + (size_t)i * width, width);
    if (!call->reference->error_bound || !chk_is_floating(rule->dtype) ||
        !(rule->exact || rule->standard == CHK_SINGLE_BM || rule->standard == CHK_MIXED_TOLERANCE))
        return;
    for (int64_t i = 0; i < n; i++, got += width, expected += width)
        if (memcmp(got, expected, width) != 0 &&
            chk_is_within(rule->dtype, got, expected, call->reference->error_bound(call, first + i)))
            memcpy(expected, got, width);
}

static void compare_block(compare_job *job, int output, int64_t first, int64_t n, char *expected,
                          int worker) {
    const chk_binding *binding = job->workspace->binding;
    const chk_shape shape = chk_shape_of(&job->results[output]);
    const chk_rule *rule = &job->rules[output];
    chk_block block;
    const void *got = chk_read(&job->results[output], &shape, first, n, &block);
    admit_bounded_errors(&binding->call, rule, first, n, got, expected);
    chk_compare(rule, first, n, got, expected, &job->tallies[worker][output]);
    if (binding->c->repeats)
        job->tallies[worker][output].digest +=
            chk_digest((uint64_t)first, got, (size_t)(n * chk_dtype(rule->dtype)->width));
}

static void compare_slab(void *job_pointer, int64_t begin, int64_t n, int worker) {
    compare_job *job = job_pointer;
    const chk_binding *binding = job->workspace->binding;
    const int streamed = binding->call.reference->whole_output ? 1 : binding->call.output_count;
    int64_t next = binding->selects ? job->workspace->before[begin / CHK_SLAB] : begin;
    chk_block expected[OSM_MAX_OPERANDS];
    for (int64_t done = 0; done < n; done += CHK_BLOCK) {
        const int64_t count = binding->call.reference->expect(&binding->call, begin + done,
                                                              chk_min(CHK_BLOCK, n - done), expected);
        for (int i = 0; i < streamed && count > 0; i++)
            if (!chk_output_is(binding, i, OSM_PARAM_COUNT))
                compare_block(job, i, next, count, expected[i].bytes, worker);
        next += count;
    }
}

static void compare_whole_output(compare_job *job, int output) {
    const chk_call *call = &job->workspace->binding->call;
    const int64_t count = chk_count(&job->results[output]),
                  width = chk_dtype(job->results[output].dtype)->width;
    for (int64_t begin = 0; begin < count; begin += CHK_BLOCK)
        compare_block(job, output, begin, chk_min(CHK_BLOCK, count - begin),
                      (char *)call->reference->whole_output(call, output) + begin * width, 0);
}

/* All of one output of fixed length, as the reference has it. Free its data. With a rule, elements of `got`
 * within the definition's bound count as the reference's. */
static osm_tensor expect_whole(const chk_call *call, int output, const chk_rule *rule,
                               const osm_tensor *got) {
    const chk_shape shape = chk_shape_of(got);
    const int64_t count = chk_count(got);
    osm_tensor whole = chk_dense(got->dtype, &shape);
    whole.data = chk_resize(NULL, (size_t)count, (size_t)chk_dtype(got->dtype)->width);
    chk_block expected[OSM_MAX_OPERANDS], block;
    for (int64_t begin = 0; begin < count; begin += CHK_BLOCK) {
        const int64_t n = call->reference->expect(call, begin, chk_min(CHK_BLOCK, count - begin), expected);
        if (rule)
            admit_bounded_errors(call, rule, begin, n, chk_read(got, &shape, begin, n, &block),
                                 expected[output].bytes);
        chk_write(&whole, begin, n, expected[output].bytes);
    }
    return whole;
}

typedef struct own_reference {
    const chk_binding *binding;
    chk_setting setting;
    const osm_tensor *got;
    osm_tensor latest;
} own_reference;

/* It computes in long double as it is, so only the nudge makes another result. */
static bool rerun_own(void *reference_pointer, int output, int nudge, bool is_wider, osm_tensor *result) {
    (void)is_wider;
    own_reference *reference = reference_pointer;
    chk_binding binding;
    chk_workspace workspace;
    chk_text reason;
    reference->setting.nudge = nudge;
    if (!chk_bind(reference->binding->c, reference->binding->seed, &binding, &reason) ||
        !chk_open_workspace(&workspace, &binding, &reference->setting, &reason))
        return false;
    if (!binding.invalid) {
        free(reference->latest.data);
        *result = reference->latest = expect_whole(&binding.call, output, NULL, reference->got);
    }
    chk_close_workspace(&workspace);
    return !binding.invalid;
}

/* The steps beyond the standard need the reference's result whole, so they are taken only where they can
 * change the verdict. */
static bool needs_steps(const compare_job *job, int output, chk_judging judging, const chk_tally *tally,
                        bool meets_standard) {
    const chk_binding *binding = job->workspace->binding;
    const chk_rule *rule = &job->rules[output];
    if (judging.exact || rule->by_bits || binding->selects || !chk_is_floating(rule->dtype) ||
        !chk_is_tolerant(binding->c))
        return false;
    if (judging.as_written) /* to see whether zeros pass */
        return meets_standard && !binding->c->is_variant && tally->elements <= CHK_MOST_RERUN;
    return meets_standard ? tally->max_ulp > CHK_FREE_ULPS
                          : chk_may_miss_standard(binding->c) && tally->elements <= CHK_MOST_RERUN;
}

static bool judge_in_steps(const compare_job *job, int output, chk_judging judging, chk_result *result) {
    const chk_binding *binding = job->workspace->binding;
    const osm_tensor *got = &job->results[output],
                     expected = expect_whole(&binding->call, output, &job->rules[output], got);
    own_reference reference = {binding, judging.spare, got};
    const chk_comparison each = {binding->c,
                                 output,
                                 output_name(job->workspace, output),
                                 got,
                                 &expected,
                                 .poison = job->workspace->poison,
                                 .as_written = judging.as_written,
                                 .rerun = rerun_own,
                                 .reference = &reference};
    const bool passes = chk_judge_in_steps(&each, result);
    result->passes_zeros |= judging.as_written && chk_passes_zeros(&each);
    free(expected.data);
    free(reference.latest.data);
    return passes;
}

static bool judge_elements(const chk_workspace *workspace, const chk_call *made, chk_judging judging,
                           chk_result *result) {
    const chk_binding *binding = workspace->binding;
    const chk_op *reference = binding->call.reference;
    compare_job job = {workspace};
    for (int i = 0; i < made->output_count; i++) {
        job.results[i] = chk_expected_part(made, i);
        job.rules[i] =
            (chk_rule){made->outputs[i].dtype, binding->c->standard,
                       chk_moves_bits(made),   judging.exact,
                       binding->c->ulps,       reference->allowance ? reference->allowance(made) : 0,
                       binding->c->options,    i};
    }
    chk_for_each_slab(chk_shape_count(&binding->call.domain), compare_slab, &job);
    for (int i = 1; reference->whole_output && i < made->output_count; i++)
        if (!chk_output_is(binding, i, OSM_PARAM_COUNT))
            compare_whole_output(&job, i);
    for (int i = 0; i < made->output_count; i++) {
        chk_tally total = {0};
        for (int worker = 0; worker < CHK_MAX_WORKERS; worker++)
            chk_merge_tally(&total, &job.tallies[worker][i]);
        result->digest += total.digest;
        result->max_ulp = total.max_ulp > result->max_ulp ? total.max_ulp : result->max_ulp;
        chk_text why;
        const chk_offenders *offenders = chk_find_fault(&job.rules[i], &total, &why);
        if (needs_steps(&job, i, judging, &total, !offenders)) {
            if (!judge_in_steps(&job, i, judging, result))
                return false;
            continue;
        }
        result->checked += total.elements;
        if (offenders) {
            chk_show_element(output_name(workspace, i), &job.results[i], offenders, workspace->poison,
                             &result->wrong);
            return chk_say(&result->message, "%s: %s", output_name(workspace, i), why.text);
        }
    }
    return true;
}

static bool judge_count(const chk_workspace *workspace, int index, chk_result *result) {
    const osm_tensor *count = &workspace->binding->call.outputs[index];
    const long double got = chk_load_one(count->dtype, count->data);
    const int64_t expected = workspace->binding->call.count;
    return got == expected || chk_say(&result->message, "%s is %.0Lf; expected %" PRId64,
                                      output_name(workspace, index), got, expected);
}

static bool judge_poison(const chk_workspace *workspace, int index, const osm_tensor *written,
                         chk_result *result) {
    int64_t offset = 0;
    if (!chk_find_stray_write(workspace, index, written, &offset))
        return true;
    result->fault = CHK_STRAY_WRITE;
    return chk_say(&result->message,
                   "%s was written at byte %" PRId64 ", outside the %" PRId64 " elements of the result",
                   output_name(workspace, index), offset, written ? chk_count(written) : 0);
}

bool chk_judge_counts(const chk_workspace *workspace, chk_result *result) {
    for (int i = 0; i < workspace->binding->call.output_count; i++)
        if (chk_output_is(workspace->binding, i, OSM_PARAM_COUNT) && !judge_count(workspace, i, result))
            return false;
    return true;
}

bool chk_judge_surroundings(const chk_workspace *workspace, const chk_call *made, bool exact,
                            chk_result *result) {
    for (int i = 0; i < made->output_count; i++) {
        /* Only Opsmith promises to leave spare capacity alone. */
        const osm_tensor written = exact ? chk_expected_part(made, i) : made->outputs[i];
        if (!chk_output_is(workspace->binding, i, OSM_PARAM_VIEW) &&
            !judge_poison(workspace, i, &written, result))
            return false;
    }
    return true;
}

bool chk_judge_outputs(const chk_workspace *workspace, const chk_call *made, chk_judging judging,
                       chk_result *result) {
    return chk_judge_counts(workspace, result) && judge_elements(workspace, made, judging, result) &&
           chk_judge_surroundings(workspace, made, judging.exact, result);
}

bool chk_judge_refusal(const chk_workspace *workspace, osm_status status, chk_result *result) {
    for (int i = 0; i < workspace->binding->call.output_count; i++) {
        const bool reports_need =
            status == OSM_ERR_CAPACITY && chk_output_is(workspace->binding, i, OSM_PARAM_COUNT);
        if (reports_need ? !judge_count(workspace, i, result) : !judge_poison(workspace, i, NULL, result))
            return chk_append(&result->message, ", in a call that was refused");
    }
    return true;
}

void chk_compare_messages(const chk_case *c, chk_result *result) {
    if (c->expected_message && !strstr(result->message.text, c->expected_message))
        chk_append(&result->message, "; the message differs from the case's: %s", c->expected_message);
}
