#include "check/reference/bind.h"

#include <string.h>
#include <strings.h>

#include "check/case/generate.h"

static int param_named(const osm_op *op, const char *name) {
    for (size_t p = 0; osm_op_param(op, p); p++)
        if (strcasecmp(osm_param_name(osm_op_param(op, p)), name) == 0)
            return (int)p;
    return -1;
}

static bool binds_by_name(const chk_case *c, const osm_op *op) {
    for (int a = 0; a < c->arg_count; a++)
        if (chk_is_passed(&c->args[a]) && c->args[a].name && param_named(op, c->args[a].name) < 0)
            return false;
    return true;
}

/* Unnamed arguments fill the places that are left. */
bool chk_assign_args(const chk_case *c, const osm_op *op, int *args, chk_text *reason) {
    const bool by_name = binds_by_name(c, op);
    for (int p = 0; p < CHK_MAX_PARAMS; p++)
        args[p] = -1;
    for (int a = 0; by_name && a < c->arg_count; a++) {
        if (!chk_is_passed(&c->args[a]) || !c->args[a].name)
            continue;
        int *place = &args[param_named(op, c->args[a].name)];
        if (*place >= 0)
            return chk_say(reason, "two inputs are named %s", c->args[a].name);
        *place = a;
    }
    size_t p = 0;
    for (int a = 0; a < c->arg_count; a++) {
        if (!chk_is_passed(&c->args[a]) || (by_name && c->args[a].name))
            continue;
        while (osm_op_param(op, p) && args[p] >= 0)
            p++;
        if (!osm_op_param(op, p))
            return chk_say(reason, "the case has more arguments than %s takes", osm_op_name(op));
        args[p] = a;
    }
    return true;
}

static void must_refuse(chk_binding *binding, const char *why) {
    binding->invalid = binding->invalid ? binding->invalid : why;
}

static bool allows(const osm_param *param, osm_dtype dtype) {
    return (osm_param_dtypes(param) >> dtype & 1) != 0;
}

/* A dtype attribute that is left out follows a given output that has the same choice of dtypes. */
static osm_value default_value(const chk_binding *binding, const int *args, const osm_param *attribute) {
    const osm_param *param = NULL;
    for (size_t p = 0; (param = osm_op_param(binding->call.op, p)); p++)
        if (osm_param_role(param) == OSM_ROLE_OUTPUT && (osm_param_flags(param) & OSM_PARAM_CONVERTS) == 0 &&
            osm_param_dtypes(param) == osm_param_dtypes(attribute) && args[p] >= 0 &&
            binding->c->args[args[p]].kind == CHK_TENSOR)
            return (osm_value){OSM_VALUE_DTYPE, .as.dtype = binding->c->args[args[p]].layout.dtype};
    return osm_param_default(attribute);
}

static osm_value attribute_value(const chk_binding *binding, const osm_param *param, int position) {
    const chk_arg *arg = &binding->c->args[position];

    if (arg->kind == CHK_STRING && osm_param_kind(param) == OSM_VALUE_DTYPE)
        return (osm_value){OSM_VALUE_DTYPE, .as.dtype = chk_dtype_named(arg->string)};
    if (arg->kind == CHK_STRING)
        return (osm_value){OSM_VALUE_STRING, .as.string = arg->string};
    osm_value value = {arg->layout.dtype == OSM_INT64    ? OSM_VALUE_INT
                       : arg->layout.dtype == OSM_UINT64 ? OSM_VALUE_UINT
                                                         : OSM_VALUE_REAL};
    chk_generate(binding->c, position, binding->seed, 1, &value.as);
    const long double exact = chk_load_one(arg->layout.dtype, &value.as);
    const double real = (double)exact;
    if (arg->imaginary != 0)
        return (osm_value){OSM_VALUE_COMPLEX, .as.parts = {real, arg->imaginary}};
    /* An integer that a double would round stays one. */
    return osm_param_kind(param) == OSM_VALUE_REAL && real == exact
               ? (osm_value){OSM_VALUE_REAL, .as.real = real}
               : value;
}

static bool list_value(chk_binding *binding, int position, osm_value *list, chk_text *reason) {
    const chk_case *c = binding->c;
    *list = (osm_value){OSM_VALUE_INTS, .as.ints.items = &binding->items[binding->item_count]};
    for (int a = position + 1; a < c->arg_count; a++) {
        if (c->args[a].owner != position)
            continue;
        if (c->args[a].kind != CHK_NUMBER || c->args[a].layout.dtype != OSM_INT64)
            return chk_say(reason, "inputs[%d] is a list of something else than integers", position);
        if (binding->item_count == CHK_MAX_ITEMS)
            return chk_say(reason, "inputs[%d] lists more than %d integers", position, CHK_MAX_ITEMS);
        chk_generate(c, a, binding->seed, 1, &binding->items[binding->item_count++]);
        list->as.ints.count++;
    }
    return true;
}

static bool suits(const osm_param *param, const osm_value *value) {
    const osm_value_kind kind = osm_param_kind(param);
    if (value->kind == OSM_VALUE_NONE)
        return (osm_param_flags(param) & OSM_PARAM_OPTIONAL) != 0;
    if (kind == OSM_VALUE_REAL && (value->kind == OSM_VALUE_INT || value->kind == OSM_VALUE_UINT))
        return true;
    if (kind == OSM_VALUE_COMPLEX)
        return value->kind <= OSM_VALUE_COMPLEX;
    return value->kind == kind && (kind != OSM_VALUE_DTYPE || allows(param, value->as.dtype));
}

static bool bind_attribute(chk_binding *binding, size_t p, chk_call *described, chk_text *reason) {
    chk_call *call = &binding->call;
    const osm_param *param = osm_op_param(call->op, p);
    const int position = binding->param_args[p], index = call->attribute_count++;
    osm_value *value = &call->attributes[index];
    if (position < 0 || binding->c->args[position].kind == CHK_ABSENT)
        *value = default_value(binding, binding->param_args, param);
    else if (binding->c->args[position].kind != CHK_LIST)
        *value = attribute_value(binding, param, position);
    else if (!list_value(binding, position, value, reason))
        return false;
    if (suits(param, value))
        described->attributes[index] = *value;
    else
        must_refuse(binding, "an attribute is missing or of the wrong kind");
    if (osm_param_flags(param) & OSM_PARAM_LENGTH_AXIS) {
        const int64_t dim = described->attributes[index].as.i, rank = call->inputs[0].rank;
        call->length_axis = dim < -rank || dim > rank ? 0 : (int)(dim < 0 ? dim + rank : dim);
    }
    return true;
}

/* `described` is the call as the reference may see it. */
static bool bind_param(chk_binding *binding, const int *args, size_t p, chk_call *described,
                       chk_text *reason) {
    const osm_param *param = osm_op_param(binding->call.op, p);
    const int position = args[p];
    chk_call *call = &binding->call;
    const chk_arg_kind kind = position >= 0 ? binding->c->args[position].kind : CHK_ABSENT;
    const osm_role role = osm_param_role(param);
    if (kind == CHK_LIST && osm_param_kind(param) != OSM_VALUE_INTS)
        return chk_say(reason, "inputs[%d] is a list, which %s cannot be", position, osm_param_name(param));
    if (role == OSM_ROLE_ATTRIBUTE ? kind == CHK_TENSOR
                                   : kind != CHK_TENSOR && (role == OSM_ROLE_INPUT || kind != CHK_ABSENT))
        return chk_say(reason, "the case gives %s for %s", kind == CHK_TENSOR ? "a tensor" : "no tensor",
                       osm_param_name(param));
    if (role == OSM_ROLE_ATTRIBUTE)
        return bind_attribute(binding, p, described, reason);
    if (role == OSM_ROLE_INPUT) {
        const int index = call->input_count++;
        if (call->main_input == index && chk_use_of(param) != CHK_VALUES)
            call->main_input++;
        binding->input_args[index] = position;
        binding->input_params[index] = param;
        described->inputs[index] = call->inputs[index] = binding->c->args[position].layout;
        if (position == binding->c->changed_arg)
            binding->call.in_place_input = index;
        if (!allows(param, call->inputs[index].dtype))
            must_refuse(binding, "an input has a dtype that the operator does not take");
    } else {
        const int index = call->output_count++;
        binding->output_params[index] = param;
        binding->output_flags[index] = osm_param_flags(param);
        binding->output_args[index] = kind == CHK_TENSOR ? position : -1;
        if (kind == CHK_TENSOR)
            described->outputs[index] = binding->c->args[position].layout;
        binding->selects |= chk_output_is(binding, index, OSM_PARAM_VARIABLE_LENGTH);
    }
    return true;
}

/* Replaces a described output with the layout that the case gives it. */
static void adopt_layout(chk_binding *binding, int index) {
    osm_tensor *output = &binding->call.outputs[index];
    const osm_tensor *given = &binding->c->args[binding->output_args[index]].layout;
    const bool converts = chk_output_is(binding, index, OSM_PARAM_CONVERTS) &&
                          allows(binding->output_params[index], given->dtype) &&
                          chk_parts(given->dtype) >= chk_parts(output->dtype);
    if (given->dtype != output->dtype && !converts)
        must_refuse(binding, "an output has a dtype that cannot receive the result");
    const int axis = binding->call.length_axis;
    if (chk_output_is(binding, index, OSM_PARAM_VARIABLE_LENGTH) && axis < given->rank)
        output->shape[axis] = given->shape[axis];
    if (!chk_same_shape(given, output))
        must_refuse(binding, "an output has the wrong shape");
    *output = *given;
}

bool chk_bind(const chk_case *c, uint64_t seed, chk_binding *binding, chk_text *reason) {
    bool in_place = false;
    *binding = (chk_binding){.c = c, .seed = seed, .call.reference = chk_op_matching(c->op_name, &in_place)};
    binding->call.in_place_input = -1;
    if (!binding->call.reference)
        return chk_say(reason, "Opsmith has no operator %s", c->op_name);
    if (c->unsupported)
        return chk_say(reason, "%s", c->unsupported);
    if (c->unknown_standard)
        return chk_say(reason,
                       "the formula of the standard \"%s\" is not known; name another with --standard",
                       c->unknown_standard);
    if (c->changed_arg >= 0 && c->args[c->changed_arg].kind != CHK_TENSOR)
        return chk_say(reason, "outputs names an argument that is not a tensor");
    const osm_op *op = binding->call.op = osm_op_find(binding->call.reference->name);
    int *args = binding->param_args;
    chk_call described = {0};
    if (!chk_assign_args(c, op, args, reason))
        return false;
    for (size_t p = 0; osm_op_param(op, p); p++)
        if (!bind_param(binding, args, p, &described, reason))
            return false;

    if (in_place && binding->call.in_place_input < 0)
        binding->call.in_place_input = binding->call.main_input;
    must_refuse(binding, binding->call.reference->describe(&described));
    binding->call.domain = described.domain;
    memcpy(binding->call.outputs, described.outputs, sizeof described.outputs);
    if (binding->call.in_place_input >= 0) {
        if (binding->output_args[0] >= 0)
            return chk_say(reason, "the case works in place, and also gives an output");
        binding->output_args[0] = binding->input_args[binding->call.in_place_input];
        if (!chk_output_is(binding, 0, OSM_PARAM_IN_PLACE))
            must_refuse(binding, "the operator does not work in place");
    }
    for (int i = 0; i < binding->call.output_count; i++) {
        if (binding->output_args[i] >= 0 && chk_output_is(binding, i, OSM_PARAM_VIEW))
            return chk_say(reason, "%s gives a view, and writes to no tensor", osm_op_name(op));
        if (binding->output_args[i] >= 0)
            adopt_layout(binding, i);
    }
    return true;
}

bool chk_is_valid(const chk_case *c, chk_binding *binding) {
    chk_text reason;
    return chk_bind(c, 0, binding, &reason) && !binding->invalid;
}

const char *chk_op_name(const chk_case *c) {
    bool in_place = false;
    const chk_op *op = chk_op_matching(c->op_name, &in_place);
    return op ? op->name : c->op_name;
}

int64_t chk_case_elements(const chk_case *c) {
    chk_binding binding;
    chk_text reason;
    int64_t largest = chk_bind(c, 0, &binding, &reason) ? chk_shape_count(&binding.call.domain) : 0;
    for (int a = 0; a < c->arg_count; a++)
        if (c->args[a].kind == CHK_TENSOR)
            largest = chk_max(largest, chk_count(&c->args[a].layout));
    return largest;
}

chk_use chk_use_of(const osm_param *input) {
    const char *name = osm_param_name(input);
    return strcmp(name, "mask") == 0 || strcmp(name, "condition") == 0 ? CHK_MASK
           : strcmp(name, "index") == 0                                ? CHK_INDICES
                                                                       : CHK_VALUES;
}

const osm_tensor *chk_main_tensor(const chk_case *c) {
    chk_binding binding;
    chk_text reason;
    if (chk_bind(c, 0, &binding, &reason))
        return &c->args[binding.input_args[binding.call.main_input]].layout;
    for (int a = 0; a < c->arg_count; a++)
        if (c->args[a].kind == CHK_TENSOR)
            return &c->args[a].layout;
    return NULL;
}
