#include "check/run/judge.h"

#include <string.h>

#include "check/base/checksum.h"
#include "check/base/slabs.h"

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
    if (!call->reference->error_bound || !chk_is_floating(rule->dtype) ||
        !(rule->exact || rule->standard == CHK_SINGLE_BM || rule->standard == CHK_MIXED_TOLERANCE))
        return;
    for (int64_t i = 0; i < n; i++, got += width, expected += width)
        if (memcmp(got, expected, width) != 0 &&
            chk_is_within(rule->dtype, got, expected, call->reference->error_bound(call, first + i)))
            memcpy(expected, got, width);
}

static void compare_slab(void *job_pointer, int64_t begin, int64_t n, int worker) {
    compare_job *job = job_pointer;
    const chk_binding *binding = job->workspace->binding;
    int64_t next = binding->selects ? job->workspace->before[begin / CHK_SLAB] : begin;
    chk_block expected[OSM_MAX_OPERANDS], block;
    for (int64_t done = 0; done < n; done += CHK_BLOCK) {
        const int64_t count = binding->call.reference->expect(&binding->call, begin + done,
                                                              chk_min(CHK_BLOCK, n - done), expected);
        for (int i = 0; i < binding->call.output_count && count > 0; i++) {
            if (chk_output_is(binding, i, OSM_PARAM_COUNT))
                continue;
            const chk_shape shape = chk_shape_of(&job->results[i]);
            const void *got = chk_read(&job->results[i], &shape, next, count, &block);
            admit_bounded_errors(&binding->call, &job->rules[i], next, count, got, expected[i].bytes);
            chk_compare(&job->rules[i], next, count, got, expected[i].bytes, &job->tallies[worker][i]);
            if (binding->c->repeats)
                job->tallies[worker][i].digest +=
                    chk_digest((uint64_t)next, got, (size_t)(count * chk_dtype(job->rules[i].dtype)->width));
        }
        next += count;
    }
}

void chk_show_element(const char *name, const osm_tensor *output, const chk_offenders *offenders,
                      uint8_t poison, chk_wrong_element *wrong) {
    int64_t place[OSM_MAX_RANK], rest = offenders->index;
    for (int axis = output->rank - 1; axis >= 0; rest /= output->shape[axis--])
        place[axis] = rest % output->shape[axis];
    *wrong = (chk_wrong_element){"", offenders->index, chk_list_text(output->rank, place),
                                 chk_element_text(output->dtype, offenders->got),
                                 chk_element_text(output->dtype, offenders->expected)};
    snprintf(wrong->output, sizeof wrong->output, "%s", name);
    memcpy(wrong->expected_bytes, offenders->expected, sizeof wrong->expected_bytes);
    bool all_poison = true;
    for (int64_t byte = 0; byte < chk_dtype(output->dtype)->width; byte++)
        all_poison &= (uint8_t)offenders->got[byte] == poison;
    if (all_poison)
        chk_append(&wrong->got, " (the poison: never written)");
}

static bool judge_elements(const chk_workspace *workspace, const chk_call *made, bool exact,
                           chk_result *result) {
    const chk_binding *binding = workspace->binding;
    const chk_op *reference = binding->call.reference;
    compare_job job = {workspace};
    for (int i = 0; i < made->output_count; i++) {
        job.results[i] = chk_expected_part(made, i);
        job.rules[i] =
            (chk_rule){made->outputs[i].dtype, binding->c->standard,
                       chk_moves_bits(made),   exact,
                       binding->c->ulps,       reference->allowance ? reference->allowance(made) : 0,
                       binding->c->options,    i};
    }
    chk_for_each_slab(chk_shape_count(&binding->call.domain), compare_slab, &job);
    for (int i = 0; i < made->output_count; i++) {
        chk_tally total = {0};
        for (int worker = 0; worker < CHK_MAX_WORKERS; worker++)
            chk_merge_tally(&total, &job.tallies[worker][i]);
        result->checked += total.elements;
        result->digest += total.digest;
        result->max_ulp = total.max_ulp > result->max_ulp ? total.max_ulp : result->max_ulp;
        chk_text why;
        const chk_offenders *offenders = chk_find_fault(&job.rules[i], &total, &why);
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

bool chk_judge_outputs(const chk_workspace *workspace, const chk_call *made, bool exact, chk_result *result) {
    return chk_judge_counts(workspace, result) && judge_elements(workspace, made, exact, result) &&
           chk_judge_surroundings(workspace, made, exact, result);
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
