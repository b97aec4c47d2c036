#include "operator.h"

#include <algorithm>

#include "library.h"

namespace binding {
namespace {

// Only what a call uses is ever written: zeroing it all would double the cost of a small one.
struct Call {
    osm_tensor inputs[max_operands], outputs[max_operands];
    const osm_tensor *const input_list[max_operands] = {&inputs[0], &inputs[1], &inputs[2], &inputs[3]};
    osm_tensor *const output_list[max_operands] = {&outputs[0], &outputs[1], &outputs[2], &outputs[3]};
    Attributes attributes;
    size_t input_count = 0, output_count = 0;
    nb::handle bfloat16_input;
    nb::object results[max_operands];
    bool is_cut[max_operands] = {};
    int64_t length = 0, length_axis = 0;
    ReleasedGil *gil = nullptr;

    // False if the argument is an array that is not plain.
    bool add(const Parameter &parameter, nb::handle argument) {
        if (parameter.role == OSM_ROLE_INPUT) {
            osm_tensor &input = inputs[input_count++];
            const bool plain = describe_plain(argument, parameter.name, false, input);
            if (plain && input.dtype == OSM_BF16 && !bfloat16_input)
                bfloat16_input = argument;
            return plain;
        }
        if (parameter.role == OSM_ROLE_ATTRIBUTE) {
            attributes.add(parameter, argument);
            if (parameter.flags & OSM_PARAM_LENGTH_AXIS)
                length_axis = attributes.values[attributes.count - 1].as.i;
            return true;
        }
        if (argument.is_none()) {
            outputs[output_count++].dtype = OSM_NO_DTYPE;
            return true;
        }
        results[output_count] = nb::borrow(argument);
        is_cut[output_count] = (parameter.flags & OSM_PARAM_VARIABLE_LENGTH) != 0;
        return describe_plain(argument, parameter.name, true, outputs[output_count++]);
    }

    // Takes all but the last `outputs_left_off` parameters, where an input may be a layout.
    void add_described(const std::vector<Parameter> &parameters, size_t outputs_left_off,
                       const nb::tuple &arguments) {
        if (arguments.size() + outputs_left_off != parameters.size())
            throw nb::type_error("expected one argument for each input and attribute");
        for (size_t p = 0; p < arguments.size(); p++) {
            const nb::handle argument = arguments[p];
            if (parameters[p].role == OSM_ROLE_INPUT && nb::isinstance<nb::tuple>(argument))
                describe_layout(argument, inputs[input_count++]);
            else if (!add(parameters[p], argument))
                throw nb::type_error("expected a plain array or a layout");
        }
    }

    void add_hidden_count() {
        osm_tensor &count = outputs[output_count++];
        count.data = &length;
        count.dtype = OSM_INT64;
        count.device = {OSM_DEVICE_CPU, 0};
        count.rank = 0;
    }

    static void *provide(void *user, size_t index, const osm_tensor *layout, size_t bytes) {
        Call &call = *static_cast<Call *>(user);
        return call.gil->allocate(*layout, bytes, call.bfloat16_input, call.results[index]);
    }

    osm_status run(const osm_op *op) {
        double elements = broadcast_elements(inputs, input_count);
        if (results[0])
            elements = std::max(elements, broadcast_elements(outputs, 1));
        ReleasedGil released(elements);
        gil = &released;
        const osm_status status =
            osm_op_call_providing(context(), op, input_list, input_count, attributes.values, attributes.count,
                                  output_list, output_count, provide, this);
        gil = nullptr;
        return status;
    }

    nb::object result(size_t index) {
        return is_cut[index] ? cut(results[index], length_axis, inputs[0].rank, length)
                             : std::move(results[index]);
    }
};

} // namespace

Operator::Operator(const char *name) : op_(osm_op_find(name)) {
    if (!op_)
        throw nb::value_error("there is no operator of that name");
    bool has_variable_length = false;
    for (size_t p = 0; const osm_param *param = osm_op_param(op_, p); p++) {
        const Parameter parameter(param);
        has_variable_length |= (parameter.flags & OSM_PARAM_VARIABLE_LENGTH) != 0;
        if (has_variable_length && (parameter.flags & OSM_PARAM_COUNT)) {
            hides_count_ = true;
        } else {
            parameters_.push_back(parameter);
            output_count_ += parameter.role == OSM_ROLE_OUTPUT;
        }
    }
}

nb::list Operator::parameters() const {
    nb::list list;
    for (const Parameter &parameter : parameters_)
        list.append(parameter.fields());
    return list;
}

nb::object Operator::call(PyObject *const *arguments, size_t count) const {
    if (count > 0 && (parameters_.back().flags & OSM_PARAM_VIEW))
        return call_for_view(arguments, count);
    if (count != parameters_.size())
        throw nb::type_error("expected one argument for each parameter");
    Call call;
    for (const Parameter &parameter : parameters_)
        if (!call.add(parameter, *arguments++))
            return nb::borrow(Py_NotImplemented);
    if (hides_count_)
        call.add_hidden_count();
    check(call.run(op_));
    if (output_count_ == 1)
        return call.result(0);
    nb::list all;
    for (size_t i = 0; i < output_count_; i++)
        all.append(call.result(i));
    return nb::tuple(all);
}

nb::list Operator::plan(const nb::tuple &arguments) const {
    Call call;
    call.add_described(parameters_, output_count_, arguments);
    for (osm_tensor &output : call.outputs)
        output.dtype = OSM_NO_DTYPE;
    check(osm_op_plan(op_, call.input_list, call.input_count, call.attributes.values, call.attributes.count,
                      call.output_list, output_count_ + hides_count_));
    nb::list layouts;
    for (size_t i = 0; i < output_count_; i++)
        layouts.append(layout_of(call.outputs[i]));
    return layouts;
}

nb::object Operator::backward(const nb::tuple &arguments, nb::handle result, nb::handle grad,
                              size_t input) const {
    Call call;
    call.add_described(parameters_, output_count_, arguments);
    osm_tensor sides[3]; // grad, the new gradient, and result
    if (input >= call.input_count || !describe_plain(grad, "grad", false, sides[0]) ||
        (!result.is_none() && !describe_plain(result, "result", false, sides[2])))
        throw nb::type_error("expected plain arrays, and the number of an input");
    const osm_tensor &like = call.inputs[input];
    sides[1] = osm_dense(nullptr, like.dtype, like.rank, like.shape);
    const double bytes = broadcast_elements(&like, 1) * double(osm_dtype_size(like.dtype));
    nb::object gradient;
    if (bytes >= 0 && bytes < double(PTRDIFF_MAX))
        gradient = new_array(sides[1], size_t(bytes), nb::handle(), &sides[1].data);
    if (!gradient)
        throw std::bad_alloc();
    osm_status status = OSM_OK;
    {
        const ReleasedGil released(broadcast_elements(sides, 2));
        status = osm_op_backward(context(), op_, call.input_list, call.input_count, call.attributes.values,
                                 call.attributes.count, result.is_none() ? nullptr : &sides[2], &sides[0],
                                 input, &sides[1]);
    }
    check(status);
    return gradient;
}

void Operator::turn_into_view(osm_tensor &tensor, PyObject *const *attributes, size_t count) const {
    if (!(parameters_.back().flags & OSM_PARAM_VIEW) || count + 2 != parameters_.size())
        throw nb::type_error("expected an operator that gives a view, and each of its attributes");
    Attributes given;
    for (size_t i = 0; i < count; i++)
        given.add(parameters_[i + 1], attributes[i]);
    osm_tensor *const operands[] = {&tensor};
    check(osm_op_call(context(), op_, operands, 1, given.values, count, operands, 1));
}

nb::object Operator::call_for_view(PyObject *const *arguments, size_t count) const {
    osm_tensor tensor;
    if (!describe_bytes(arguments[0], tensor))
        return nb::borrow(Py_NotImplemented);
    turn_into_view(tensor, arguments + 1, count - 1);
    return view_of_bytes(arguments[0], tensor);
}

void Operator::check_view(const std::vector<int64_t> &shape, const nb::tuple &attributes) const {
    static char origin; // never read
    osm_tensor view = osm_dense(&origin, OSM_UINT8, int32_t(shape.size()), shape.data());
    std::fill_n(view.strides, OSM_MAX_RANK, 0);
    turn_into_view(view, PySequence_Fast_ITEMS(attributes.ptr()), attributes.size());
}

} // namespace binding
