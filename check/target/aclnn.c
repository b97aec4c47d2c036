/* The aclnn target, and its calls of the operators that have declarations. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "aclnn/dtypes.h"
#include "check/reference/entry_points.h"
#include "check/target/aclnn_as_written.h"
#include "check/target/aclnn_call.h"

static const osm_acl_signature *entry_of(const chk_call *call) {
    return chk_entry_point_for(osm_op_name(call->op));
}

/* "aclnnInplaceSqrt" */
static chk_text entry_name(const chk_call *call) {
    const osm_acl_signature *entry = entry_of(call);
    chk_text name;
    chk_say(&name, "aclnn%s%s", call->in_place_input >= 0 || chk_takes_out_first(entry) ? "Inplace" : "",
            entry ? chk_bare_name(entry) : "");
    const char *own = osm_op_name(call->op);
    for (const char *at = own; *at && !entry; at++)
        if (*at != '_')
            chk_append(&name, "%c", at == own || at[-1] == '_' ? toupper(*at) : *at);
    return name;
}

static bool has_descriptors(const chk_aclnn_library *library, const osm_acl_signature *entry,
                            chk_text *reason) {
    static const char *const kinds[OSM_ACL_TAKES_REAL + 1] = {[OSM_ACL_TAKES_LIST] = "TensorList",
                                                              [OSM_ACL_TAKES_SCALAR] = "Scalar",
                                                              [OSM_ACL_TAKES_ARRAY] = "IntArray"};
    for (size_t i = 0; i < entry->count; i++)
        if (kinds[entry->parameters[i].type] &&
            !chk_has_descriptor(library, kinds[entry->parameters[i].type], reason))
            return false;
    return true;
}

/* Where a declaration takes a tensor or a number, an entry point takes only one of them. */
static bool takes_inputs(const chk_binding *binding, chk_text *reason) {
    const chk_call *call = &binding->call;
    for (int i = 0; i < call->input_count; i++) {
        const char *name = osm_param_name(binding->input_params[i]);
        const bool wants_number = chk_takes_scalar(entry_of(call), name);
        if (chk_param_is(binding->input_params[i], OSM_PARAM_NUMBER) &&
            (wants_number ? chk_is_tensor : chk_is_number)(&call->inputs[i]))
            return chk_say(reason, "%s takes a %s for %s", entry_name(call).text,
                           wants_number ? "number" : "tensor", name);
    }
    return true;
}

static bool offers(const chk_target *target, const chk_binding *binding, chk_text *reason) {
    const chk_aclnn_library *library = target->state;
    const chk_call *call = &binding->call;
    const osm_acl_signature *entry = entry_of(call);
    if (!chk_has_entry_point(library, entry_name(call).text, reason) ||
        (binding->selects && !chk_has_symbol(library, "aclGetViewShape", reason)))
        return false;
    if (!entry || (chk_is_in_place(entry) && call->in_place_input < 0 && !chk_takes_out_first(entry)))
        return chk_say(reason, "the parameters of %s are not known", entry_name(call).text);
    if (!has_descriptors(library, entry, reason) || !takes_inputs(binding, reason))
        return false;
    if (call->in_place_input > 0 || (call->in_place_input == 0 && chk_takes_out_first(entry)))
        return chk_say(reason, "%s cannot write to that input", entry_name(call).text);
    for (int i = 0; i < call->input_count; i++)
        if (chk_max(call->inputs[i].rank, call->outputs[0].rank) > entry->max_rank &&
            !binding->c->expects_error)
            return chk_say(reason, "%s takes ranks up to %d", entry_name(call).text, entry->max_rank);
    if (binding->selects && !binding->c->expects_error &&
        chk_count(&call->outputs[0]) < chk_shape_count(&call->domain))
        return chk_say(reason, "%s needs an output with room for every element", entry_name(call).text);
    return true;
}

static aclTensor *send(chk_aclnn_call *v, const osm_tensor *tensor, const chk_place *place) {
    return chk_send_tensor(v, tensor, osm_to_acl_dtype(tensor->dtype), place);
}

static aclTensor *add_tensor(chk_aclnn_call *v, const osm_tensor *tensor, const chk_place *place) {
    aclTensor *descriptor = send(v, tensor, place);
    chk_add_value(v, &ffi_type_pointer, (chk_c_value){descriptor});
    return descriptor;
}

static void add_input(chk_aclnn_call *v, const osm_param *param, const chk_call *call, int index) {
    const osm_tensor *input = &call->inputs[index];
    if (chk_param_is(param, OSM_PARAM_LIST)) {
        for (int i = index; i < call->input_count; i++)
            send(v, &call->inputs[i], &call->input_places[i]);
        chk_add_tensor_list(v, call->input_count - index);
    } else if (chk_is_tensor(input)) {
        add_tensor(v, input, &call->input_places[index]);
    } else if (chk_is_number(input)) {
        chk_add_scalar(v, input->data, input->dtype);
    } else {
        chk_add_value(v, &ffi_type_pointer, (chk_c_value){NULL});
    }
}

/* False for what a C call cannot express. */
static bool add_by_value(chk_aclnn_call *v, const osm_param *param, const osm_value *value) {
    const bool is_boolean = chk_param_is(param, OSM_PARAM_BOOLEAN);
    if (value->kind == OSM_VALUE_INT && is_boolean && (value->as.i == 0 || value->as.i == 1))
        chk_add_value(v, &ffi_type_uint8, (chk_c_value){.truth = value->as.i != 0});
    else if (value->kind == OSM_VALUE_INT && !is_boolean)
        chk_add_value(v, &ffi_type_sint64, (chk_c_value){.integer = value->as.i});
    else if (value->kind == OSM_VALUE_REAL)
        chk_add_value(v, &ffi_type_double, (chk_c_value){.real = value->as.real});
    else if (value->kind == OSM_VALUE_DTYPE)
        chk_add_value(v, &ffi_type_sint32, (chk_c_value){.enumerator = osm_to_acl_dtype(value->as.dtype)});
    else if (value->kind == OSM_VALUE_STRING)
        chk_add_value(v, &ffi_type_pointer, (chk_c_value){(void *)value->as.string});
    else
        return false;
    return true;
}

static void add_attribute(chk_aclnn_call *v, const osm_param *param, osm_value value) {
    const osm_value_kind kind = osm_param_kind(param);
    if (kind == OSM_VALUE_NUMBER && value.kind >= OSM_VALUE_INT && value.kind <= OSM_VALUE_COMPLEX) {
        chk_add_scalar(v, &value.as, chk_dtype_of_value(&value));
    } else if (kind == OSM_VALUE_INTS && value.kind == kind) {
        chk_add_array(v, "IntArray", value.as.ints.items, value.as.ints.count);
    } else if (value.kind != kind || !add_by_value(v, param, &value)) {
        v->status = OSM_ERR_UNSUPPORTED;
        chk_say(v->refusal, "%s is missing or of the wrong kind, which a C call cannot express",
                osm_param_name(param));
    }
}

/* The parameters are the declaration's, less a count, and less the output of an in-place form. Returns the
 * output whose length the data decide, or NULL. */
static aclTensor *add_arguments(chk_aclnn_call *v, const chk_call *call) {
    const osm_param *param = NULL;
    const bool out_first = chk_takes_out_first(entry_of(call));
    aclTensor *selected = NULL;
    int inputs = 0, attributes = 0, outputs = 0;
    if (out_first)
        add_tensor(v, &call->outputs[0], &call->output_places[0]);
    for (size_t p = 0; v->status == OSM_OK && (param = osm_op_param(call->op, p)); p++) {
        if (osm_param_role(param) == OSM_ROLE_ATTRIBUTE) {
            add_attribute(v, param, call->attributes[attributes++]);
        } else if (osm_param_role(param) == OSM_ROLE_INPUT) {
            add_input(v, param, call, inputs++);
        } else if (call->in_place_input < 0 && !out_first && !(osm_param_flags(param) & OSM_PARAM_COUNT)) {
            aclTensor *output = add_tensor(v, &call->outputs[outputs], &call->output_places[outputs]);
            outputs++;
            if (osm_param_flags(param) & OSM_PARAM_VARIABLE_LENGTH)
                selected = output;
        }
    }
    return selected;
}

static void read_length(chk_aclnn_call *v, const aclTensor *selected, const osm_tensor *count) {
    int64_t *dims = NULL;
    uint64_t rank = 0;
    if (!chk_step_succeeded(v, "aclGetViewShape", v->library->view_shape(selected, &dims, &rank),
                            OSM_ERR_DEVICE))
        return;
    chk_store_one(count->dtype, rank > 0 ? dims[0] : -1, count->data);
    v->library->free_dims(dims);
}

static osm_status call_library(const chk_target *target, chk_call *call, chk_text *refusal) {
    chk_aclnn_call v = {target->state, refusal};
    const aclTensor *selected = add_arguments(&v, call);
    /* The workspace's poison changes with the outputs', and is not theirs. */
    if (chk_run_phases(&v, entry_name(call).text, call->poison ^ 8, call) && selected)
        read_length(&v, selected, &call->outputs[call->output_count - 1]);
    return chk_end_aclnn_call(&v);
}

static void close_library(chk_target *target) {
    chk_close_aclnn_library(target->state);
    free(target->state);
}

bool chk_open_aclnn_target(chk_target *target, const char *path, int32_t device, chk_text *problem) {
    chk_aclnn_library *library = chk_allocate(1, sizeof *library);
    if (!chk_open_aclnn_library(library, path, device, problem)) {
        free(library);
        return false;
    }
    const char *soc = library->soc_name ? library->soc_name() : NULL;
    *target = (chk_target){.name = "aclnn",
                           .copies_views = true,
                           .call = call_library,
                           .state = library,
                           .offers = offers,
                           .close = close_library,
                           .call_as_written = chk_call_aclnn_as_written,
                           .copies_on_host = !(soc && strncmp(soc, "Ascend", strlen("Ascend")) == 0)};
    return true;
}
