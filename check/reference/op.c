#include "check/reference/op.h"

#include <string.h>

chk_text chk_base_name(const chk_op *op) {
    const int length = (int)strlen(op->name);
    chk_text name;
    chk_say(&name, "%.*s", length - (op->name[length - 1] == '_'), op->name);
    return name;
}

const char *chk_refuse(chk_call *call, osm_status status, const char *why) {
    call->refusal = status;
    return why;
}

osm_dtype chk_dtype_of_value(const osm_value *number) {
    switch (number->kind) {
    case OSM_VALUE_UINT: return OSM_UINT64;
    case OSM_VALUE_REAL: return OSM_FP64;
    case OSM_VALUE_COMPLEX: return OSM_COMPLEX128;
    default: return OSM_INT64;
    }
}

const osm_param *chk_param_at(const osm_op *op, osm_role role, int index) {
    const osm_param *param = NULL;
    for (size_t p = 0; (param = osm_op_param(op, p)); p++)
        if (osm_param_role(param) == role && index-- == 0)
            break;
    return param;
}

int chk_counted_axis(const chk_call *call, int index) {
    if (call->unwanted >> index & 1 ||
        !chk_param_is(chk_param_at(call->op, OSM_ROLE_OUTPUT, index), OSM_PARAM_VARIABLE_LENGTH))
        return -1;
    return index == 0 ? call->length_axis : 0;
}

osm_tensor chk_result_of(const chk_call *call, int index) {
    osm_tensor result = call->outputs[index];
    const osm_tensor *count = &call->outputs[call->output_count - 1];
    if (chk_counted_axis(call, index) >= 0)
        result.shape[chk_counted_axis(call, index)] = (int64_t)chk_load_one(count->dtype, count->data);
    return result;
}

osm_tensor chk_expected_part(const chk_call *call, int index) {
    osm_tensor part = call->outputs[index];
    if (chk_counted_axis(call, index) >= 0)
        part.shape[chk_counted_axis(call, index)] = call->count;
    return part;
}

bool chk_moves_bits(const chk_call *call) {
    for (int i = 0; i < call->input_count; i++)
        if (call->value_inputs >> i & 1 &&
            (chk_is_number(&call->inputs[i]) || call->inputs[i].dtype != call->outputs[0].dtype))
            return false;
    return call->reference->moves_data;
}
