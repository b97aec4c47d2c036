#include "call/operator.h"

#include <algorithm>

namespace binding {

Operator::Operator(const char *text)
    : declaration(osm_op_find(text)), name(PyUnicode_InternFromString(text)) {
    if (!declaration)
        throw nb::value_error("there is no operator of that name");
    for (size_t p = 0; const osm_param *param = osm_op_param(declaration, p); p++) {
        const Parameter parameter(param);
        if (has_count_ && parameter.has(OSM_PARAM_COUNT))
            continue;
        has_count_ |= parameter.has(OSM_PARAM_VARIABLE_LENGTH);
        signature.push_back(parameter);
        output_count_ += parameter.role == OSM_ROLE_OUTPUT;
    }
    signature[0].is_viewed = gives_view();
}

bool Operator::bind_first(Call &call, PyObject *const *arguments, size_t count, size_t expected) const {
    if (count != expected)
        throw nb::type_error("expected one argument for each parameter");
    for (size_t p = 0; p < count; p++)
        if (!call.add(signature[p], arguments[p]))
            return false;
    return true;
}

bool Operator::bind(Call &call, PyObject *const *arguments, size_t count) const {
    if (!bind_first(call, arguments, count, signature.size() - gives_view()))
        return false;
    if (gives_view())
        call.add(signature.back(), nb::none());
    if (has_count_)
        call.add_count();
    return true;
}

nb::object Operator::run(Call &call) const {
    const auto work = [&](osm_context *context, osm_provide_fn *provide, void *user) {
        return osm_op_call_providing(context, declaration, call.inputs.data(), call.inputs.size(),
                                     call.attributes.values, call.attributes.count, call.outputs.data(),
                                     call.outputs.size(), provide, user);
    };
    if (gives_view()) { // which takes no time, however large
        check(work(nullptr, nullptr, nullptr));
        return call.arrays.view(call.inputs[0]->object, *call.outputs[0]);
    }
    call.run(work);
    if (output_count_ == 1)
        return call.result(0);
    nb::list all;
    for (size_t i = 0; i < output_count_; i++)
        all.append(call.result(i));
    return nb::tuple(all);
}

nb::list Operator::plan(const nb::tuple &arguments) const {
    NdArrays arrays;
    Call call(arrays, true);
    if (!bind_first(call, PySequence_Fast_ITEMS(arguments.ptr()), arguments.size(), first_output()))
        throw nb::type_error("expected layouts, and numbers of at most 64 bits");
    while (call.outputs.size() < output_count_ + has_count_)
        call.add(signature.back(), nb::none());
    check(osm_op_plan_in(context(true), declaration, call.inputs.data(), call.inputs.size(),
                         call.attributes.values, call.attributes.count, call.outputs.data(),
                         call.outputs.size()));
    nb::list layouts;
    for (size_t i = 0; i < output_count_; i++)
        layouts.append(layout_of(*call.outputs[i]));
    return layouts;
}

bool Operator::bind_gradient(Call &call, nb::handle arguments, nb::handle result, nb::handle grad) const {
    const auto add_read = [&](nb::handle array, const Parameter &output) {
        Operand &operand = call.outputs.add();
        operand.is_given = true;
        return call.read(output, array, false, operand);
    };
    return add_read(grad, signature[first_output()]) &&
           (result.is_none() || add_read(result, signature.back())) &&
           bind_first(call, PySequence_Fast_ITEMS(arguments.ptr()),
                      size_t(PySequence_Fast_GET_SIZE(arguments.ptr())), first_output());
}

nb::object Operator::run_gradient(Call &call, size_t input, const std::vector<int64_t> &strides) const {
    const osm_tensor *like = input < call.inputs.size() ? call.inputs[input] : nullptr;
    if (!like || (!strides.empty() && strides.size() != size_t(like->rank)))
        throw nb::type_error("expected the number of an input, and a stride for each of its axes");
    osm_tensor layout = osm_dense(nullptr, like->dtype, like->rank, like->shape);
    layout.device = call.arrays.device;
    std::copy(strides.begin(), strides.end(), layout.strides);
    for (size_t i = 0; i < call.inputs.size(); i++) // a layout has no device of its own
        if (call.inputs[i] && call.inputs[i]->device.type == OSM_DEVICE_CPU)
            call.inputs[i]->device = layout.device;
    const double bytes = broadcast_elements(&like, 1) * double(osm_dtype_size(like->dtype));
    nb::object gradient;
    if (bytes >= 0 && bytes < double(PTRDIFF_MAX))
        gradient = sleeping_at_exit([&] { return call.arrays.allocate(0, layout, size_t(bytes)); });
    if (!gradient)
        throw std::bad_alloc();
    call.run([&](osm_context *context, osm_provide_fn *, void *) {
        return osm_op_backward(context, declaration, call.inputs.data(), call.inputs.size(),
                               call.attributes.values, call.attributes.count,
                               call.outputs.size() > 1 ? call.outputs[1] : nullptr, call.outputs[0], input,
                               &layout);
    });
    return gradient;
}

nb::object Operator::run_on_each(Arrays &arrays, const nb::tuple &selves, nb::handle mask, nb::handle dim,
                                 const nb::tuple &outs) const {
    const size_t count = selves.size();
    if (outs.size() != count || signature.size() != 4)
        throw nb::type_error("expected compress, and an output or None for each array");
    Call call(arrays);
    call.inputs.reserve(count + 1);
    call.outputs.reserve(count + 1);
    for (size_t i = 0; i < count; i++)
        if (!call.add(signature[0], selves[i]) || !call.add(signature[3], outs[i]))
            return declined();
    if (!call.add(signature[1], mask))
        return declined();
    call.add(signature[2], dim);
    call.add_count();
    call.run([&](osm_context *context, osm_provide_fn *provide, void *user) {
        return osm_compress_many(context, count, call.inputs.data(), call.inputs[count],
                                 call.attributes.values[0].as.i, call.outputs.data(), call.outputs[count],
                                 provide, user);
    });
    nb::list results;
    for (size_t i = 0; i < count; i++)
        results.append(call.result(i, i));
    return nb::tuple(results);
}

} // namespace binding
