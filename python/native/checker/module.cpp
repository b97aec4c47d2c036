// opsmith._checker, which is check/ for opsmith.testing. Its types are in _checker.pyi.
#include <algorithm>

#include <nanobind/stl/string.h>

#include "checker/arguments.h"
#include "checker/poison.h"
#include "checker/target.h"

extern "C" {
#include "check/base/memory.h"
#include "check/python/server.h"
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

bool binds(const Case &self, chk_case *declared, chk_binding *binding) {
    *declared = checker::as_declared(self.c);
    return !self.c.is_outside && checker::bind_declared(*declared, binding);
}

nb::object obstacle(const Case &self, nb::handle kind) {
    if (self.c.unsupported)
        return text_or_none(self.c.unsupported);
    if (self.c.own_only)
        return text_or_none("the case tests a rule that only Opsmith promises");
    chk_case declared;
    chk_binding binding;
    chk_text reason;
    const bool runs = checker::is_expressible(self.c, binds(self, &declared, &binding) ? &binding : nullptr,
                                              checker::Abilities(kind), &reason);
    return text_or_none(runs ? nullptr : reason.text);
}

bool is_declared(const Case &self) {
    chk_case declared;
    chk_binding binding;
    return binds(self, &declared, &binding);
}

bool has_receivers(const Case &self) {
    return std::any_of(self.c.args, self.c.args + self.c.arg_count,
                       [](const chk_arg &arg) { return arg.result > 0; });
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
        .def_prop_ro("has_receivers", has_receivers)
        .def_prop_ro("has_backward", [](const Case &self) { return self.c.backward; })
        .def_prop_ro("has_two_benchmarks", [](const Case &self) { return chk_has_two_benchmarks(&self.c); })
        .def_prop_ro("unknown_standard",
                     [](const Case &self) { return text_or_none(self.c.unknown_standard); })
        .def_prop_ro("summary",
                     [](const Case &self) { return text_or_none(chk_arguments_text(&self.c).text); })
        .def("with_standard", checker::with_standard)
        .def("describe_arguments", checker::describe_arguments)
        .def("obstacle", obstacle)
        .def("run", checker::run_case);
}

} // namespace

NB_MODULE(_checker, module) { // NOLINT(performance-unnecessary-value-param): nanobind's signature
    binding::import_numpy();
    checker::open_poisoning();
    raise_shortages();
    module.attr("bfloat16") = binding::bfloat16_stand_in();
    module.def("read_cases", checker::read_cases);
    module.def("built_in_cases", checker::built_in_cases);
    define_case(module);
    nb::enum_<chk_reply>(module, "Reply")
        .value("RAISED", CHK_RAISED)
        .value("BROKE", CHK_BROKE)
        .value("OVERRAN", CHK_OVERRAN)
        .value("CANNOT", CHK_CANNOT)
        .value("LACKS_ROOM", CHK_LACKS_ROOM)
        .value("DECLINED", CHK_DECLINED);
    nb::class_<Outcome>(module, "Outcome")
        .def_ro("passed", &Outcome::passed)
        .def_ro("failed", &Outcome::failed)
        .def_ro("left_out", &Outcome::left_out)
        .def_ro("was_thorough", &Outcome::was_thorough)
        .def_ro("step", &Outcome::step)
        .def_ro("message", &Outcome::message)
        .def_ro("variant", &Outcome::variant)
        .def_ro("variant_arguments", &Outcome::variant_arguments)
        .def_ro("smallest_arguments", &Outcome::smallest_arguments)
        .def_ro("smallest_message", &Outcome::smallest_message)
        .def_prop_ro("smallest_file",
                     [](const Outcome &self) { return text_or_none(self.smallest_file.c_str()); });
}
