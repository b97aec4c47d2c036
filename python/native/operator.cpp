#include "operator.h"

#include <algorithm>

#include "library.h"
#include "operands.h"

namespace binding {
namespace {

struct Call {
    Inputs inputs;
    Outputs outputs;
    Attributes attributes;
    nb::handle bfloat16_input;
    nb::object results[OSM_MAX_OPERANDS];
    bool is_cut[OSM_MAX_OPERANDS] = {};
    int64_t length = 0, length_axis = 0;
    ReleasedGil *gil = nullptr;

    // False if the argument is an array that is not plain.
    bool add(const Parameter &parameter, nb::handle argument) {
        if (parameter.role == OSM_ROLE_INPUT)
            return inputs.add(parameter, argument, [&](nb::handle array, osm_tensor &input) {
                const bool plain = describe_plain(array, parameter.name, false, input);
                if (plain && input.dtype == OSM_BF16 && !bfloat16_input)
                    bfloat16_input = array;
                return plain;
            });
        if (parameter.role == OSM_ROLE_ATTRIBUTE) {
            attributes.add(parameter, argument);
            if (parameter.flags & OSM_PARAM_LENGTH_AXIS)
                length_axis = attributes.values[attributes.count - 1].as.i;
            return true;
        }
        if (argument.is_none()) {
            outputs.add().dtype = OSM_NO_DTYPE;
            return true;
        }
        results[outputs.count] = nb::borrow(argument);
        is_cut[outputs.count] = (parameter.flags & OSM_PARAM_VARIABLE_LENGTH) != 0;
        return describe_plain(argument, parameter.name, true, outputs.add());
    }

    // Takes all but the last `outputs_left_off` parameters, where an input may be a layout.
    void add_described(const std::vector<Parameter> &parameters, size_t outputs_left_off,
                       const nb::tuple &arguments) {
        if (arguments.size() + outputs_left_off != parameters.size())
            throw nb::type_error("expected one argument for each input and attribute");
        for (size_t p = 0; p < arguments.size(); p++) {
            const Parameter &parameter = parameters[p];
            const auto describe = [&](nb::handle array, osm_tensor &input) {
                if (!nb::isinstance<nb::tuple>(array))
                    return describe_plain(array, parameter.name, false, input);
                describe_layout(array, input);
                return true;
            };
            if (parameter.role == OSM_ROLE_ATTRIBUTE)
                attributes.add(parameter, arguments[p]);
            else if (!inputs.add(parameter, arguments[p], describe))
                throw nb::type_error("expected a plain array or a layout");
        }
    }

    void add_hidden_count() {
        osm_tensor &count = outputs.add();
        count.data = &length;
        count.dtype = OSM_INT64;
        count.device = {OSM_DEVICE_CPU, 0};
        count.rank = 0;
    }

    static void *provide(void *user, size_t index, const osm_tensor *layout, size_t bytes) {
        Call &call = *static_cast<Call *>(user);
        return call.gil->allocate(*layout, bytes, call.bfloat16_input, call.results[index]);
    }

    osm_status run(bool as_torch, const osm_op *op) {
        double elements = broadcast_elements(inputs.tensors(), inputs.count());
        if (results[0])
            elements = std::max(elements, broadcast_elements(outputs.tensors, 1));
        ReleasedGil released(elements);
        gil = &released;
        const osm_status status =
            osm_op_call_providing(context(as_torch), op, inputs.pointers(), inputs.count(), attributes.values,
                                  attributes.count, outputs.pointers, outputs.count, provide, this);
        gil = nullptr;
        return status;
    }

    nb::object result(size_t index) {
        return is_cut[index] ? cut(results[index], length_axis, inputs.tensors()[0].rank, length)
                             : std::move(results[index]);
    }
};

} // namespace

nb::list operator_names() {
    nb::list names;
    for (size_t i = 0; const osm_op *op = osm_op_at(i); i++)
        names.append(osm_op_name(op));
    return names;
}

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

nb::tuple Operator::traits() const {
    const uint32_t traits = osm_op_traits(op_);
    return nb::make_tuple((traits & OSM_OP_POINTWISE) != 0, (traits & OSM_OP_REDUCTION) != 0,
                          (traits & OSM_OP_LINEAR) != 0, (parameters_.back().flags & OSM_PARAM_VIEW) != 0);
}

nb::list Operator::parameters() const {
    nb::list list;
    for (const Parameter &parameter : parameters_)
        list.append(parameter.fields());
    return list;
}

nb::object Operator::call(PyObject *const *arguments, size_t count, bool as_torch) const {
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
    check(call.run(as_torch, op_));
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
    while (call.outputs.count < output_count_ + hides_count_)
        call.outputs.add().dtype = OSM_NO_DTYPE;
    check(osm_op_plan_in(context(true), op_, call.inputs.pointers(), call.inputs.count(),
                         call.attributes.values, call.attributes.count, call.outputs.pointers,
                         call.outputs.count));
    nb::list layouts;
    for (size_t i = 0; i < output_count_; i++)
        layouts.append(layout_of(call.outputs.tensors[i]));
    return layouts;
}

nb::object Operator::backward(const nb::tuple &arguments, nb::handle result, nb::handle grad, size_t input,
                              const std::vector<int64_t> &strides) const {
    Call call;
    call.add_described(parameters_, output_count_, arguments);
    osm_tensor sides[3]; // grad, the new gradient, and result
    if (input >= call.inputs.count() || !call.inputs.pointers()[input] ||
        !describe_plain(grad, "grad", false, sides[0]) ||
        (!result.is_none() && !describe_plain(result, "result", false, sides[2])))
        throw nb::type_error("expected plain arrays, and the number of an input");
    const osm_tensor &like = call.inputs.tensors()[input];
    sides[1] = osm_dense(nullptr, like.dtype, like.rank, like.shape);
    if (strides.size() != size_t(like.rank))
        throw nb::type_error("expected a stride for each axis of the input");
    std::copy(strides.begin(), strides.end(), sides[1].strides);
    const double bytes = broadcast_elements(&like, 1) * double(osm_dtype_size(like.dtype));
    nb::object gradient;
    if (bytes >= 0 && bytes < double(PTRDIFF_MAX))
        gradient = new_array(sides[1], size_t(bytes), nb::handle(), &sides[1].data);
    if (!gradient)
        throw std::bad_alloc();
    osm_status status = OSM_OK;
    {
        const ReleasedGil released(broadcast_elements(sides, 2));
        status = osm_op_backward(context(true), op_, call.inputs.pointers(), call.inputs.count(),
                                 call.attributes.values, call.attributes.count,
                                 result.is_none() ? nullptr : &sides[2], &sides[0], input, &sides[1]);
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
