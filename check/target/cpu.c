#include "check/target/target.h"
#include "opsmith/gradients.h"

static void point_to_inputs(const chk_call *call, const osm_tensor **inputs) {
    for (int i = 0; i < call->input_count; i++)
        inputs[i] = call->inputs[i].dtype == OSM_NO_DTYPE ? NULL : &call->inputs[i];
}

static osm_status call_library(const chk_target *target, chk_call *call, chk_text *refusal) {
    const osm_tensor *inputs[CHK_MAX_ENTRIES] = {0};
    osm_tensor *outputs[OSM_MAX_OPERANDS];
    point_to_inputs(call, inputs);
    for (int i = 0; i < OSM_MAX_OPERANDS; i++)
        outputs[i] = &call->outputs[i];
    const osm_status status =
        osm_op_call(target->state, call->op, inputs, (size_t)call->input_count, call->attributes,
                    (size_t)call->attribute_count, outputs, (size_t)call->output_count);
    if (status != OSM_OK)
        chk_say(refusal, "%s", osm_last_error());
    return status;
}

static osm_status call_backward(const chk_target *target, const chk_call *call,
                                const chk_gradient_call *gradient, chk_text *refusal) {
    const osm_tensor *inputs[CHK_MAX_ENTRIES] = {0};
    point_to_inputs(call, inputs);
    const osm_status status =
        osm_op_backward(target->state, call->op, inputs, (size_t)call->input_count, call->attributes,
                        (size_t)call->attribute_count, &gradient->result, &gradient->grad,
                        (size_t)gradient->input, &gradient->grad_input);
    if (status != OSM_OK)
        chk_say(refusal, "%s", osm_last_error());
    return status;
}

const chk_target chk_cpu_target = {
    .name = "cpu", .is_opsmith = true, .covers_all = true, .call = call_library, .backward = call_backward};
