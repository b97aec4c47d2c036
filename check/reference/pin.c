#include "check/reference/pin.h"

#include <stdlib.h>

#include "check/case/generate.h"
#include "check/reference/bind.h"

static void rename_to(char **name, const char *wanted) {
    char *copy = chk_format("%s", wanted);
    free(*name);
    *name = copy;
}

chk_case chk_pin_case(const chk_case *c, uint64_t seed) {
    chk_case pinned = chk_copy_case(c);
    pinned.seed = c->has_seed ? c->seed : seed;
    pinned.has_seed = true;
    for (int a = 0; a < c->arg_count; a++) {
        if (c->args[a].kind != CHK_NUMBER)
            continue;
        const long double value = chk_generate_number(c, a, seed);
        pinned.args[a].data = (chk_data){CHK_UNIFORM, .low = value, .high = value};
    }
    chk_binding binding;
    chk_text reason;
    if (c->is_outside || !chk_bind(c, seed, &binding, &reason))
        return pinned;
    const osm_param *param = NULL;
    for (size_t p = 0; (param = osm_op_param(binding.call.op, p)); p++) {
        const int position = binding.param_args[p];
        if (position >= 0)
            rename_to(&pinned.args[position].name, osm_param_name(param));
    }
    rename_to(&pinned.op_name, chk_base_name(binding.call.reference).text);
    if (binding.call.in_place_input >= 0)
        pinned.changed_arg = binding.input_args[binding.call.in_place_input];
    return pinned;
}
