/* A Python function as the target of a declared call. check/run/outside.c asks its server directly. */
#include <stdlib.h>

#include "check/case/generate.h"
#include "check/target/target.h"

/* Whether writing in place converts the result, which a function that returns one cannot know. */
static bool converts_in_place(const chk_binding *binding) {
    chk_case apart = *binding->c;
    chk_text name = chk_base_name(binding->call.reference), reason;
    chk_binding other;
    apart.op_name = name.text;
    apart.changed_arg = -1;
    return chk_bind(&apart, binding->seed, &other, &reason) &&
           other.call.outputs[0].dtype != binding->call.outputs[0].dtype;
}

static bool offers(const chk_target *target, const chk_binding *binding, chk_text *reason) {
    (void)target;
    for (int i = 0; i < binding->call.output_count && binding->call.in_place_input < 0; i++)
        if (binding->output_args[i] >= 0)
            return chk_say(reason, "the case gives an output, which a function makes for itself");
    if (binding->c->optional && binding->call.in_place_input >= 0 && converts_in_place(binding))
        return chk_say(reason, "a function has no form that works in place");
    return true;
}

/* Appends a copy of that argument, which shares its memory. Its data belong to its position, so a number is
 * drawn first. */
static chk_arg *add_copy(chk_case *c, const chk_binding *binding, int position, int *origins) {
    origins[c->arg_count] = position;
    chk_arg *arg = &c->args[c->arg_count++];
    *arg = binding->c->args[position];
    if (arg->kind == CHK_NUMBER) {
        const long double value = chk_generate_number(binding->c, position, binding->seed);
        arg->data = (chk_data){CHK_UNIFORM, .low = value, .high = value};
    }
    return arg;
}

/* The arguments in the declaration's order, with absent ones in the gaps, so that each reaches its parameter
 * even if the function calls that something else. `origins` receives their positions in the binding's case.
 * Free only the array of arguments. */
static chk_case in_declared_order(const chk_binding *binding, int *origins) {
    const chk_case *given = binding->c;
    const chk_call *call = &binding->call;
    const int dtype_arg = chk_result_dtype_arg(given, call->op);
    chk_case c = *given;
    c.args = chk_allocate((size_t)given->arg_count + CHK_MAX_PARAMS, sizeof *c.args);
    c.arg_count = 0;
    c.changed_arg = -1;
    size_t end = 0;
    for (size_t p = 0; osm_op_param(call->op, p); p++)
        end = binding->param_args[p] >= 0 ? p + 1 : end;
    for (size_t p = 0; p < end; p++) {
        const osm_param *param = osm_op_param(call->op, p);
        const int position = binding->param_args[p];
        if (position < 0) {
            origins[c.arg_count] = -1;
            c.args[c.arg_count++] = (chk_arg){CHK_ABSENT, (char *)osm_param_name(param), .owner = -1};
            continue;
        }
        if (call->in_place_input >= 0 && position == binding->input_args[call->in_place_input])
            c.changed_arg = c.arg_count;
        chk_arg *arg = add_copy(&c, binding, position, origins);
        if (arg->kind == CHK_NUMBER && chk_param_is(param, OSM_PARAM_BOOLEAN) && arg->data.low >= 0 &&
            arg->data.high <= 1)
            arg->layout.dtype = OSM_BOOL;
    }
    if (dtype_arg >= 0)
        add_copy(&c, binding, dtype_arg, origins);
    for (int list = 0, passed = c.arg_count; list < passed; list++)
        for (int a = 0; a < given->arg_count && c.args[list].kind == CHK_LIST; a++)
            if (given->args[a].owner == origins[list])
                add_copy(&c, binding, a, origins)->owner = list;
    return c;
}

/* With a dtype as PyTorch names it. No other string that a declaration takes is a dtype's name. */
static chk_case as_for_python(const chk_binding *binding, int *origins) {
    const chk_case ordered = in_declared_order(binding, origins);
    chk_case c = chk_copy_case(&ordered);
    free(ordered.args);
    for (chk_arg *arg = c.args; arg < c.args + c.arg_count; arg++) {
        if (arg->kind == CHK_STRING && chk_dtype_named(arg->string)) {
            char *name = chk_format("torch.%s", chk_dtype(chk_dtype_named(arg->string))->numpy_name);
            free(arg->string);
            arg->string = name;
        }
    }
    return c;
}

static osm_status call_function(const chk_target *target, chk_call *call, chk_text *refusal) {
    const chk_binding *binding = call->binding;
    int *origins = chk_allocate((size_t)binding->c->arg_count + CHK_MAX_PARAMS, sizeof *origins);
    chk_case c = as_for_python(binding, origins);
    chk_place places[CHK_MAX_ENTRIES];
    int count = 0;
    for (int a = chk_next_tensor(&c, -1); a >= 0; a = chk_next_tensor(&c, a))
        for (int i = 0; i < call->input_count; i++)
            if (binding->input_args[i] == origins[a])
                places[count++] = call->input_places[i];
    free(origins);
    chk_answer answer = {0};
    chk_ask(target->server, "return", &c, binding->seed, places, call->poison, &answer);
    for (int i = 0; i < count; i++)
        chk_take_change(&answer, i, &places[i]);
    *refusal = answer.message;
    osm_status status = chk_take_reply(&answer, call);
    if (status == OSM_OK && !binding->invalid && !c.expects_error &&
        !chk_store_results(answer.tensors, answer.count, binding, call, refusal))
        status = OSM_ERR_DEVICE;
    chk_free_answer(&answer);
    chk_free_case(&c);
    return status;
}

static void close_server(chk_target *target) {
    chk_close_server(target->server);
    free(target->server);
}

bool chk_open_python_target(chk_target *target, const chk_host *host, chk_text *problem) {
    chk_server *server = chk_allocate(1, sizeof *server);
    if (!chk_open_server(server, host, CHK_TARGET_SIDE, problem)) {
        free(server);
        return false;
    }
    *target = (chk_target){.name = "python",
                           .call = call_function,
                           .offers = offers,
                           .close = close_server,
                           .copies_on_host = true,
                           .copies_views = true,
                           .server = server};
    return true;
}
