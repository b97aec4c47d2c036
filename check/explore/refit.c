#include "check/explore/refit.h"

#include <string.h>

#include "check/case/relayout.h"

chk_arg *chk_output_arg(chk_case *c, const chk_binding *binding, int index) {
    const char *name = osm_param_name(binding->output_params[index]);
    int position = binding->output_args[index];
    if (position >= 0)
        return &c->args[position];
    for (position = 0; position < c->arg_count && c->args[position].owner < 0; position++)
        if (c->args[position].name && strcmp(c->args[position].name, name) == 0)
            break;
    const bool is_named = position < c->arg_count && c->args[position].owner < 0;
    chk_arg *arg = is_named ? &c->args[position] : chk_add_passed_arg(c, CHK_TENSOR);
    if (!is_named)
        arg->name = chk_format("%s", name);
    arg->kind = CHK_TENSOR;
    arg->layout = binding->call.outputs[index];
    arg->offset = 0;
    return arg;
}

bool chk_fit_data(chk_case *c) {
    bool in_place = false;
    const chk_op *op = c->is_outside ? NULL : chk_op_matching(c->op_name, &in_place);
    if (!op || !op->fit_data)
        return op != NULL || c->is_outside;
    chk_binding binding;
    chk_text reason;
    if (!chk_bind(c, 0, &binding, &reason))
        return false;
    op->fit_data(c, &binding.call, binding.input_args);
    return true;
}

bool chk_refit(chk_case *c) {
    chk_binding given, open;
    chk_text reason;
    if (!chk_fit_data(c) || !chk_bind(c, 0, &given, &reason))
        return false;
    for (int i = 0; i < given.call.output_count; i++) {
        if (given.output_args[i] < 0 || given.call.in_place_input >= 0)
            continue;
        chk_arg *output = &c->args[given.output_args[i]];
        output->kind = CHK_ABSENT;
        const bool bound = chk_bind(c, 0, &open, &reason);
        output->kind = CHK_TENSOR;
        if (bound)
            chk_fit_output(output, &open.call.outputs[i]);
    }
    return chk_is_valid(c, &given);
}
