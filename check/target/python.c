/* A Python function as the target of a declared call. check/run/outside.c asks its server directly. */
#include <stdlib.h>

#include "check/target/target.h"

static bool offers(const chk_target *target, const chk_binding *binding, chk_text *reason) {
    (void)target;
    for (int i = 0; i < binding->call.output_count && binding->call.in_place_input < 0; i++)
        if (binding->output_args[i] >= 0)
            return chk_say(reason, "the case gives an output, which a function makes for itself");
    return true;
}

/* With a dtype as PyTorch names it. */
static chk_case as_for_python(const chk_binding *binding) {
    chk_case c = chk_copy_case(binding->c);
    const osm_param *param = NULL;
    for (size_t p = 0; (param = osm_op_param(binding->call.op, p)); p++) {
        chk_arg *arg = binding->param_args[p] >= 0 ? &c.args[binding->param_args[p]] : NULL;
        if (arg && arg->kind == CHK_STRING && osm_param_kind(param) == OSM_VALUE_DTYPE &&
            chk_dtype_named(arg->string)) {
            char *name = chk_format("torch.%s", chk_dtype(chk_dtype_named(arg->string))->numpy_name);
            free(arg->string);
            arg->string = name;
        }
        if (arg && arg->kind == CHK_NUMBER && chk_param_is(param, OSM_PARAM_BOOLEAN) && arg->data.low >= 0 &&
            arg->data.high <= 1)
            arg->layout.dtype = OSM_BOOL;
    }
    if (binding->call.in_place_input >= 0)
        c.changed_arg = binding->input_args[binding->call.in_place_input];
    return c;
}

static osm_status call_function(const chk_target *target, chk_call *call, chk_text *refusal) {
    const chk_binding *binding = call->binding;
    chk_case c = as_for_python(binding);
    chk_place places[CHK_MAX_ENTRIES];
    int count = 0;
    for (int a = chk_next_tensor(&c, -1); a >= 0; a = chk_next_tensor(&c, a))
        for (int i = 0; i < call->input_count; i++)
            if (binding->input_args[i] == a)
                places[count++] = call->input_places[i];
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
