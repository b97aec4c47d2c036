#include "check/run/runner.h"

#include <string.h>

#include "check/reference/gradient.h"
#include "check/run/backward.h"
#include "check/run/judge.h"
#include "check/run/outside.h"
#include "check/run/overflow.h"
#include "check/run/save.h"
#include "check/run/timing.h"

static chk_judging judging_of(chk_runner *runner) {
    chk_judging judging = {runner->target->is_opsmith, runner->as_written, chk_setting_of(runner, 1, false)};
    judging.spare.arena = &runner->spare;
    return judging;
}

/* A cast that changes nothing may give its input, as PyTorch's does. */
static bool judge_aliases(const chk_binding *binding, const chk_call *made, chk_result *result) {
    if (!made->is_aliased || made->in_place_input >= 0 ||
        chk_param_is(binding->output_params[0], OSM_PARAM_VIEW) || strcmp(made->reference->name, "cast") == 0)
        return true;
    result->fault = CHK_ALIASED;
    result->step = CHK_ALIASING_STEP;
    return chk_say(&result->message, "a result shares an input's memory; expected a new tensor");
}

static void call_and_judge(chk_runner *runner, const chk_workspace *workspace, const char *save_folder,
                           chk_result *result) {
    const chk_target *target = runner->target;
    chk_call made;
    chk_text refusal = {""};
    const osm_status status = chk_make_call(runner, workspace->binding, &made, &refusal, result);
    if (!chk_judge_ending(target, workspace, &made, status, &refusal, result) ||
        !chk_judge_views(workspace, &made, result))
        return;
    result->stops_run = save_folder && !target->is_recorded &&
                        !chk_save_outputs(workspace, &made, save_folder, &result->message);
    if (!target->is_opsmith)
        chk_excuse_overflows(workspace->binding, &made);
    if (result->stops_run || !chk_judge_outputs(workspace, &made, judging_of(runner), result))
        return;
    if (!runner->as_written && !judge_aliases(workspace->binding, &made, result))
        return;
    result->verdict = CHK_PASSED;
    if (runner->times_calls)
        chk_time_call(target, workspace, &made, result);
}

static bool is_offered(const chk_target *target, const chk_binding *binding, chk_text *reason) {
    const bool overlaps = binding->call.in_place_input >= 0 && !chk_output_is(binding, 0, OSM_PARAM_IN_PLACE);
    if (!target->is_opsmith && (binding->c->own_only || (binding->c->optional && overlaps)))
        return chk_say(reason, "the case tests a rule that only Opsmith promises");
    if (binding->c->backward && !target->backward)
        return chk_say(reason, "backward is set, and the target has no gradients");
    if (binding->c->backward && !binding->invalid && !chk_has_gradients(binding, reason))
        return false;
    return !target->offers || target->offers(target, binding, reason);
}

/* A case that was derived from another may turn out not to be a valid call. */
static bool is_invalid_by_accident(const chk_binding *binding, chk_text *reason) {
    const bool derived = binding->c->optional && binding->c->has_seed;
    if (!derived || !binding->invalid || binding->c->expects_error)
        return false;
    chk_say(reason, "%s", binding->invalid);
    return true;
}

static void run_once(chk_runner *runner, const chk_case *c, bool other_poison, const char *save_folder,
                     chk_result *result) {
    const chk_target *target = runner->target;
    chk_binding binding;
    chk_workspace workspace;
    *result = (chk_result){.verdict = CHK_UNSUPPORTED};
    if (c->is_outside) {
        chk_run_outside(runner, c, other_poison, save_folder, result);
        result->left_out = c->optional && result->verdict == CHK_UNSUPPORTED;
        return;
    }
    if (!chk_bind(c, runner->seed, &binding, &result->message))
        return;
    if (target->copies_views)
        binding.output_flags[0] &= ~(uint32_t)OSM_PARAM_VIEW;
    const bool may_leave_out = c->optional && !target->covers_all;
    result->left_out = may_leave_out;
    if (!is_offered(target, &binding, &result->message))
        return;
    const chk_setting setting = chk_setting_of(runner, 1 + target->copies_on_host, other_poison);
    result->left_out = false;
    if (!chk_open_workspace(&workspace, &binding, &setting, &result->message)) {
        result->verdict = CHK_SKIPPED;
        return;
    }
    result->left_out = is_invalid_by_accident(&binding, &result->message);
    result->omission = result->left_out ? CHK_REFERENCE_REFUSES : CHK_NO_SUCH_CALL;
    if (!result->left_out)
        call_and_judge(runner, &workspace, save_folder, result);
    if (c->backward && !c->expects_error && result->verdict == CHK_PASSED)
        chk_check_gradients(target, &workspace, setting.available, result);
    result->left_out |= may_leave_out && result->verdict == CHK_UNSUPPORTED;
    chk_close_workspace(&workspace);
}

/* `result` is that of a first run, which passed. */
static void run_again(chk_runner *runner, const chk_case *c, bool other_poison, const char *how,
                      chk_result *result) {
    chk_result again;
    run_once(runner, c, other_poison, NULL, &again);
    const bool is_uncovered = again.verdict == CHK_UNSUPPORTED && !runner->target->covers_all;
    if (again.verdict != CHK_PASSED && !is_uncovered) {
        chk_append(&again.message, ", %s", how);
        again.fault = again.fault == CHK_WRONG_VALUE ? CHK_UNREPEATABLE : again.fault;
        *result = again;
    } else if (again.verdict == CHK_PASSED && again.digest != result->digest) {
        result->verdict = CHK_FAILED;
        result->fault = CHK_UNREPEATABLE;
        chk_say(&result->message, "the result has other bits %s", how);
    }
}

/* In place, a result may be converted to its input's dtype. */
static bool give_the_same_dtype(const chk_case *a, const chk_case *b, uint64_t seed) {
    chk_binding first, second;
    chk_text reason;
    return chk_bind(a, seed, &first, &reason) && chk_bind(b, seed, &second, &reason) &&
           first.call.outputs[0].dtype == second.call.outputs[0].dtype;
}

static void check_repeatability(chk_runner *runner, const chk_case *c, chk_result *result) {
    run_again(runner, c, false, "when the call is repeated", result);
    if (result->verdict == CHK_PASSED)
        run_again(runner, c, true, "when the call is repeated over another poison", result);
    if (c->is_outside)
        return;
    bool named_in_place = false;
    chk_case apart = *c;
    chk_text name = chk_base_name(chk_op_matching(c->op_name, &named_in_place));
    apart.op_name = name.text;
    apart.changed_arg = -1;
    if (result->verdict == CHK_PASSED && (named_in_place || c->changed_arg >= 0) &&
        give_the_same_dtype(c, &apart, runner->seed))
        run_again(runner, &apart, false, "when the call is made out of place", result);
}

bool chk_run_case(chk_runner *runner, const chk_case *c, const char *save_folder, chk_result *result) {
    *result = (chk_result){0};
    chk_reserve_stack();
    chk_leave_target_mode(runner);
    if (save_folder && !runner->target->is_recorded)
        chk_remove_outputs(save_folder);
    if (!save_folder || chk_save_inputs(c, runner->seed, save_folder, result))
        run_once(runner, c, false, save_folder, result);
    if (c->repeats && !c->expects_error && result->verdict == CHK_PASSED && !result->stops_run)
        check_repeatability(runner, c, result);
    fesetenv(&runner->target_mode);
    return !result->stops_run;
}

void chk_close_runner(chk_runner *runner) {
    chk_arena_release(&runner->arena);
    chk_arena_release(&runner->spare);
}

static bool run_in_process(void *runner, const chk_case *c, chk_result *result) {
    return chk_run_case(runner, c, NULL, result);
}

chk_trier chk_in_process(chk_runner *runner) {
    return (chk_trier){run_in_process, runner};
}
