#include "check/run/target_call.h"

#include "check/run/judge.h"

static double system_memory(void) {
    return chk_available_memory("");
}

static chk_verdict judge_refused(const chk_target *target, const chk_workspace *workspace, osm_status status,
                                 const chk_text *refusal, chk_result *result) {
    const chk_case *c = workspace->binding->c;
    result->message = *refusal;
    result->fault = CHK_REFUSED;
    if (status == OSM_ERR_NO_MEMORY)
        return CHK_SKIPPED;
    if (status == OSM_ERR_UNSUPPORTED)
        return CHK_UNSUPPORTED;
    if (status == OSM_ERR_DEVICE) { /* which is no way to refuse anything */
        result->fault = target->is_recorded ? CHK_WRONG_VALUE
                        : target->server    ? CHK_BROKEN_CALL
                                            : CHK_DEVICE_ERROR;
        return CHK_FAILED;
    }
    if (!c->expects_error) {
        if (!target->is_recorded)
            chk_say(&result->message, "the call was refused: %s", refusal->text);
        return CHK_FAILED;
    }
    if (target->is_opsmith && c->expected_status != OSM_OK && status != c->expected_status) {
        chk_say(&result->message, "the status is \"%s\"; expected \"%s\": %s", osm_status_name(status),
                osm_status_name(c->expected_status), refusal->text);
        return CHK_FAILED;
    }
    /* An outside case's outputs are among its inputs. PyTorch's own operators may stop half-way. */
    for (int i = 0; c->is_outside && target->call_as_written && i < workspace->binding->call.input_count; i++)
        if (!chk_input_is_intact(workspace, i)) {
            result->fault = CHK_STRAY_WRITE;
            chk_say(&result->message, "%s was written, in a call that was refused",
                    chk_input_name(workspace->binding, i).text);
            return CHK_FAILED;
        }
    if (!target->is_recorded)
        chk_compare_messages(c, result);
    return chk_judge_refusal(workspace, target->is_opsmith ? status : OSM_ERR_ARGUMENT, result) ? CHK_PASSED
                                                                                                : CHK_FAILED;
}

void chk_leave_target_mode(chk_runner *runner) {
    fegetenv(&runner->target_mode);
    fesetenv(FE_DFL_ENV);
}

static chk_call call_to_make(const chk_binding *binding, const char *folder) {
    chk_call made = binding->call;
    made.folder = folder;
    if (made.in_place_input >= 0) {
        made.inputs[made.in_place_input] = made.outputs[0];
        made.input_places[made.in_place_input] = made.output_places[0];
    }
    for (int i = 0; i < made.output_count; i++)
        if (chk_output_is(binding, i, OSM_PARAM_VIEW))
            made.outputs[i] = (osm_tensor){0};
    return made;
}

chk_setting chk_setting_of(chk_runner *runner, int copies, bool other_poison) {
    return (chk_setting){&runner->arena, runner->available_memory ? runner->available_memory : system_memory,
                         copies, other_poison};
}

osm_status chk_make_call(chk_runner *runner, const chk_binding *binding, chk_call *made, chk_text *refusal,
                         chk_result *result) {
    *made = call_to_make(binding, runner->folder);
    const double start = chk_seconds();
    fesetenv(&runner->target_mode);
    const osm_status status = runner->target->call(runner->target, made, refusal);
    chk_leave_target_mode(runner);
    result->seconds = made->seconds > 0 ? made->seconds : chk_seconds() - start;
    return status;
}

bool chk_judge_ending(const chk_target *target, const chk_workspace *workspace, const chk_call *made,
                      osm_status status, const chk_text *refusal, chk_result *result) {
    const chk_binding *binding = workspace->binding;
    result->verdict = CHK_FAILED;
    if (!chk_judge_inputs(workspace, result))
        return false;
    if (made->overran_scratch) {
        result->fault = CHK_STRAY_WRITE;
        return chk_say(&result->message, "%s", refusal->text);
    }
    if (status != OSM_OK) {
        result->is_declined = !target->is_opsmith && !made->has_raised;
        result->has_raised = made->has_raised;
        result->verdict = judge_refused(target, workspace, status, refusal, result);
        return false;
    }
    if (!binding->invalid && !binding->c->expects_error)
        return true;
    result->fault = CHK_ACCEPTED;
    return chk_say(&result->message, "the call succeeded, although %s",
                   binding->invalid ? binding->invalid : "the case expects an error");
}
