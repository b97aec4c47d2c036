#include "operator.h"

#include <algorithm>
#include <cstring>

namespace binding {
namespace {

constexpr size_t max_operands = 4;

// Below this many elements, giving up the GIL would cost more than the call.
constexpr double long_call_elements = 1 << 15;

[[noreturn]] void refuse_type(const char *name, nb::handle object, const char *expected) {
    PyErr_Format(PyExc_TypeError, "%s is %.80R; expected %s", name, object.ptr(), expected);
    throw nb::python_error();
}

// An integer beyond 64 bits is out of every range, and saturates so that the library can say so.
int64_t to_integer(const char *name, nb::handle object) {
    if (!PyIndex_Check(object.ptr()))
        refuse_type(name, object, "an integer");
    const Py_ssize_t integer = PyNumber_AsSsize_t(object.ptr(), nullptr);
    if (integer == -1 && PyErr_Occurred())
        throw nb::python_error();
    return integer;
}

double to_real(const char *name, nb::handle object) {
    const double real = is_complex(object) ? -1 : PyFloat_AsDouble(object.ptr());
    if (real == -1 && (PyErr_Occurred() || is_complex(object))) {
        PyErr_Clear();
        refuse_type(name, object, "a real number");
    }
    return real;
}

const char *to_string(const char *name, nb::handle object) {
    Py_ssize_t length = 0;
    const char *text =
        PyUnicode_Check(object.ptr()) ? PyUnicode_AsUTF8AndSize(object.ptr(), &length) : nullptr;
    if (!text || std::strlen(text) != size_t(length)) {
        PyErr_Clear();
        refuse_type(name, object, "a string of text");
    }
    return text;
}

osm_value to_value(const char *name, osm_value_kind kind, nb::handle object) {
    osm_value value = {kind};
    switch (kind) {
    case OSM_VALUE_INT: value.as.i = to_integer(name, object); break;
    case OSM_VALUE_REAL: value.as.real = to_real(name, object); break;
    case OSM_VALUE_STRING: value.as.string = to_string(name, object); break;
    case OSM_VALUE_DTYPE:
        value.as.dtype = dtype_named(to_string(name, object));
        if (value.as.dtype == OSM_NO_DTYPE)
            refuse_type(name, object, "a dtype that Opsmith has");
        break;
    default: refuse_type(name, object, "a kind of attribute that the binding has");
    }
    return value;
}

// Only what a call uses is ever written: zeroing it all would double the cost of a small one.
struct Call {
    osm_tensor inputs[max_operands], outputs[max_operands];
    osm_value attributes[max_operands];
    size_t input_count = 0, attribute_count = 0, output_count = 0;
    nb::handle first_input;
    nb::object results[max_operands];
    bool is_cut[max_operands] = {};
    int64_t length = 0;
    PyThreadState *released = nullptr;

    // At least the size of the broadcast.
    double elements() const {
        double product = 1;
        for (int back = 1; back <= OSM_MAX_RANK; back++) {
            int64_t size = -1;
            for (size_t i = 0; i < input_count; i++)
                if (back <= inputs[i].rank)
                    size = std::max(size, inputs[i].shape[inputs[i].rank - back]);
            if (size < 0)
                break;
            product *= double(size);
        }
        return product;
    }

    static void *provide(void *user, size_t index, const osm_tensor *layout, size_t bytes) {
        Call &call = *static_cast<Call *>(user);
        void *data = nullptr;
        if (call.released)
            PyEval_RestoreThread(call.released);
        call.results[index] = new_array(*layout, bytes, call.first_input, &data);
        if (call.released)
            call.released = PyEval_SaveThread();
        return data;
    }

    void run(const osm_op *op) {
        const osm_tensor *const input_list[] = {&inputs[0], &inputs[1], &inputs[2], &inputs[3]};
        osm_tensor *const output_list[] = {&outputs[0], &outputs[1], &outputs[2], &outputs[3]};
        if (elements() >= long_call_elements)
            released = PyEval_SaveThread();
        const osm_status status =
            osm_op_call_providing(context(), op, input_list, input_count, attributes, attribute_count,
                                  output_list, output_count, provide, this);
        if (released)
            PyEval_RestoreThread(released);
        check(status);
    }

    nb::object result(size_t index) {
        nb::object array = is_cut[index] ? nb::steal(PySequence_GetSlice(results[index].ptr(), 0, length))
                                         : std::move(results[index]);
        if (!array)
            throw nb::python_error();
        return array;
    }
};

} // namespace

osm_context *context() {
    static osm_context *const shared = [] {
        osm_context *created = nullptr;
        check(osm_context_create(&created));
        return created;
    }();
    return shared;
}

void check(osm_status status) {
    if (status == OSM_OK)
        return;
    PyObject *type = status == OSM_ERR_DTYPE                                    ? PyExc_TypeError
                     : status == OSM_ERR_INDEX                                  ? PyExc_IndexError
                     : status == OSM_ERR_ARGUMENT || status == OSM_ERR_CAPACITY ? PyExc_ValueError
                     : status == OSM_ERR_NO_MEMORY                              ? PyExc_MemoryError
                                                                                : PyExc_RuntimeError;
    PyErr_Format(type, "%s", osm_last_error());
    throw nb::python_error();
}

Operator::Operator(const char *name) : op_(osm_op_find(name)) {
    if (!op_)
        throw nb::value_error("there is no operator of that name");
    for (size_t p = 0; const osm_param *param = osm_op_param(op_, p); p++) {
        if (osm_param_flags(param) & OSM_PARAM_COUNT)
            has_count_ = true;
        else
            parameters_.push_back({osm_param_name(param), osm_param_role(param), osm_param_flags(param),
                                   osm_param_kind(param)});
    }
}

nb::list Operator::parameters() const {
    nb::list list;
    for (const Parameter &p : parameters_)
        list.append(nb::make_tuple(p.name, p.role == OSM_ROLE_INPUT    ? "input"
                                           : p.role == OSM_ROLE_OUTPUT ? "output"
                                                                       : "attribute"));
    return list;
}

nb::object Operator::call(PyObject *const *arguments, size_t count) const {
    if (count > 0 && (parameters_.back().flags & OSM_PARAM_VIEW))
        return call_for_view(arguments, count);
    if (count != parameters_.size())
        throw nb::type_error("expected one argument for each parameter");
    Call call;
    call.first_input = arguments[0];
    for (const Parameter &parameter : parameters_) {
        const nb::handle argument = *arguments++;
        bool plain = true;
        if (parameter.role == OSM_ROLE_INPUT) {
            plain = describe_plain(argument, parameter.name, false, call.inputs[call.input_count++]);
        } else if (parameter.role == OSM_ROLE_ATTRIBUTE) {
            call.attributes[call.attribute_count++] = to_value(parameter.name, parameter.kind, argument);
        } else if (argument.is_none()) {
            call.outputs[call.output_count++].dtype = OSM_NO_DTYPE;
        } else {
            call.results[call.output_count] = nb::borrow(argument);
            call.is_cut[call.output_count] = (parameter.flags & OSM_PARAM_VARIABLE_LENGTH) != 0;
            plain = describe_plain(argument, parameter.name, true, call.outputs[call.output_count++]);
        }
        if (!plain)
            return nb::borrow(Py_NotImplemented);
    }
    const size_t results = call.output_count;
    if (has_count_) {
        osm_tensor &length = call.outputs[call.output_count++];
        length.data = &call.length;
        length.dtype = OSM_INT64;
        length.device = {OSM_DEVICE_CPU, 0};
        length.rank = 0;
    }
    call.run(op_);
    if (results == 1)
        return call.result(0);
    nb::list all;
    for (size_t i = 0; i < results; i++)
        all.append(call.result(i));
    return nb::tuple(all);
}

void Operator::turn_into_view(osm_tensor &tensor, PyObject *const *attributes, size_t count) const {
    if (!(parameters_.back().flags & OSM_PARAM_VIEW) || count + 2 != parameters_.size())
        throw nb::type_error("expected an operator that gives a view, and each of its attributes");
    osm_value values[max_operands];
    for (size_t i = 0; i < count; i++)
        values[i] = to_value(parameters_[i + 1].name, parameters_[i + 1].kind, attributes[i]);
    osm_tensor *const operands[] = {&tensor};
    check(osm_op_call(context(), op_, operands, 1, values, count, operands, 1));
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
