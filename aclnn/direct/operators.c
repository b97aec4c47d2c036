/* The entry points that are one operator of the library: their arguments go to the parameters of the same
 * names. */
#include <string.h>

#include "steps/steps.h"

typedef struct binding {
    operation call;
    tensor_ref inputs[OSM_MAX_OPERANDS];
    int64_t length;
    osm_tensor count;
} binding;

static size_t index_for(const osm_acl_signature *signature, const osm_param *param) {
    size_t index = 0;
    while (index < signature->count &&
           strcmp(signature->parameters[index].library_name, osm_param_name(param)) != 0)
        index++;
    return index;
}

static void bind_list(osm_acl_call *c, operation *call, const osm_acl_argument *list) {
    tensor_ref *tensors = allocate(c, list->count * sizeof(tensor_ref));
    for (size_t i = 0; i < list->count; i++)
        tensors[i] = &pass_of(c)->operands[list->first + i].layout;
    call->inputs = tensors;
    call->input_count = list->count;
}

/* An output that no argument stands for is the count, or else the input that is overwritten. */
static void bind(osm_acl_call *c, binding *bound) {
    osm_acl_pass *pass = pass_of(c);
    operation *call = &bound->call;
    *call = (operation){osm_op_find(pass->signature->op), bound->inputs};
    bound->count = osm_scalar(&bound->length, OSM_INT64);
    const osm_param *param = NULL;
    for (size_t p = 0; (param = osm_op_param(call->op, p)); p++) {
        const size_t index = index_for(pass->signature, param);
        if (osm_param_role(param) == OSM_ROLE_ATTRIBUTE)
            call->attributes[call->attribute_count++] = value_at(c, index);
        else if (osm_param_role(param) == OSM_ROLE_OUTPUT)
            call->outputs[call->output_count++] =
                osm_param_flags(param) & OSM_PARAM_COUNT ? &bound->count : view_of(c, output(c));
        else if (osm_param_flags(param) & OSM_PARAM_LIST)
            bind_list(c, call, &pass->arguments[index]);
        else
            bound->inputs[call->input_count++] = given_at(c, index);
    }
}

void osm_acl_direct(osm_acl_call *c) {
    binding bound;
    bind(c, &bound);
    perform(c, &bound.call);
}

/* The library takes any capacity that turns out to be enough. A device cannot wait to see. */
void osm_acl_selection(osm_acl_call *c) {
    binding bound;
    bind(c, &bound);
    perform(c, &bound.call);
    if (has_data(c))
        pass_of(c)->operands[argument_named(c, "out")->first].layout.shape[0] = bound.length;
    if (has_data(c) || (output(c)->rank == 2 && output(c)->shape[1] == 0)) /* rows of no bytes need no room */
        return;
    osm_tensor *largest = bound.call.outputs[0] = view_of(c, output(c));
    largest->dtype = OSM_NO_DTYPE;
    perform(c, &bound.call);
    if (output(c)->shape[0] < largest->shape[0])
        refuse(c, "out has length %" PRId64 "; expected %" PRId64 ", which is room for every element",
               output(c)->shape[0], largest->shape[0]);
}

/* The library rounds to the operands' promoted dtype, and then to out's. A device rounds once. So x is
 * widened if it has 16 bits and another dtype than out, unless promotion with the other operand does that. */
static tensor_ref unrounded(osm_acl_call *c, tensor_ref x, tensor_ref other) {
    const osm_dtype out = output(c)->dtype, wide = out == OSM_FP64 ? OSM_FP64 : OSM_FP32;
    const bool is_half = (x->dtype == OSM_FP16 || x->dtype == OSM_BF16) && x->device.type != OSM_DEVICE_NONE;
    const bool is_promoted =
        other->dtype == wide && other->device.type != OSM_DEVICE_NONE && (other->rank > 0 || x->rank == 0);
    return is_half && x->dtype != out && !is_promoted ? converted(c, x, wide) : x;
}

void osm_acl_arithmetic(osm_acl_call *c) {
    binding bound;
    bind(c, &bound);
    bound.inputs[1] = unrounded(c, bound.inputs[1], bound.inputs[0]);
    bound.inputs[0] = unrounded(c, bound.inputs[0], bound.inputs[1]);
    perform(c, &bound.call);
}

void osm_acl_permute(osm_acl_call *c) {
    const osm_value dims = value_of(c, "dims");
    osm_tensor view = {0};
    check(c, osm_op_plan(osm_op_find("permute"), (tensor_ref[]){given(c, "self")}, 1, &dims, 1,
                         (osm_tensor *[]){&view}, 1));
    view.data = given(c, "self")->data;
    if (view.dtype != output(c)->dtype)
        refuse(c, "out has another dtype than self");
    store(c, &view, NULL);
}

void osm_acl_index_of_extreme(osm_acl_call *c) {
    expect_index_output(c);
    store(c,
          take(c, (op_step){pass_of(c)->signature->op,
                            {given(c, "self")},
                            {value_of(c, "dim"), value_of(c, "keepdim")}}),
          NULL);
}

void osm_acl_argsort(osm_acl_call *c) {
    expect_index_output(c);
    store(c,
          take(c, (op_step){"argsort", {given(c, "self")}, {value_of(c, "dim"), value_of(c, "descending")}}),
          NULL);
}

static tensor_ref self_as_dtype(osm_acl_call *c) {
    tensor_ref self = given(c, "self");
    const osm_dtype dtype = value_of(c, "dtype").as.dtype;
    return self->dtype == dtype ? self : converted(c, self, dtype);
}

/* The library sums integers in int64. */
static tensor_ref as_dtype(osm_acl_call *c, tensor_ref result) {
    return dense_as(c, result, value_of(c, "dtype").as.dtype);
}

static void reduce(osm_acl_call *c, const char *op) {
    tensor_ref result =
        take(c, (op_step){op, {self_as_dtype(c)}, {axes_or_all(c, "dims"), value_of(c, "keepdim")}});
    store_loosely(c, as_dtype(c, result), NULL);
}

void osm_acl_reduce_sum(osm_acl_call *c) {
    reduce(c, "sum");
}

void osm_acl_reduce_mean(osm_acl_call *c) {
    reduce(c, "mean");
}

void osm_acl_running_sum(osm_acl_call *c) {
    store(c, as_dtype(c, take(c, (op_step){"cumsum", {self_as_dtype(c)}, {value_of(c, "dim")}})), NULL);
}

void osm_acl_zero(osm_acl_call *c) {
    fill(c, output(c), int_value(0));
}

void osm_acl_one(osm_acl_call *c) {
    fill(c, output(c), int_value(1));
}

void osm_acl_relu(osm_acl_call *c) {
    const osm_tensor zero = osm_number(&(int64_t){0}, OSM_INT64);
    take(c, (op_step){"maximum", {given(c, "self"), &zero}, .out = output(c)});
}

void osm_acl_threshold(osm_acl_call *c) {
    tensor_ref self = output(c), is_low = apply(c, "le", self, given(c, "threshold"));
    take(c, (op_step){"masked_fill", {self, is_low}, {value_of(c, "value")}, self});
}

void osm_acl_outer_product(osm_acl_call *c) {
    tensor_ref column = with_axis(c, of_rank(c, "self", 1, 1), 1, 1);
    tensor_ref row = unrounded(c, of_rank(c, "vec2", 1, 1), column);
    take(c, (op_step){"mul", {unrounded(c, column, row), row}, .out = output(c)});
}

/* Here the NZ form of a matrix is its dense one. */
void osm_acl_arrange_weight(osm_acl_call *c) {
    of_rank(c, "weight", 2, 2);
}
