/* The aclnn target: which entry point a case calls, and with which of its arguments. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "check/reference/entry_points.h"
#include "check/target/aclnn_arguments.h"
#include "check/target/target.h"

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

static void add_operand(chk_aclnn_source *source, int position, const osm_tensor *tensor,
                        const chk_place *place) {
    source->operands[source->operand_count++] = (chk_aclnn_operand){position, tensor, place};
}

static void add_inputs(chk_aclnn_source *source, const chk_binding *binding, const chk_call *call) {
    for (int i = 0; i < call->input_count; i++)
        if (binding->input_args[i] >= 0)
            add_operand(source, binding->input_args[i], &call->inputs[i], &call->input_places[i]);
}

/* The next three append to `c`, which is the source's case, and so move no argument from its data. */

static void pass_output(chk_aclnn_call *v, chk_aclnn_source *source, chk_case *c, const chk_call *call,
                        int index) {
    chk_add_arg(c, CHK_TENSOR)->layout = call->outputs[index];
    add_operand(source, c->arg_count - 1, &call->outputs[index], &call->output_places[index]);
    chk_add_argument(v, source, c->arg_count - 1);
}

static int add_default(chk_case *c, const osm_value *value) {
    if (value->kind == OSM_VALUE_INT || value->kind == OSM_VALUE_REAL)
        chk_add_number(c, value->kind == OSM_VALUE_INT ? (long double)value->as.i : value->as.real,
                       value->kind == OSM_VALUE_INT);
    else if (value->kind == OSM_VALUE_DTYPE)
        chk_add_arg(c, CHK_STRING)->string = chk_format("%s", osm_dtype_name(value->as.dtype));
    else
        chk_add_arg(c, CHK_ABSENT);
    return c->arg_count - 1;
}

/* A conversion would turn a call that must be refused into a valid one. */
static bool is_expressible(const osm_param *attribute, const osm_value *value) {
    if (osm_param_kind(attribute) == OSM_VALUE_NUMBER)
        return value->kind != OSM_VALUE_NONE;
    return value->kind == osm_param_kind(attribute) &&
           !(chk_param_is(attribute, OSM_PARAM_BOOLEAN) && value->as.u > 1);
}

/* `value` is an attribute's, and NULL for an input. */
static void pass_param(chk_aclnn_call *v, const chk_aclnn_source *source, chk_case *c, const osm_param *param,
                       int position, const osm_value *value) {
    if (value && !is_expressible(param, value)) {
        v->status = OSM_ERR_UNSUPPORTED;
        chk_say(v->refusal, "%s is missing or of the wrong kind, which a C call cannot express",
                osm_param_name(param));
        return;
    }
    if (position < 0 || c->args[position].kind == CHK_ABSENT)
        position = add_default(c, value ? value : &(osm_value){OSM_VALUE_NONE});
    chk_add_argument(v, source, position);
}

/* The parameters are the declaration's, less a count, and less the output of an in-place form. */
static void pass_declared(chk_aclnn_call *v, const chk_call *call) {
    const chk_binding *binding = call->binding;
    chk_case c = chk_copy_case(binding->c);
    for (chk_arg *arg = c.args; arg < c.args + c.arg_count;
         arg++) { /* the reference takes numbers at their widest */
        *arg->type = *arg->dtype = '\0';
        arg->written_as = OSM_NO_DTYPE;
    }
    chk_aclnn_source source = {&c, binding->seed, entry_of(call)};
    add_inputs(&source, binding, call);
    const bool out_first = chk_takes_out_first(source.entry);
    if (out_first)
        pass_output(v, &source, &c, call, 0);
    const osm_param *param = NULL;
    int attributes = 0, outputs = 0;
    for (size_t p = 0; v->status == OSM_OK && (param = osm_op_param(call->op, p)); p++) {
        if (osm_param_role(param) != OSM_ROLE_OUTPUT)
            pass_param(v, &source, &c, param, binding->param_args[p],
                       osm_param_role(param) == OSM_ROLE_ATTRIBUTE ? &call->attributes[attributes++] : NULL);
        else if (call->in_place_input < 0 && !out_first && !chk_param_is(param, OSM_PARAM_COUNT))
            pass_output(v, &source, &c, call, outputs++);
    }
    chk_free_case(&c);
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

static osm_status call_declared(const chk_target *target, chk_call *call, chk_text *refusal) {
    chk_aclnn_call v = {target->state, refusal};
    pass_declared(&v, call);
    /* A selection's output is the last tensor. */
    if (chk_run_phases(&v, entry_name(call).text, call) && call->binding->selects)
        read_length(&v, v.tensors[v.tensor_count - 1].descriptor, &call->outputs[call->output_count - 1]);
    return chk_end_aclnn_call(&v);
}

/* "aclnnLogSoftmax", from that, "LogSoftmax" or "torch.log_softmax". A final underscore means Inplace. */
static chk_text entry_spelt(const char *given) {
    const char *own = strrchr(given, '.') ? strrchr(given, '.') + 1 : given;
    chk_text name;
    chk_say(&name, "%s", own);
    if (strncmp(own, "acl", strlen("acl")) == 0)
        return name;
    chk_say(&name, "aclnn%s", *own && own[strlen(own) - 1] == '_' ? "Inplace" : "");
    for (const char *at = own; *at; at++)
        if (*at != '_')
            chk_append(&name, "%c", at == own || at[-1] == '_' ? toupper((unsigned char)*at) : *at);
    return name;
}

static bool has_count_of(const chk_case *c, const osm_acl_signature *entry, chk_text *refusal) {
    size_t count = 0;
    for (int a = 0; a < c->arg_count; a++)
        count += chk_is_passed(&c->args[a]);
    if (count == entry->count)
        return true;
    chk_say(refusal, "the case makes %zu arguments, with its outputs, and %s takes %zu:", count, entry->name,
            entry->count);
    for (size_t i = 0; i < entry->count; i++)
        chk_append(refusal, " %s", entry->parameters[i].name);
    return false;
}

static osm_status call_as_written(const chk_target *target, chk_binding *binding, chk_text *refusal) {
    const chk_aclnn_library *library = target->state;
    const chk_case *c = binding->c;
    const chk_text name = entry_spelt(c->op_name);
    /* Another library's function of the same name may have other parameters. */
    chk_aclnn_source source = {c, binding->seed,
                               chk_is_opsmiths(library, name.text) ? chk_entry_point_named(name.text) : NULL};
    if (!chk_has_entry_point(library, name.text, refusal) ||
        (source.entry && !has_count_of(c, source.entry, refusal)))
        return OSM_ERR_UNSUPPORTED;
    add_inputs(&source, binding, &binding->call);
    chk_aclnn_call v = {library, refusal};
    int receiver = 0; /* a method's comes first */
    while (receiver < c->arg_count && c->args[receiver].group != CHK_TENSOR_INPUT)
        receiver++;
    if (receiver < c->arg_count)
        chk_add_argument(&v, &source, receiver);
    for (int a = 0; a < c->arg_count && c->args[a].owner < 0; a++)
        if (a != receiver)
            chk_add_argument(&v, &source, a);
    chk_run_phases(&v, name.text, &binding->call);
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
    /* Opsmith's runtime gives a real SoC's name to a client that insists on one. */
    const bool is_device =
        soc && strncmp(soc, "Ascend", strlen("Ascend")) == 0 && !chk_aclnn_symbol(library, "osmAclFreeDims");
    *target = (chk_target){.name = "aclnn",
                           .copies_views = true,
                           .call = call_declared,
                           .state = library,
                           .offers = offers,
                           .close = close_library,
                           .call_as_written = call_as_written,
                           .copies_on_host = !is_device};
    return true;
}
