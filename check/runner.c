#include "check/runner.h"

#include "check/judge.h"
#include "check/npy.h"
#include "check/timing.h"

static double system_memory(void) {
    return chk_available_memory("");
}

static bool save_inputs(const chk_call *call, const char *folder, chk_text *problem) {
    for (int i = 0; i < call->input_count; i++)
        if (!chk_save_npy(folder, "input", i, &call->inputs[i], problem))
            return false;
    return true;
}

static bool save_outputs(const chk_workspace *workspace, const chk_call *made, const char *folder,
                         chk_text *problem) {
    for (int i = 0; i < made->output_count; i++) {
        osm_tensor output = made->outputs[i];
        if (chk_output_is(workspace->binding, i, OSM_PARAM_VARIABLE_LENGTH))
            output.shape[0] = workspace->length;
        /* A selection's count is the length of what is saved. */
        if (!chk_output_is(workspace->binding, i, OSM_PARAM_COUNT) &&
            !chk_save_npy(folder, "output", i, &output, problem))
            return false;
    }
    return true;
}

static chk_verdict judge_refused(const chk_target *target, const chk_workspace *workspace, osm_status status,
                                 const chk_text *refusal, chk_result *result) {
    const chk_case *c = workspace->binding->c;
    result->message = *refusal;
    if (status == OSM_ERR_NO_MEMORY)
        return CHK_SKIPPED;
    if (status == OSM_ERR_UNSUPPORTED)
        return CHK_UNSUPPORTED;
    if (!c->expects_error || status == OSM_ERR_DEVICE) {
        chk_say(&result->message, "the call %s: %s", status == OSM_ERR_DEVICE ? "went wrong" : "was refused",
                refusal->text);
        return CHK_FAILED;
    }
    if (target->is_opsmith && c->expected_status != OSM_OK && status != c->expected_status) {
        chk_say(&result->message, "the status is \"%s\"; expected \"%s\": %s", osm_status_name(status),
                osm_status_name(c->expected_status), refusal->text);
        return CHK_FAILED;
    }
    return chk_judge_refusal(workspace, status, result) ? CHK_PASSED : CHK_FAILED;
}

static bool call_and_judge(const chk_runner *runner, const chk_workspace *workspace, const char *save_folder,
                           chk_result *result) {
    const chk_binding *binding = workspace->binding;
    const chk_target *target = runner->target;
    chk_call made = binding->call;
    if (made.in_place_input >= 0) {
        made.inputs[made.in_place_input] = made.outputs[0];
        made.input_places[made.in_place_input] = made.output_places[0];
    }
    for (int i = 0; i < made.output_count; i++)
        if (chk_output_is(binding, i, OSM_PARAM_VIEW))
            made.outputs[i] = (osm_tensor){0};

    chk_text refusal = {""};
    const double start = chk_seconds();
    const osm_status status = target->call(target, &made, &refusal);
    result->seconds = made.seconds > 0 ? made.seconds : chk_seconds() - start;

    if (!chk_judge_inputs(workspace, result))
        return true;
    if (status != OSM_OK) {
        result->verdict = judge_refused(target, workspace, status, &refusal, result);
    } else if (binding->invalid || binding->c->expects_error) {
        chk_say(&result->message, "the call succeeded, although %s",
                binding->invalid ? binding->invalid : "the case expects an error");
    } else if (chk_judge_views(workspace, &made, result)) {
        if (save_folder && !save_outputs(workspace, &made, save_folder, &result->message))
            return false;
        result->verdict =
            chk_judge_outputs(workspace, &made, target->is_opsmith, result) ? CHK_PASSED : CHK_FAILED;
        if (result->verdict == CHK_PASSED && runner->times_calls)
            chk_time_call(target, workspace, &made, result);
    }
    return true;
}

bool chk_run_case(chk_runner *runner, const chk_case *c, const char *save_folder, chk_result *result) {
    chk_binding binding;
    chk_workspace workspace;
    *result = (chk_result){.verdict = CHK_UNSUPPORTED};
    if (!chk_bind(c, runner->seed, &binding, &result->message) ||
        (runner->target->offers && !runner->target->offers(runner->target, &binding, &result->message)))
        return true;
    result->verdict = CHK_SKIPPED;
    if (!chk_open_workspace(&workspace, &binding, &runner->arena,
                            runner->available_memory ? runner->available_memory : system_memory,
                            1 + runner->target->copies_on_host, &result->message))
        return true;
    result->verdict = CHK_FAILED;
    const bool saved = (!save_folder || save_inputs(&binding.call, save_folder, &result->message)) &&
                       call_and_judge(runner, &workspace, save_folder, result);
    chk_close_workspace(&workspace);
    return saved;
}

void chk_close_runner(chk_runner *runner) {
    chk_arena_release(&runner->arena);
}
