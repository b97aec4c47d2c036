// opsmith._native. Its types are in _native.pyi.
#include <nanobind/stl/vector.h>

#include "operator.h"

using binding::Operator;

NB_MODULE(_native, module) { // NOLINT(performance-unnecessary-value-param): nanobind's signature
    binding::import_numpy();
    // Operators are module-level objects that other libraries may keep until after shutdown.
    nb::set_leak_warnings(false);
    module.attr("version") = osm_version();
    module.attr("max_threads") = OSM_MAX_THREADS;
    module.attr("bfloat16") = binding::bfloat16_stand_in();
    module.def("from_capsule", binding::array_from_capsule);
    module.def("get_threads", [] { return osm_context_threads(binding::context()); });
    module.def("set_threads",
               [](int threads) { binding::check(osm_context_set_threads(binding::context(), threads)); });

    nb::class_<Operator>(module, "Operator")
        .def(nb::init<const char *>())
        .def("parameters", &Operator::parameters)
        .def("call",
             [](const Operator &op, const nb::tuple &arguments) {
                 return op.call(PySequence_Fast_ITEMS(arguments.ptr()), arguments.size());
             })
        .def("view", &Operator::view)
        .def("view_layout", &Operator::view_layout);
}
