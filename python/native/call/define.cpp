#include "call/define.h"

#include <nanobind/stl/vector.h>

#include "call/python_arrays.h"
#include "call/subset.h"
#include "call/tensors.h"

namespace binding {
namespace {

nb::object call_with(const Operator &op, Arrays &arrays, PyObject *const *arguments, size_t count) {
    Call call(arrays);
    return op.bind(call, arguments, count) ? op.run(call) : declined();
}

// The first input that is an array or a list of them says whose arrays to expect. Null if there is none.
nb::handle first_array(const Operator &op, PyObject *const *arguments, size_t count) {
    for (size_t p = 0; p < std::min(count, op.first_output()); p++) {
        PyObject *each = arguments[p];
        if (op.signature[p].has(OSM_PARAM_LIST) && (PyList_Check(each) || PyTuple_Check(each)))
            return PySequence_Fast_GET_SIZE(each) > 0 ? PySequence_Fast_GET_ITEM(each, 0) : nullptr;
        if (op.signature[p].role == OSM_ROLE_INPUT && each != Py_None && !is_number(each) && !is_subset(each))
            return each;
    }
    return {};
}

// What each of the package's functions calls. `self` is (operator, record, fallback), and `fallback` gets the
// calls that are not of ndarrays alone or tensors alone. It is a bare builtin, since a small call is mostly
// its own overhead.
PyObject *enter(PyObject *self, PyObject *const *arguments, Py_ssize_t given) {
    try {
        const Operator &op = *nb::inst_ptr<Operator>(PyTuple_GET_ITEM(self, 0));
        const auto count = size_t(given);
        const nb::handle first =
            count > 0 && is_ndarray(arguments[0]) ? arguments[0] : first_array(op, arguments, count);
        NdArrays ndarrays;
        nb::object result = !first ? declined()
                            : is_ndarray(first)
                                ? call_with(op, ndarrays, arguments, count)
                                : torch::call(op, PyTuple_GET_ITEM(self, 1), arguments, count);
        if (!result.is(nb::handle(Py_NotImplemented)))
            return result.release().ptr();
        result.reset(); // while this thread is sure to have the GIL
        return PyObject_Vectorcall(PyTuple_GET_ITEM(self, 2), arguments, count, nullptr);
    } catch (nb::python_error &error) {
        error.restore();
    } catch (const nb::builtin_exception &error) {
        PyErr_SetString(PyExc_TypeError, error.what());
    } catch (const std::bad_alloc &) {
        PyErr_NoMemory();
    }
    return nullptr;
}

nb::object entry(nb::pointer_and_handle<Operator> op, nb::handle record, const nb::callable &fallback) {
    static PyMethodDef definition = {
        "call", reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(enter)), METH_FASTCALL};
    return nb::steal(PyCFunction_New(&definition, nb::make_tuple(op.h, record, fallback).ptr()));
}

// Python's reader declines nothing, so only a number or a list can have been.
[[noreturn]] void refuse_declined() {
    throw nb::type_error("expected a list or tuple of arrays, and numbers of at most 64 bits");
}

nb::object call(const Operator &op, PythonArrays &arrays, const nb::tuple &arguments) {
    nb::object result = call_with(op, arrays, PySequence_Fast_ITEMS(arguments.ptr()), arguments.size());
    if (result.is(nb::handle(Py_NotImplemented)))
        refuse_declined();
    return result;
}

nb::object gradient(const Operator &op, PythonArrays &arrays, const nb::tuple &arguments, nb::handle result,
                    nb::handle grad, size_t input, const std::vector<int64_t> &strides) {
    Call call(arrays, true);
    if (!op.bind_gradient(call, arguments, result, grad))
        refuse_declined();
    return op.run_gradient(call, input, strides);
}

nb::object call_on_each(const Operator &op, PythonArrays *arrays, const nb::tuple &selves, nb::handle mask,
                        nb::handle dim, const nb::tuple &outs) {
    NdArrays ndarrays;
    return op.run_on_each(arrays ? *arrays : ndarrays, selves, mask, dim, outs);
}

nb::tuple traits(const Operator &op) {
    const uint32_t set = osm_op_traits(op.declaration);
    return nb::make_tuple((set & OSM_OP_POINTWISE) != 0, (set & OSM_OP_REDUCTION) != 0,
                          (set & OSM_OP_LINEAR) != 0, op.gives_view());
}

nb::list parameters(const Operator &op) {
    nb::list list;
    for (const Parameter &parameter : op.signature)
        list.append(parameter.fields());
    return list;
}

nb::list operator_names() {
    nb::list names;
    for (size_t i = 0; const osm_op *op = osm_op_at(i); i++)
        names.append(osm_op_name(op));
    return names;
}

} // namespace

void define_calls(nb::module_ &module) {
    const auto any = nb::arg().none();
    module.def("operator_names", operator_names);
    module.def("number", python_number, nb::arg(), any, nb::arg());
    nb::class_<PythonArrays>(module, "Arrays")
        .def(nb::init<nb::callable, nb::object, bool, int32_t, uintptr_t>(), nb::arg(), any,
             nb::arg("as_torch"), nb::arg("gpu") = -1, nb::arg("stream") = 0);
    nb::class_<Operator>(module, "Operator")
        .def(nb::init<const char *>())
        .def("traits", traits)
        .def("parameters", parameters)
        .def("plan", &Operator::plan)
        .def("entry", entry, any, nb::arg())
        .def("call", call)
        .def("call_on_each", call_on_each, any, nb::arg(), any, any, nb::arg())
        .def("gradient", gradient, nb::arg(), nb::arg(), any, nb::arg(), nb::arg(), nb::arg())
        .def("gradient_of_tensors", torch::gradient, nb::arg(), any, nb::arg(), nb::arg());
}

} // namespace binding
