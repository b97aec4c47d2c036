#include "ops/call/arguments.h"
#include "ops/call/gradient.h"
#include "ops/call/shapes.h"

static bool is_skipped(const osm_tensor *tensor) {
    return tensor->rank == 1 && tensor->shape[0] == 0;
}

static int64_t length_of(const osm_call *call, size_t entry) {
    return is_skipped(call->list[entry]) ? 0 : call->list[entry]->shape[call->length_axis];
}

static osm_status check_entry(const osm_call *call, size_t entry, const osm_tensor *model) {
    const osm_tensor *tensor = call->list[entry];
    bool matches = tensor->rank == model->rank;
    for (int axis = 0; matches && axis < model->rank; axis++)
        matches = tensor->shape[axis] == model->shape[axis] || axis == call->length_axis;
    return matches || is_skipped(tensor)
               ? OSM_OK
               : OSM_FAIL(OSM_ERR_ARGUMENT, "%s has shape %s; expected %s, but for axis %d",
                          osm_name_entry(call, entry).text, OSM_SHAPE_TEXT(tensor), OSM_SHAPE_TEXT(model),
                          call->length_axis);
}

static osm_status infer(osm_call *call) {
    const osm_tensor *model = call->list[0];
    for (size_t i = 0; i < call->list_length; i++) {
        if (call->list[i]->rank == 0)
            return OSM_FAIL(OSM_ERR_ARGUMENT, "%s has rank 0; expected an axis to join along",
                            osm_name_entry(call, i).text);
        model = is_skipped(model) ? call->list[i] : model;
    }
    if (!is_skipped(model))
        OSM_TRY(osm_find_axis("dim", call->attributes[0].as.i, model->rank, model, &call->length_axis));
    int64_t length = 0;
    for (size_t i = 0; i < call->list_length; i++) {
        OSM_TRY(check_entry(call, i, model));
        if (__builtin_add_overflow(length, length_of(call, i), &length))
            return OSM_FAIL(OSM_ERR_ARGUMENT,
                            "the tensors' lengths overflow; expected fewer than 2^63 elements");
    }
    OSM_TRY(osm_describe_spliced(&call->results[0], model, call->length_axis, 1, 1, &length));
    OSM_TRY(osm_promote(osm_rules(call), call->list_length, call->list, &call->results[0].dtype));
    return osm_check_out_kind(call, call->results[0].dtype);
}

/* Copies between one tensor and its part of the joined one, which starts `start` along the axis. */
static osm_status move(const osm_call *call, const osm_tensor *tensor, const osm_tensor *joined,
                       int64_t start, bool joins) {
    osm_view own, part;
    osm_view_of(&own, tensor);
    if (own.count == 0)
        return OSM_OK;
    osm_view_of(&part, joined);
    part.data += start * part.strides[call->length_axis];
    part.shape[call->length_axis] = own.shape[call->length_axis];
    part.count = own.count;
    return osm_copy_converting(call, joins ? &own : &part, joins ? &part : &own);
}

static osm_status run(osm_call *call) {
    int64_t start = 0;
    for (size_t i = 0; i < call->list_length; start += length_of(call, i++))
        OSM_TRY(move(call, call->list[i], call->outputs[0], start, true));
    return OSM_OK;
}

static osm_status backward(const osm_gradient *gradient) {
    int64_t start = 0;
    for (size_t i = 0; i < gradient->input; i++)
        start += length_of(gradient->call, i);
    return move(gradient->call, gradient->out, gradient->grad, start, false);
}

const osm_op osm_op_cat = {
    .name = "cat",
    .summary = "The tensors, joined along an axis.",
    .details =
        "They have one shape but for that axis, and are promoted to one dtype. As in PyTorch, one of "
        "shape (0) is passed over, whatever the rank of the others. Each is cast straight to out's dtype.",
    .traits = OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "tensors", "One or more, of rank 1 or more.", OSM_SET_ALL,
             OSM_PARAM_DIFFERENTIABLE | OSM_PARAM_LIST},
            {OSM_ROLE_ATTRIBUTE, "dim", "The axis.", .kind = OSM_VALUE_INT, .flags = OSM_PARAM_OPTIONAL,
             .fallback = {OSM_VALUE_INT}},
            {OSM_ROLE_OUTPUT, "out", "As long as all together along dim.", OSM_SET_ALL, OSM_PARAM_CONVERTS},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
