#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "steps/steps.h"

void perform(osm_acl_call *c, const operation *what) {
    const osm_context *context = shared_context();
    bool is_new[OSM_MAX_OPERANDS] = {0}, any_is_new = false;
    for (size_t i = 0; i < what->output_count; i++)
        any_is_new |= is_new[i] = what->outputs[i] && what->outputs[i]->dtype == OSM_NO_DTYPE;
    if (any_is_new || !has_data(c))
        check(c, osm_op_plan_in(context, what->op, what->inputs, what->input_count, what->attributes,
                                what->attribute_count, what->outputs, what->output_count));
    for (size_t i = 0; i < what->output_count; i++)
        if (is_new[i])
            *what->outputs[i] = *blank(c, what->outputs[i]);
    if (has_data(c))
        check(c, osm_op_call(context, what->op, what->inputs, what->input_count, what->attributes,
                             what->attribute_count, what->outputs, what->output_count));
}

tensor_ref take(osm_acl_call *c, op_step what) {
    static const osm_tensor to_be_made;
    osm_tensor *result = view_of(c, what.out ? what.out : &to_be_made);
    const size_t inputs = what.inputs[2] ? 3 : what.inputs[1] ? 2 : 1;
    const size_t attributes = what.attributes[1].kind ? 2 : what.attributes[0].kind ? 1 : 0;
    perform(c, &(operation){osm_op_find(what.op),
                            what.inputs,
                            inputs,
                            attributes,
                            1,
                            {what.attributes[0], what.attributes[1]},
                            {result}});
    return result;
}

tensor_ref apply(osm_acl_call *c, const char *op, tensor_ref x, tensor_ref y) {
    return take(c, (op_step){op, {x, y}});
}

tensor_ref update(osm_acl_call *c, const char *op, tensor_ref x, tensor_ref y) {
    return take(c, (op_step){op, {x, y}, .out = x});
}

tensor_ref reduced(osm_acl_call *c, const char *op, tensor_ref x, int first, int last) {
    int64_t axes[OSM_MAX_RANK];
    size_t count = 0;
    for (int axis = first; axis <= last; axis++)
        axes[count++] = axis;
    return take(c, (op_step){op, {x}, {{OSM_VALUE_INTS, .as.ints = {axes, count}}, int_value(true)}});
}

tensor_ref number(osm_acl_call *c, double value) {
    const osm_tensor made = osm_number(memcpy(allocate(c, sizeof value), &value, sizeof value), OSM_FP64);
    return view_of(c, &made);
}

void fill(osm_acl_call *c, tensor_ref x, osm_value value) {
    take(c, (op_step){"fill_", {x}, {value}, x});
}

tensor_ref copy_into(osm_acl_call *c, tensor_ref x, tensor_ref to) {
    return take(c, (op_step){"copy", {x}, .out = to});
}

tensor_ref blank(osm_acl_call *c, tensor_ref like) {
    int64_t bytes = (int64_t)osm_dtype_size(like->dtype);
    for (int axis = 0; axis < like->rank; axis++)
        bytes = product_of(c, bytes, like->shape[axis]);
    const osm_tensor made =
        osm_dense(has_data(c) ? allocate(c, (size_t)bytes) : NULL, like->dtype, like->rank, like->shape);
    return view_of(c, &made);
}

tensor_ref converted(osm_acl_call *c, tensor_ref x, osm_dtype dtype) {
    osm_tensor like = *x, source = *x;
    like.dtype = dtype;
    source.device = like.device = (osm_device){OSM_DEVICE_CPU}; /* it may be a number */
    return copy_into(c, &source, blank(c, &like));
}

tensor_ref widened(osm_acl_call *c, tensor_ref x) {
    if (x->dtype >= OSM_COMPLEX64)
        refuse(c, "an input has the dtype %s; expected a real one", osm_dtype_name(x->dtype));
    return converted(c, x, OSM_FP64);
}

tensor_ref count_up(osm_acl_call *c, int64_t length) {
    tensor_ref result = blank(c, &(osm_tensor){.dtype = OSM_INT64, .rank = 1, .shape = {length}});
    for (int64_t i = 0; has_data(c) && i < length; i++)
        ((int64_t *)result->data)[i] = i;
    return result;
}

tensor_ref dense_as(osm_acl_call *c, tensor_ref x, osm_dtype dtype) {
    bool fits = x->dtype == dtype;
    uint64_t stride = 1;
    for (int axis = x->rank; axis-- > 0; stride *= (uint64_t)x->shape[axis])
        fits &= x->shape[axis] == 1 || x->strides[axis] == (int64_t)stride;
    return fits ? x : converted(c, x, dtype);
}

static const char *shape_text(osm_acl_call *c, tensor_ref x) {
    char *text = allocate(c, OSM_MAX_RANK * sizeof "-9223372036854775808, "), *end = text;
    *end = '\0';
    for (int axis = 0; axis < x->rank; axis++)
        end += sprintf(end, "%s%" PRId64, axis > 0 ? ", " : "", x->shape[axis]);
    return text;
}

static osm_tensor squeezed(tensor_ref x) {
    osm_tensor result = *x;
    result.rank = 0;
    for (int axis = 0; axis < x->rank; axis++)
        if (x->shape[axis] != 1) {
            result.shape[result.rank] = x->shape[axis];
            result.strides[result.rank++] = x->strides[axis];
        }
    return result;
}

static bool have_one_shape(tensor_ref a, tensor_ref b) {
    return a->rank == b->rank && memcmp(a->shape, b->shape, (size_t)a->rank * sizeof(int64_t)) == 0;
}

void expect_shape(osm_acl_call *c, const char *name, tensor_ref x, tensor_ref like) {
    if (!have_one_shape(x, like))
        refuse(c, "%s has shape (%s); expected (%s)", name, shape_text(c, x), shape_text(c, like));
}

void expect_sizes(osm_acl_call *c, const char *name, tensor_ref x, tensor_ref like) {
    const osm_tensor a = squeezed(x), b = squeezed(like);
    if (!have_one_shape(&a, &b))
        expect_shape(c, name, x, like);
}

static int kind_of(tensor_ref x) {
    return (x->dtype > OSM_BOOL) + (x->dtype >= OSM_FP16) + (x->dtype >= OSM_COMPLEX64);
}

void expect_kind(osm_acl_call *c, const char *name, tensor_ref out, tensor_ref result) {
    if (kind_of(out) < kind_of(result))
        refuse(c, "%s has the dtype %s, which is of a lower kind than the result", name,
               osm_dtype_name(out->dtype));
}

void store_loosely(osm_acl_call *c, tensor_ref result, const char *name) {
    tensor_ref out = name ? given(c, name) : output(c);
    if (!out)
        return;
    name = name ? name : "out";
    expect_sizes(c, name, out, result);
    expect_kind(c, name, out, result);
    const osm_tensor from = squeezed(result), to = squeezed(out);
    copy_into(c, &from, &to);
}

void store(osm_acl_call *c, tensor_ref result, const char *name) {
    tensor_ref out = name ? given(c, name) : output(c);
    if (out)
        expect_shape(c, name ? name : "out", out, result);
    store_loosely(c, result, name);
}

void store_shortened(osm_acl_call *c, tensor_ref result, const char *name) {
    osm_tensor *out = &pass_of(c)->operands[argument_named(c, name)->first].layout;
    if (!has_data(c) && (out->rank != result->rank || elements_of(out) < elements_of(result)))
        expect_shape(c, name, out, result);
    if (!has_data(c) && dense_as(c, out, out->dtype) != out && elements_of(out) > 0)
        refuse(c, "%s is not row-major, which it must be to receive a shape", name);
    expect_kind(c, name, out, result);
    const osm_tensor packed = osm_dense(out->data, out->dtype, result->rank, result->shape);
    copy_into(c, result, &packed);
    if (has_data(c))
        memcpy(out->shape, result->shape, sizeof out->shape);
}
