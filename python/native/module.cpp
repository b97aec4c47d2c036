// opsmith._native. Its types are in _native.pyi.
#include <nanobind/stl/vector.h>

#include "arrow.h"
#include "compress_many.h"
#include "library.h"
#include "on_device.h"
#include "operator.h"
#include "recycling.h"
#include "subset.h"
#include "torch_direct.h"
#include "torch_served.h"

using binding::Operator;

namespace {

// Each returns NotImplemented for a call that it does not take.
using Way = nb::object(const Operator &op, nb::handle record, PyObject *const *arguments, size_t count);

nb::object call_on_ndarrays(const Operator &op, nb::handle /*record*/, PyObject *const *arguments,
                            size_t count) {
    return op.call(arguments, count, false);
}

// `self` is (operator, record, fallback). This is a plain builtin because a small call is mostly its own
// overhead.
template <Way way> PyObject *enter(PyObject *self, PyObject *const *arguments, Py_ssize_t count) {
    try {
        const Operator &op = *nb::inst_ptr<Operator>(PyTuple_GET_ITEM(self, 0));
        nb::object result = way(op, PyTuple_GET_ITEM(self, 1), arguments, size_t(count));
        if (!result.is(nb::handle(Py_NotImplemented)))
            return result.release().ptr();
        result.reset(); // while this thread is sure to have the GIL
        return PyObject_Vectorcall(PyTuple_GET_ITEM(self, 2), arguments, size_t(count), nullptr);
    } catch (nb::python_error &error) {
        error.restore();
    } catch (const nb::builtin_exception &error) {
        PyErr_SetString(PyExc_TypeError, error.what());
    } catch (const std::bad_alloc &) {
        PyErr_NoMemory();
    }
    return nullptr;
}

template <Way way>
nb::object bind(nb::pointer_and_handle<Operator> op, nb::handle record, const nb::callable &fallback) {
    static PyMethodDef definition = {
        "call", reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(enter<way>)), METH_FASTCALL};
    return nb::steal(PyCFunction_New(&definition, nb::make_tuple(op.h, record, fallback).ptr()));
}

} // namespace

NB_MODULE(_native, module) { // NOLINT(performance-unnecessary-value-param): nanobind's signature
    binding::import_numpy();
    binding::start_recycling();
    // Operators are module-level objects that other libraries may keep until after shutdown.
    nb::set_leak_warnings(false);
    module.attr("version") = osm_version();
    module.attr("max_threads") = OSM_MAX_THREADS;
    module.attr("bfloat16") = binding::bfloat16_stand_in();
    module.def("operator_names", binding::operator_names);
    module.def("from_capsule", binding::array_from_capsule);
    module.def("number", binding::python_number, nb::arg(), nb::arg().none(), nb::arg());
    module.def("compress_many", binding::compress_many, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
               nb::arg());
    module.def("empty_cache", binding::empty_cache);
    module.def("get_threads", binding::get_threads);
    module.def("set_threads", binding::set_threads);

    binding::define_arrow(module);
    binding::define_subset(module);
    binding::torch::define_serving(module);

    nb::class_<binding::OnDevice>(module, "OnDevice")
        .def(nb::init<int32_t, uintptr_t, bool>(), nb::arg(), nb::arg(), nb::arg("as_torch") = true)
        .def("call", &binding::OnDevice::call)
        .def("backward", &binding::OnDevice::backward, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
             nb::arg(), nb::arg());
    nb::class_<Operator>(module, "Operator")
        .def(nb::init<const char *>())
        .def("traits", &Operator::traits)
        .def("parameters", &Operator::parameters)
        .def("call",
             [](const Operator &op, const nb::tuple &arguments, bool as_torch) {
                 return op.call(PySequence_Fast_ITEMS(arguments.ptr()), arguments.size(), as_torch);
             })
        .def("plan", &Operator::plan)
        .def("backward", &Operator::backward, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg())
        .def("with_fallback",
             [](nb::pointer_and_handle<Operator> op, const nb::callable &fallback) {
                 return bind<call_on_ndarrays>(op, nb::none(), fallback);
             })
        .def("on_tensors", bind<binding::torch::call_directly>)
        .def("backward_on_tensors", binding::torch::backward_directly, nb::arg(), nb::arg().none(), nb::arg(),
             nb::arg())
        .def("check_view", &Operator::check_view);
}
