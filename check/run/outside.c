/* The reference runs first, since only it knows the results' shapes. A target that is given its outputs then
 * gets them as further arguments, full of poison, which the workspace guards like any that is changed in
 * place. */
#include "check/run/outside.h"

#include <stdlib.h>
#include <string.h>

#include "check/atk/parse.h"
#include "check/base/npy.h"
#include "check/case/relayout.h"
#include "check/case/styles.h"
#include "check/reference/gradient.h"
#include "check/reference/pin.h"
#include "check/run/backward.h"
#include "check/run/judge.h"
#include "check/run/outside_reference.h"
#include "check/run/timing.h"

typedef struct attempt {
    chk_runner *runner;
    chk_case c; /* a copy, whose arguments become those that the target gets */
    bool other_poison;
    const char *save_folder;
    chk_result *result;
    chk_expectation expectation;
    chk_binding binding;
    chk_workspace workspace;
} attempt;

static void close_case(attempt *a) {
    if (a->workspace.binding)
        chk_close_workspace(&a->workspace);
    a->workspace.binding = NULL;
}

/* Generates the data of `c`, over whatever was there. */
static bool open_case(attempt *a, const chk_case *c, int copies) {
    const chk_setting setting = chk_setting_of(a->runner, copies, a->other_poison);
    close_case(a);
    a->result->verdict = CHK_UNSUPPORTED;
    if (!chk_bind(c, a->runner->seed, &a->binding, &a->result->message))
        return false;
    if (a->runner->target->copies_views)
        a->binding.output_flags[0] &= ~(uint32_t)OSM_PARAM_VIEW;
    a->result->verdict = CHK_SKIPPED;
    return chk_open_workspace(&a->workspace, &a->binding, &setting, &a->result->message);
}

static void judge(attempt *a, const osm_tensor *results, int count) {
    for (int i = 0; i < count && a->save_folder && !a->runner->target->is_recorded && !a->result->stops_run;
         i++)
        a->result->stops_run = !chk_save_npy(a->save_folder, "output", i, &results[i], &a->result->message);
    *a->runner->awaits_reference = true; /* a comparator runs in its process */
    if (!a->result->stops_run)
        chk_judge_results(&a->expectation, results, count, a->workspace.poison, a->result);
    *a->runner->awaits_reference = false;
}

static osm_status call_as_written(attempt *a, chk_text *refusal) {
    a->binding.call.folder = a->runner->folder;
    fesetenv(&a->runner->target_mode);
    const osm_status status = a->runner->target->call_as_written(a->runner->target, &a->binding, refusal);
    chk_leave_target_mode(a->runner);
    return status;
}

static bool is_to_be_timed(const attempt *a) {
    return a->runner->times_calls && a->result->verdict == CHK_PASSED && !a->result->stops_run &&
           !a->c.expects_error;
}

/* One more call of a target that takes the case as it is. */
static double sample_call(void *attempt_pointer) {
    attempt *a = attempt_pointer;
    const chk_target *target = a->runner->target;
    chk_call *call = &a->binding.call;
    chk_answer answer = {0};
    if (target->server)
        chk_ask(target->server, "time", &a->c, a->runner->seed, call->input_places, call->poison, &answer);
    else
        call_as_written(a, &answer.message);
    chk_free_answer(&answer);
    return target->server ? answer.seconds : call->seconds;
}

static void try_in_python(attempt *a) {
    const chk_target *target = a->runner->target;
    chk_call *call = &a->binding.call;
    chk_answer answer = {0};
    chk_ask(target->server, "call", &a->c, a->runner->seed, call->input_places, call->poison, &answer);
    for (int i = 0; i < call->input_count; i++)
        chk_take_change(&answer, i, &call->input_places[i]);
    a->result->seconds = answer.seconds;
    if (chk_judge_ending(target, &a->workspace, call, chk_take_reply(&answer, call), &answer.message,
                         a->result))
        judge(a, answer.tensors, answer.count);
    if (a->result->verdict == CHK_PASSED && !a->c.expects_error && !a->runner->as_written)
        chk_judge_aliases(&a->expectation, &answer, a->result);
    chk_free_answer(&answer);
    if (is_to_be_timed(a))
        a->result->seconds = chk_median_seconds(sample_call, a);
}

/* The case as one of an operator that Opsmith has. Free it. */
static chk_case as_declared(const chk_case *c) {
    chk_case declared = chk_copy_case(c);
    declared.is_outside = false;
    chk_set_standard(&declared, CHK_EQUAL, 0);
    for (int a = 0; a < c->arg_count; a++) {
        declared.changed_arg = c->args[a].result == 1 ? a : declared.changed_arg;
        declared.args[a].result = 0;
        if (c->args[a].fp8 && !declared.unsupported)
            declared.unsupported = chk_format("Opsmith's operators take no fp8");
    }
    chk_adopt_dialect(&declared);
    return declared;
}

/* Only a declaration tells how much room a selection needs, and where its length comes back. */
static bool goes_by_declaration(const attempt *a, const chk_case *declared) {
    chk_binding binding;
    chk_text reason;
    return !a->runner->target->call_as_written ||
           (!a->runner->preparer && !declared->backward && chk_bind(declared, 0, &binding, &reason) &&
            binding.selects);
}

static bool asks_for_gradient(const chk_case *c, int position) {
    int first = position; /* a list goes by its first item */
    while (c->args[position].owner >= 0 && c->args[first - 1].owner == c->args[position].owner)
        first--;
    return c->args[first].backward && chk_is_floating(c->args[position].layout.dtype);
}

/* The positions of the tensors that the reference differentiates, in the order of its results: the floating
 * ones that ask, or else all of them. Returns how many there are. */
static int find_leaves(const chk_case *c, int *leaves) {
    int count = 0;
    for (int a = chk_next_tensor(c, -1); a >= 0; a = chk_next_tensor(c, a))
        if (asks_for_gradient(c, a))
            leaves[count++] = a;
    for (int a = count == 0 ? chk_next_tensor(c, -1) : -1; a >= 0; a = chk_next_tensor(c, a))
        if (chk_is_floating(c->args[a].layout.dtype))
            leaves[count++] = a;
    return count;
}

/* The gradient of the argument at `position`, as chk_take_gradient gives it. */
static bool take_gradient(attempt *a, int position, chk_gradient_call *call) {
    const chk_binding *binding = &a->binding;
    const chk_arg *arg = &binding->c->args[position];
    while (call->input < binding->call.input_count && binding->input_args[call->input] != position)
        call->input++;
    if (call->input == binding->call.input_count) { /* an out, on whose old values nothing depends */
        const chk_shape shape = chk_shape_of(&arg->layout);
        call->grad_input = chk_dense(arg->layout.dtype, &shape);
        call->grad_input.data =
            chk_allocate((size_t)chk_count(&arg->layout), (size_t)chk_dtype(arg->layout.dtype)->width);
        return true;
    }
    a->result->verdict = CHK_UNSUPPORTED;
    if (arg->is_shared)
        return chk_say(&a->result->message, "Opsmith has no gradient for one tensor that is two operands");
    if (!chk_param_is(binding->input_params[call->input], OSM_PARAM_DIFFERENTIABLE))
        return chk_say(&a->result->message, "Opsmith has no gradient for %s",
                       chk_input_name(binding, call->input).text);
    return chk_take_gradient(a->runner->target, &a->workspace, call, a->result);
}

/* The gradients follow the results, for which `results` has room. */
static void judge_with_gradients(attempt *a, osm_tensor *results, int count) {
    const chk_answer *expected = &a->expectation.native;
    const osm_tensor *incoming = &expected->incoming;
    int leaves[CHK_MAX_ENTRIES], taken = 0;
    const int leaf_count = find_leaves(&a->c, leaves);
    const bool fits = chk_same_shape(incoming, &results[0]) && chk_is_floating(results[0].dtype) &&
                      chk_kind_of(incoming->dtype) == chk_kind_of(results[0].dtype);
    bool has_all = true;
    for (; has_all && taken < leaf_count; taken++) {
        chk_gradient_call call = {0, results[fits ? chk_saved_output(&a->binding) : 0], *incoming};
        has_all = !fits || take_gradient(a, leaves[taken], &call);
        results[count + taken] = call.grad_input;
    }
    if (has_all) /* a result that the reference's gradient does not fit fails before any gradient is read */
        judge(a, results, count + leaf_count);
    while (taken > 0)
        free(results[count + --taken].data);
}

static void try_declared(attempt *a, const chk_case *declared) {
    const chk_target *target = a->runner->target;
    chk_result *result = a->result;
    bool in_place = false;
    result->verdict = CHK_UNSUPPORTED;
    if (!chk_op_matching(declared->op_name, &in_place)) {
        chk_say(&result->message, "Opsmith has no operator %s; name what is to be tested with --target",
                declared->op_name);
        return;
    }
    if (!open_case(a, declared, 1 + target->copies_on_host))
        return;
    result->verdict = CHK_UNSUPPORTED;
    if (target->offers && !target->offers(target, &a->binding, &result->message))
        return;
    chk_call made;
    chk_text refusal = {""};
    const osm_status status = chk_make_call(a->runner, &a->binding, &made, &refusal, result);
    if (!chk_judge_ending(target, &a->workspace, &made, status, &refusal, result) ||
        !chk_judge_views(&a->workspace, &made, result) || !chk_judge_counts(&a->workspace, result))
        return;
    osm_tensor results[OSM_MAX_OPERANDS + CHK_MAX_ENTRIES] = {0};
    const int count = made.output_count - a->binding.selects;
    for (int i = 0; i < count; i++)
        results[i] = chk_result_of(&made, i);
    if (declared->backward)
        judge_with_gradients(a, results, count);
    else
        judge(a, results, count);
    if (result->verdict == CHK_PASSED &&
        !chk_judge_surroundings(&a->workspace, &made, target->is_opsmith, result))
        result->verdict = CHK_FAILED;
    if (is_to_be_timed(a))
        chk_time_call(target, &a->workspace, &made, result);
}

static void add_output(attempt *a, int number, const char *name, osm_dtype dtype, const osm_tensor *like) {
    const chk_shape shape = chk_shape_of(like);
    const size_t width = (size_t)chk_dtype(dtype)->width;
    chk_arg *output = chk_add_passed_arg(&a->c, CHK_TENSOR);
    output->name = chk_format("%s", name);
    output->layout = chk_dense(dtype, &shape);
    output->data = (chk_data){
        CHK_LISTED, .listed = memset(chk_allocate(1, width), a->workspace.poison, width), .listed_count = 1};
    output->result = number;
    output->group = output > a->c.args ? output[-1].group : CHK_INPUTS; /* groups are written in order */
}

osm_dtype chk_result_dtype(const chk_runner *runner, const chk_case *c, osm_dtype expected) {
    osm_dtype first = OSM_NO_DTYPE;
    for (int a = chk_next_tensor(c, -1); a >= 0; a = chk_next_tensor(c, a)) {
        const osm_dtype input = c->args[a].layout.dtype;
        if (input == expected)
            return expected;
        if (!first && chk_is_floating(input) && chk_kind_of(input) == chk_kind_of(expected))
            first = input;
    }
    return first && chk_dtype(expected)->part == OSM_FP64 && runner->has_own_function ? first : expected;
}

static void add_outputs(attempt *a) {
    const chk_answer *expected = &a->expectation.native;
    int given = 0;
    for (int position = 0; position < a->c.arg_count; position++)
        given += a->c.args[position].result > 0;
    /* Data belong to positions, and those of the items of lists are about to move. */
    for (int i = 0; i < a->binding.call.input_count; i++)
        if (a->c.args[a->binding.input_args[i]].owner >= 0)
            chk_freeze_tensor(&a->c, a->binding.input_args[i]);
    for (int i = given; i < expected->count; i++)
        add_output(a, i + 1, expected->names[i],
                   chk_result_dtype(a->runner, a->expectation.c, expected->tensors[i].dtype),
                   &expected->tensors[i]);
    /* The reference refused the call, as the case expects, and so there is nothing to go by. */
    const osm_tensor like =
        a->binding.call.input_count > 0 ? a->binding.call.inputs[0] : osm_vector(NULL, OSM_FP32, 1);
    if (given + expected->count == 0)
        add_output(a, 1, "output 0", like.dtype, &like);
}

/* Whether the reference changed the tensor of the same name, or without one, in the same place. */
static bool may_change(const chk_case *given, const chk_arg *made, int position) {
    for (int a = 0; a < given->arg_count; a++) {
        const char *name = given->args[a].name;
        if (given->args[a].result == CHK_MAY_CHANGE &&
            (made->name ? name && strcmp(name, made->name) == 0 : a == position))
            return true;
    }
    return false;
}

/* Replaces the arguments by those that the case's executors make of them. */
static bool prepare(attempt *a) {
    chk_answer answer = {0};
    chk_ask(a->runner->preparer, "prepare", &a->c, a->runner->seed, a->binding.call.input_places, 0, &answer);
    const bool is_prepared = answer.reply == CHK_ANSWERED;
    if (is_prepared) {
        chk_case *made = answer.listing.items;
        for (int position = chk_next_tensor(made, -1), i = 0; position >= 0;
             position = chk_next_tensor(made, position), i++) {
            chk_arg *arg = &made->args[position];
            const int64_t count = chk_storage_count(arg), width = chk_dtype(arg->layout.dtype)->width;
            if (!arg->result && may_change(&a->c, arg, position))
                arg->result = CHK_MAY_CHANGE;
            if (count > 0)
                chk_with_data(
                    arg, (chk_data){CHK_LISTED, .listed_count = count,
                                    .listed = memcpy(chk_resize(NULL, (size_t)count, (size_t)width),
                                                     (char *)answer.tensors[i].data - arg->offset * width,
                                                     (size_t)(count * width))});
        }
        const chk_case before = a->c;
        a->c.args = made->args;
        a->c.arg_count = made->arg_count;
        made->args = before.args;
        made->arg_count = before.arg_count;
    } else {
        chk_blame_python("the executor's side for aclnn", &answer, a->result);
    }
    chk_free_answer(&answer);
    return is_prepared;
}

static void try_as_written(attempt *a) {
    const chk_target *target = a->runner->target;
    chk_result *result = a->result;
    add_outputs(a);
    if (!open_case(a, &a->c, 1 + target->copies_on_host) ||
        (a->runner->preparer && !(prepare(a) && open_case(a, &a->c, 1 + target->copies_on_host))))
        return;
    chk_call *call = &a->binding.call;
    chk_text refusal = {""};
    const osm_status status = call_as_written(a, &refusal);
    result->seconds = call->seconds;
    if (!chk_judge_ending(target, &a->workspace, call, status, &refusal, result))
        return;
    osm_tensor results[CHK_MAX_ENTRIES];
    int count = 0;
    for (int i = 0; i < call->input_count; i++) {
        const int number = a->c.args[a->binding.input_args[i]].result;
        if (number > 0) {
            results[number - 1] = call->inputs[i];
            count++;
        }
    }
    judge(a, results, count);
    if (is_to_be_timed(a))
        result->seconds = chk_median_seconds(sample_call, a);
}

static bool ask_reference(attempt *a) {
    volatile bool *is_waiting = a->runner->awaits_reference;
    *is_waiting = true;
    const bool can_judge = chk_ask_reference(a->runner, &a->binding, &a->expectation, a->result);
    *is_waiting = false;
    /* What PyTorch or an executor changes is part of the operator, as a norm's running mean is. */
    for (int i = 0; can_judge && !a->runner->has_own_function && i < a->binding.call.input_count; i++) {
        chk_arg *arg = &a->c.args[a->binding.input_args[i]];
        if (!arg->result && chk_was_changed(&a->expectation.native, i, &a->binding.call.input_places[i]))
            arg->result = CHK_MAY_CHANGE;
    }
    return can_judge;
}

static void try_target(attempt *a) {
    const chk_target *target = a->runner->target;
    chk_case declared = as_declared(&a->c);
    if (target->server) {
        if (open_case(a, &a->c, 2))
            try_in_python(a);
    } else if (goes_by_declaration(a, &declared)) {
        try_declared(a, &declared);
    } else {
        try_as_written(a);
    }
    close_case(a);
    chk_free_case(&declared);
}

void chk_run_outside(chk_runner *runner, const chk_case *c, bool other_poison, const char *save_folder,
                     chk_result *result) {
    enum {
        COPIES = 4 /* the reference's, and about as much for its results and its work */
    };
    const chk_target *target = runner->target;
    if (c->backward && !target->backward && !target->server && !target->is_recorded) {
        chk_say(&result->message,
                "backward is set, and the target has no gradients that an outside reference could judge");
        return;
    }
    chk_case pinned = chk_pin_case(c, runner->seed);
    attempt a = {runner, chk_copy_case(&pinned), other_poison, save_folder, result};
    if (open_case(&a, &pinned, COPIES) && ask_reference(&a))
        try_target(&a);
    close_case(&a);
    chk_free_expectation(&a.expectation);
    chk_free_case(&a.c);
    chk_free_case(&pinned);
}
