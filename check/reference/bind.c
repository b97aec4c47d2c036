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

static bool has_arg_named(const chk_case *c, const char *name) {
    for (int a = 0; a < c->arg_count; a++)
        if (chk_is_passed(&c->args[a]) && c->args[a].name && strcasecmp(c->args[a].name, name) == 0)
            return true;
    return false;
}

/* PyTorch's functions say `input` where its methods and aclnn say `self`. */
static int param_for(const chk_case *c, const osm_op *op, const char *name) {
    return param_named(op, strcasecmp(name, "input") == 0 && !has_arg_named(c, "self") ? "self" : name);
}

int chk_result_dtype_arg(const chk_case *c, const osm_op *op) {
    size_t first_output = 0, place = 0;
    for (const osm_param *param; osm_param_role(param = osm_op_param(op, first_output)) != OSM_ROLE_OUTPUT;
         first_output++)
        if (osm_param_kind(param) == OSM_VALUE_DTYPE || osm_param_kind(param) == OSM_VALUE_STRING)
            return -1;
    bool in_place = false;
    const chk_op *reference = chk_op_matching(osm_op_name(op), &in_place);
    for (int a = 0; a < c->arg_count && reference && reference->reduction; a++) {
        const chk_arg *arg = &c->args[a];
        if (!chk_is_passed(arg))
            continue;
        const bool is_named = arg->name && strcasestr(arg->name, "dtype"),
                   is_in_its_place = place++ == first_output && arg->kind != CHK_ABSENT &&
                                     !(arg->name && param_named(op, arg->name) >= 0);
        if (arg->kind != CHK_TENSOR && arg->kind != CHK_LIST && (is_named || is_in_its_place))
            return a;
    }
    return -1;
}

/* A known name takes its parameter, and an unknown one its position. Unnamed arguments fill what is left. */
bool chk_assign_args(const chk_case *c, const osm_op *op, int *args, chk_text *reason) {
    const int dtype_arg = chk_result_dtype_arg(c, op);
    for (int p = 0; p < CHK_MAX_PARAMS; p++)
        args[p] = -1;
    for (int a = 0, place = -1; a < c->arg_count; a++) {
        const char *name = c->args[a].name;
        if (!chk_is_passed(&c->args[a]) || a == dtype_arg)
            continue;
        place++;
        if (!name)
            continue;
        const int known = param_for(c, op, name), p = known >= 0 ? known : place;
        if (!osm_op_param(op, (size_t)p))
            return chk_say(reason, "the case has more arguments than %s takes", osm_op_name(op));
        const char *rival = args[p] >= 0 ? c->args[args[p]].name : NULL;
        if (rival && known >= 0 && strcasecmp(rival, name) == 0)
            return chk_say(reason, "two inputs are named %s", name);
        if (rival)
            return chk_say(reason, "%s has no parameter %s, and its position is that of %s", osm_op_name(op),
                           known >= 0 ? rival : name, known >= 0 ? name : rival);
        args[p] = a;
    }
    size_t p = 0;
    for (int a = 0; a < c->arg_count; a++) {
        if (!chk_is_passed(&c->args[a]) || c->args[a].name || a == dtype_arg)
            continue;
        while (osm_op_param(op, p) && args[p] >= 0)
            p++;
        if (!osm_op_param(op, p))
            return chk_say(reason, "the case has more arguments than %s takes", osm_op_name(op));
        args[p] = a;
    }
    return true;
}

static void must_refuse(chk_binding *binding, osm_status status, const char *why) {
    if (binding->invalid)
        return;
    binding->invalid = why;
    binding->refusal = status;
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
    const long double exact = chk_generate_number(binding->c, position, binding->seed);
    const double real = (double)exact;
    if (arg->imaginary != 0)
        return (osm_value){OSM_VALUE_COMPLEX, .as.parts = {real, arg->imaginary}};
    /* An integer that a double would round stays one. */
    if (chk_is_floating(arg->layout.dtype) || (osm_param_kind(param) == OSM_VALUE_REAL && real == exact))
        return (osm_value){OSM_VALUE_REAL, .as.real = real};
    return arg->layout.dtype == OSM_UINT64 ? (osm_value){OSM_VALUE_UINT, .as.u = (uint64_t)exact}
                                           : (osm_value){OSM_VALUE_INT, .as.i = (int64_t)exact};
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
    if (kind == OSM_VALUE_NUMBER)
        return value->kind <= OSM_VALUE_COMPLEX;
    if (chk_param_is(param, OSM_PARAM_BOOLEAN))
        return value->kind == kind && (value->as.i == 0 || value->as.i == 1);
    return value->kind == kind && (kind != OSM_VALUE_DTYPE || chk_param_allows(param, value->as.dtype));
}

static bool bind_attribute(chk_binding *binding, size_t p, osm_value *attributes, chk_text *reason) {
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
        attributes[index] = *value;
    else
        must_refuse(binding, OSM_ERR_ARGUMENT, "an attribute is missing or of the wrong kind");
    if (osm_param_flags(param) & OSM_PARAM_LENGTH_AXIS) {
        const int64_t dim = attributes[index].as.i, rank = call->inputs[0].rank;
        call->length_axis = dim < -rank || dim > rank ? 0 : (int)(dim < 0 ? dim + rank : dim);
    }
    return true;
}

static osm_tensor number_operand(chk_binding *binding, int index, int position) {
    const chk_arg *arg = &binding->c->args[position];
    const osm_dtype dtype = arg->imaginary != 0 ? OSM_COMPLEX128 : arg->layout.dtype;
    double *parts = binding->numbers[index];
    chk_store_one(chk_dtype(dtype)->part, chk_generate_number(binding->c, position, binding->seed), parts);
    parts[1] = arg->imaginary;
    return (osm_tensor){parts, dtype, {OSM_DEVICE_NONE}};
}

static void add_entry(chk_binding *binding, const osm_param *param, int position) {
    chk_call *call = &binding->call;
    const chk_arg_kind kind = position >= 0 ? binding->c->args[position].kind : CHK_ABSENT;
    const int index = call->input_count++;
    binding->input_params[index] = param;
    binding->input_args[index] = kind == CHK_TENSOR ? position : -1;
    if (kind == CHK_ABSENT)
        return;
    call->inputs[index] =
        kind == CHK_TENSOR ? binding->c->args[position].layout : number_operand(binding, index, position);
    if (chk_use_of(param) == CHK_VALUES) {
        if (call->value_inputs == 0 || (kind == CHK_TENSOR && chk_is_number(&call->inputs[call->main_input])))
            call->main_input = index;
        call->value_inputs |= (uint64_t)1 << index;
    }
    if (position == binding->c->changed_arg)
        call->in_place_input = index;
    if (!chk_param_allows(param, call->inputs[index].dtype))
        must_refuse(binding, OSM_ERR_DTYPE, "an input has a dtype that the operator does not take");
}

static bool bind_tensor_list(chk_binding *binding, const osm_param *param, int position, chk_text *reason) {
    const chk_case *c = binding->c;
    for (int a = position + 1; a < c->arg_count; a++) {
        if (c->args[a].owner != position)
            continue;
        if (c->args[a].kind != CHK_TENSOR)
            return chk_say(reason, "inputs[%d] is a list of something else than tensors", position);
        if (binding->call.input_count == CHK_MAX_ENTRIES)
            return chk_say(reason, "inputs[%d] brings the call past %d tensors", position, CHK_MAX_ENTRIES);
        add_entry(binding, param, a);
    }
    return true;
}

static bool takes_kind(const osm_param *param, chk_arg_kind kind) {
    switch (osm_param_role(param)) {
    case OSM_ROLE_ATTRIBUTE: return kind != CHK_TENSOR;
    case OSM_ROLE_OUTPUT: return kind == CHK_TENSOR || kind == CHK_ABSENT;
    default:
        return kind == CHK_TENSOR || (kind == CHK_NUMBER && chk_param_is(param, OSM_PARAM_NUMBER)) ||
               (kind == CHK_ABSENT && chk_param_is(param, OSM_PARAM_OPTIONAL));
    }
}

/* `attributes` are the call's as the reference may see them. */
static bool bind_param(chk_binding *binding, size_t p, osm_value *attributes, chk_text *reason) {
    const osm_param *param = osm_op_param(binding->call.op, p);
    const int position = binding->param_args[p];
    const chk_arg_kind kind = position >= 0 ? binding->c->args[position].kind : CHK_ABSENT;
    if (chk_param_is(param, OSM_PARAM_LIST))
        return kind == CHK_LIST ? bind_tensor_list(binding, param, position, reason)
                                : chk_say(reason, "the case gives no list for %s", osm_param_name(param));
    if (kind == CHK_LIST && osm_param_kind(param) != OSM_VALUE_INTS)
        return chk_say(reason, "inputs[%d] is a list, which %s cannot be", position, osm_param_name(param));
    if (!takes_kind(param, kind))
        return chk_say(reason, "the case gives %s for %s", kind == CHK_TENSOR ? "a tensor" : "no tensor",
                       osm_param_name(param));
    if (osm_param_role(param) == OSM_ROLE_ATTRIBUTE)
        return bind_attribute(binding, p, attributes, reason);
    if (osm_param_role(param) == OSM_ROLE_INPUT) {
        add_entry(binding, param, position);
        return true;
    }
    const int index = binding->call.output_count++;
    binding->output_params[index] = param;
    binding->output_flags[index] = osm_param_flags(param);
    binding->output_args[index] = kind == CHK_TENSOR ? position : -1;
    if (kind == CHK_TENSOR)
        binding->call.outputs[index] = binding->c->args[position].layout;
    binding->selects |= chk_output_is(binding, index, OSM_PARAM_VARIABLE_LENGTH);
    return true;
}

/* The target gets the attributes as the case gives them, whatever the reference saw. */
static void describe_call(chk_binding *binding, const osm_value *attributes) {
    chk_call *call = &binding->call;
    osm_value given[OSM_MAX_OPERANDS];
    memcpy(given, call->attributes, sizeof given);
    memcpy(call->attributes, attributes, sizeof given);
    call->refusal = OSM_ERR_ARGUMENT;
    const char *why = call->reference->describe(call);
    must_refuse(binding, call->refusal, why);
    memcpy(call->attributes, given, sizeof given);
}

/* Replaces a described output with the layout that the case gives it. */
static void adopt_layout(chk_binding *binding, int index) {
    osm_tensor *output = &binding->call.outputs[index];
    const osm_tensor *given = &binding->c->args[binding->output_args[index]].layout;
    const bool converts = chk_output_is(binding, index, OSM_PARAM_CONVERTS) &&
                          chk_param_allows(binding->output_params[index], given->dtype) &&
                          chk_kind_of(given->dtype) >= chk_kind_of(output->dtype);
    if (given->dtype != output->dtype && !converts)
        must_refuse(binding, OSM_ERR_DTYPE, "an output has a dtype that cannot receive the result");
    const int axis = chk_counted_axis(&binding->call, index);
    if (axis >= 0 && axis < given->rank)
        output->shape[axis] = given->shape[axis];
    if (!chk_same_shape(given, output))
        must_refuse(binding, OSM_ERR_ARGUMENT, "an output has the wrong shape");
    *output = *given;
}

/* A declaration has no dtype to accumulate in, so it can serve only the one that the result has anyway. */
static bool has_dtype_asked_for(const chk_binding *binding, chk_text *reason) {
    const chk_call *call = &binding->call;
    const int position = chk_result_dtype_arg(binding->c, call->op);
    const chk_arg *arg = position >= 0 ? &binding->c->args[position] : NULL;
    if (!arg || arg->kind == CHK_ABSENT ||
        (arg->kind == CHK_STRING && chk_dtype_named(arg->string) == call->outputs[0].dtype))
        return true;
    return chk_say(reason,
                   "inputs[%d] asks for another dtype than %s, and Opsmith's %s takes no dtype; another "
                   "target can be judged with --reference",
                   position, osm_dtype_name(call->outputs[0].dtype), osm_op_name(call->op));
}

static int64_t expect_nothing(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    (void)call, (void)begin, (void)n, (void)expected;
    return 0;
}

/* Every tensor is an input, and only the reference can tell whether the call is valid. */
static bool bind_outside(chk_binding *binding, chk_text *reason) {
    static const chk_op unknown = {.name = "", .expect = expect_nothing};
    const chk_case *c = binding->c;
    chk_call *call = &binding->call;
    call->reference = &unknown;
    call->domain = (chk_shape){1, {0}};
    for (int a = chk_next_tensor(c, -1); a >= 0; a = chk_next_tensor(c, a)) {
        if (call->input_count == CHK_MAX_ENTRIES)
            return chk_say(reason, "the call has more than %d tensors", CHK_MAX_ENTRIES);
        binding->input_args[call->input_count] = a;
        call->inputs[call->input_count++] = c->args[a].layout;
        call->domain.sizes[0] = chk_max(call->domain.sizes[0], chk_count(&c->args[a].layout));
    }
    return !c->unsupported || chk_say(reason, "%s", c->unsupported);
}

bool chk_bind(const chk_case *c, uint64_t seed, chk_binding *binding, chk_text *reason) {
    bool in_place = false;
    *binding = (chk_binding){.c = c, .seed = seed, .call.in_place_input = -1, .call.promotion = c->promotion};
    if (c->is_outside)
        return bind_outside(binding, reason);
    binding->call.reference = chk_op_matching(c->op_name, &in_place);
    if (!binding->call.reference)
        return chk_say(reason, "Opsmith has no operator %s; name a reference with -p or --reference",
                       c->op_name);
    if (chk_has_two_benchmarks(c))
        return chk_say(
            reason,
            "the formula of the standard \"%s\" needs a reference in two precisions; name one with -p or "
            "--reference, or another standard with --standard",
            c->unknown_standard);
    if (c->unsupported)
        return chk_say(reason, "%s", c->unsupported);
    if (c->unknown_standard)
        return chk_say(reason,
                       "the formula of the standard \"%s\" is not known; name another with --standard",
                       c->unknown_standard);
    if (c->changed_arg >= 0 && c->args[c->changed_arg].kind != CHK_TENSOR)
        return chk_say(reason, "outputs names an argument that is not a tensor");
    const osm_op *op = binding->call.op = osm_op_find(binding->call.reference->name);
    osm_value attributes[OSM_MAX_OPERANDS] = {0};
    if (!chk_assign_args(c, op, binding->param_args, reason))
        return false;
    for (size_t p = 0; osm_op_param(op, p); p++)
        if (!bind_param(binding, p, attributes, reason))
            return false;

    if (in_place && binding->call.in_place_input < 0) {
        binding->call.in_place_input = binding->call.main_input;
        if (!chk_is_tensor(&binding->call.inputs[binding->call.main_input]))
            return chk_say(reason, "the case works in place, and gives no tensor");
    }
    describe_call(binding, attributes);
    if (!has_dtype_asked_for(binding, reason))
        return false;
    if (binding->call.in_place_input >= 0) {
        if (binding->output_args[0] >= 0)
            return chk_say(reason, "the case works in place, and also gives an output");
        binding->output_args[0] = binding->input_args[binding->call.in_place_input];
        if (!chk_output_is(binding, 0, OSM_PARAM_IN_PLACE))
            must_refuse(binding, OSM_ERR_ARGUMENT, "the operator does not work in place");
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

chk_text chk_input_name(const chk_binding *binding, int index) {
    const osm_param *param = binding->input_params[index];
    const chk_arg *arg = param ? NULL : &binding->c->args[binding->input_args[index]];
    chk_text name;
    if (arg) {
        chk_say(&name, "input %d", index);
        if (arg->name && arg->owner < 0)
            chk_say(&name, "%s", arg->name);
        return name;
    }
    int first = 0;
    while (binding->input_params[first] != param)
        first++;
    chk_say(&name, "%s", osm_param_name(param));
    if (chk_param_is(param, OSM_PARAM_LIST))
        chk_append(&name, "[%d]", index - first);
    return name;
}

chk_use chk_use_of(const osm_param *input) {
    const char *name = osm_param_name(input);
    return strcmp(name, "mask") == 0 || strcmp(name, "condition") == 0 ? CHK_MASK
           : strcmp(name, "index") == 0                                ? CHK_INDICES
                                                                       : CHK_VALUES;
}

chk_use chk_input_use(const chk_binding *binding, int index) {
    if (binding->input_params[index])
        return chk_use_of(binding->input_params[index]);
    const chk_arg *arg = &binding->c->args[binding->input_args[index]];
    return arg->layout.dtype == OSM_BOOL        ? CHK_MASK
           : chk_is_floating(arg->layout.dtype) ? CHK_VALUES
                                                : CHK_INDICES;
}

const osm_param *chk_main_param(const osm_op *op) {
    int index = 0;
    while (chk_use_of(chk_param_at(op, OSM_ROLE_INPUT, index)) != CHK_VALUES)
        index++;
    return chk_param_at(op, OSM_ROLE_INPUT, index);
}

const osm_tensor *chk_main_tensor(const chk_case *c) {
    chk_binding binding;
    chk_text reason;
    if (chk_bind(c, 0, &binding, &reason) && chk_is_tensor(&binding.call.inputs[binding.call.main_input]))
        return &c->args[binding.input_args[binding.call.main_input]].layout;
    for (int a = 0; a < c->arg_count; a++)
        if (c->args[a].kind == CHK_TENSOR)
            return &c->args[a].layout;
    return NULL;
}
