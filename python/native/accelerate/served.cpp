#include "accelerate/served.h"

#include "accelerate/allocator.h"
#include "accelerate/operands.h"
#include "accelerate/table.h"

namespace binding::torch {
namespace {

struct Row {
    Override *override;
    bool is_root;

    nb::object name() const {
        return nb::str("aten::") + nb::str(override->name);
    }
};

const std::vector<Row> &rows() {
    static const std::vector<Row> &all = *new std::vector<Row>([] { // never destroyed, so undo works at exit
        std::vector<Row> found;
        for (Table (*family)() : {selecting_rows, pointwise_rows, reducing_rows, ordering_rows,
                                  searching_rows, scattering_rows, root_rows})
            for (Override *each : family())
                found.push_back({each, family == root_rows});
        return found;
    }());
    return all;
}

void serve(bool serves_exact, bool serves_roots) {
    if (!notice_torch() || !load_dispatcher())
        throw std::runtime_error("this build of PyTorch lacks a function that opsmith.accelerate needs");
    for (const Row &each : rows())
        (each.is_root ? serves_roots : serves_exact) ? each.override->turn_on() : each.override->turn_off();
    lend_cache(serves_exact);
}

nb::dict served_calls() {
    nb::dict calls;
    for (const Row &each : rows())
        calls[each.name()] = each.override->tallies[served].calls.load();
    return calls;
}

nb::dict tallies() {
    nb::dict found;
    for (const Row &each : rows())
        for (int outcome = 0; outcome < outcome_count; outcome++)
            if (const Tally &tally = each.override->tallies[outcome]; tally.calls > 0)
                found[nb::make_tuple(each.name(), outcome_texts[outcome])] =
                    nb::make_tuple(tally.calls.load(), tally.nanoseconds.load());
    return found;
}

nb::dict samples() {
    nb::dict found;
    for (const Row &each : rows())
        found[each.name()] = each.override->sample;
    return found;
}

} // namespace

void define_serving(nb::module_ &module) {
    module.def("serve", serve);
    module.def("served_calls", served_calls);
    module.def("tallies", tallies);
    module.def("served_samples", samples);
    module.def("serve_without_gain", [](bool does) { serves_without_gain = does; });
}

} // namespace binding::torch
