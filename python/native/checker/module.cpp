// opsmith._checker, which is check/ for opsmith.testing. Its types are in _checker.pyi.
#include <nanobind/stl/string.h>

#include "checker/arguments.h"
#include "checker/results.h"
#include "checker/target.h"

extern "C" {
#include "check/base/memory.h"
}

using checker::Case;
using checker::Outcome;
using checker::text_or_none;

namespace {

nb::object main_dtype(const Case &self) {
    const osm_tensor *tensor = chk_main_tensor(&self.c);
    return text_or_none(tensor ? chk_dtype(tensor->dtype)->numpy_name : nullptr);
}

bool is_known(const Case &self) {
    bool in_place = false;
    return chk_op_matching(self.c.op_name, &in_place) != nullptr;
}

nb::object obstacle(const Case &self, nb::handle kind) {
    if (self.c.unsupported)
        return text_or_none(self.c.unsupported);
    if (self.c.own_only)
        return text_or_none("the case tests a rule that only Opsmith promises");
    chk_binding binding;
    chk_text reason;
    const bool bound = checker::bind_declared(self.c, &binding);
    const bool runs =
        checker::is_expressible(self.c, bound ? &binding : nullptr, checker::Abilities(kind), &reason);
    return text_or_none(runs ? nullptr : reason.text);
}

bool is_declared(const Case &self) {
    chk_binding binding;
    return checker::bind_declared(self.c, &binding);
}

// The dtypes of the inputs that were really given count as the case's.
nb::object difference(const Case &self, const nb::tuple &results, const nb::tuple &expected,
                      const nb::tuple &precise, const nb::list &input_dtypes) {
    Case judged(chk_copy_case(&self.c));
    for (const nb::handle name : input_dtypes)
        if (const osm_dtype dtype = chk_dtype_named(nb::str(name).c_str()))
            chk_add_passed_arg(&judged.c, CHK_TENSOR)->layout.dtype = dtype;
    chk_text problem;
    return text_or_none(
        checker::compare_results(results, expected, precise, judged.c, &problem) ? nullptr : problem.text);
}

// Python gets bad_alloc as MemoryError. The first one is thrown now, because that allocates thread-local
// storage, and glibc aborts if it cannot.
void raise_shortages() {
    chk_shortage_handler = [] { throw std::bad_alloc(); };
    try {
        chk_reserve_stack();
        chk_out_of_memory();
    } catch (const std::bad_alloc &) {
        return;
    }
}

void define_case(nb::module_ &module) {
    nb::class_<Case>(module, "Case")
        .def_prop_ro("id", [](const Case &self) { return self.c.id; })
        .def_prop_ro("op", [](const Case &self) { return text_or_none(chk_op_name(&self.c)); })
        .def_prop_ro("dtype", main_dtype)
        .def_prop_ro("label", [](const Case &self) { return text_or_none(self.c.label); })
        .def_prop_ro("is_known", is_known)
        .def_prop_ro("expects_error", [](const Case &self) { return self.c.expects_error; })
        .def_prop_ro("expected_message",
                     [](const Case &self) { return text_or_none(self.c.expected_message); })
        .def_prop_ro("is_declared", is_declared)
        .def_prop_ro("outside", [](const Case &self) { return self.outside.get(); })
        .def_prop_ro("typed_numbers", checker::typed_numbers)
        .def_prop_ro("receivers", checker::receivers)
        .def_prop_ro("has_two_benchmarks", [](const Case &self) { return chk_has_two_benchmarks(&self.c); })
        .def_prop_ro("unknown_standard",
                     [](const Case &self) { return text_or_none(self.c.unknown_standard); })
        .def_prop_ro("summary",
                     [](const Case &self) { return text_or_none(chk_arguments_text(&self.c).text); })
        .def("with_standard", checker::with_standard)
        .def("describe_arguments", checker::describe_arguments)
        .def("generate_arguments", checker::generate_arguments)
        .def("obstacle", obstacle)
        .def("difference", difference)
        .def("run", checker::run_case);
}

} // namespace

NB_MODULE(_checker, module) { // NOLINT(performance-unnecessary-value-param): nanobind's signature
    binding::import_numpy();
    raise_shortages();
    module.attr("bfloat16") = binding::bfloat16_stand_in();
    module.def("read_cases", checker::read_cases);
    module.def("built_in_cases", checker::built_in_cases);
    define_case(module);
    nb::class_<Outcome>(module, "Outcome")
        .def_ro("passed", &Outcome::passed)
        .def_ro("failed", &Outcome::failed)
        .def_ro("left_out", &Outcome::left_out)
        .def_ro("message", &Outcome::message)
        .def_ro("variant", &Outcome::variant)
        .def_ro("variant_arguments", &Outcome::variant_arguments)
        .def_ro("smallest_arguments", &Outcome::smallest_arguments)
        .def_ro("smallest_message", &Outcome::smallest_message)
        .def_prop_ro("smallest_file",
                     [](const Outcome &self) { return text_or_none(self.smallest_file.c_str()); });
}
