#include "check/reference/op.h"

#include <string.h>

chk_text chk_plain_name(const chk_op *op) {
    const int length = (int)strlen(op->name);
    chk_text name;
    chk_say(&name, "%.*s", length - (op->name[length - 1] == '_'), op->name);
    return name;
}

static bool has_variable_length(const osm_op *op, int index) {
    const osm_param *param = NULL;
    for (size_t p = 0; (param = osm_op_param(op, p)); p++)
        if (osm_param_role(param) == OSM_ROLE_OUTPUT && index-- == 0)
            return (osm_param_flags(param) & OSM_PARAM_VARIABLE_LENGTH) != 0;
    return false;
}

osm_tensor chk_result_of(const chk_call *call, int index) {
    osm_tensor result = call->outputs[index];
    const osm_tensor *count = &call->outputs[call->output_count - 1];
    if (has_variable_length(call->op, index))
        result.shape[call->length_axis] = (int64_t)chk_load_one(count->dtype, count->data);
    return result;
}

osm_tensor chk_expected_part(const chk_call *call, int index) {
    osm_tensor part = call->outputs[index];
    if (has_variable_length(call->op, index))
        part.shape[call->length_axis] = call->count;
    return part;
}

bool chk_moves_bits(const chk_call *call) {
    return call->reference->moves_data && call->outputs[0].dtype == call->inputs[call->main_input].dtype;
}
