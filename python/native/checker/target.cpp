#include "checker/target.h"

#include <cstdlib>
#include <cstring>
#include <exception>
#include <memory>
#include <vector>

#include "checker/arguments.h"
#include "checker/results.h"

extern "C" {
#include "check/atk/write_case.h"
#include "check/explore/harden.h"
#include "check/explore/shrink.h"
#include "check/reference/bind.h"
#include "check/reference/pin.h"
}

namespace checker {
namespace {

constexpr double shrinking_seconds = 3;

// An exception that crosses the checker's frames leaks, so the callable's is kept until they have returned.
class Target {
  public:
    Target(nb::handle kind, nb::handle call, nb::handle is_fault)
        : abilities(kind), kind_(kind), call_(call), is_fault_(is_fault) {
        target_.name = "python";
        target_.call = make_call;
        target_.offers = offers;
        target_.state = this;
        target_.copies_on_host = target_.copies_views = true;
        runner_.target = &target_;
        runner_.seed = seed;
    }
    Target(const Target &) = delete;
    ~Target() {
        chk_close_runner(&runner_);
    }

    void rethrow() const {
        if (interruption_)
            std::rethrow_exception(interruption_);
    }

    const Abilities abilities;
    const chk_trier trier = {try_case, this};
    nb::object refusal = nb::none(); // of the latest call

  private:
    static bool try_case(void *state, const chk_case *c, chk_result *result) {
        Target &self = *static_cast<Target *>(state);
        const Case fitted = fitted_to(*c, self.abilities);
        return chk_run_case(&self.runner_, &fitted.c, nullptr, result) && !self.interruption_;
    }

    static bool offers(const chk_target *target, const chk_binding *binding, chk_text *reason) {
        Target &self = *static_cast<Target *>(target->state);
        self.binding_ = *binding;
        return is_expressible(*binding->c, binding, self.abilities, reason);
    }

    static osm_status make_call(const chk_target *target, chk_call *call, chk_text *problem) {
        Target &self = *static_cast<Target *>(target->state);
        try {
            if (!self.interruption_)
                return self.judge_answer(self.call_on_copies(*call), *call, problem);
        } catch (...) {
            self.interruption_ = std::current_exception();
        }
        return OSM_ERR_UNSUPPORTED;
    }

    // The callable may keep its arrays, and the checker reuses its memory. So each input is copied with its
    // guard zones, and copied back for the checker to see any change.
    nb::object call_on_copies(const chk_call &call) const {
        std::vector<std::pair<Block, chk_region>> copies;
        const nb::list arguments = declared_arguments(binding_, kind_, [&](int index) {
            const chk_place &place = call.input_places[index];
            const Block &copy = copies.emplace_back(Block(size_of(place.live)), place.live).first;
            std::memcpy(copy.data(), place.live.start, size_of(place.live));
            return copy.array(kind_, binding_.c->args[binding_.input_args[index]],
                              size_t(place.storage.start - place.live.start));
        });
        nb::object answer = call_python(call_, nb::make_tuple(arguments));
        for (const auto &[copy, live] : copies)
            std::memcpy(live.start, copy.data(), size_of(live));
        return answer;
    }

    static size_t size_of(chk_region region) {
        return size_t(region.end - region.start);
    }

    // OSM_ERR_DEVICE is the status that fails a case even if it expects an error.
    osm_status judge_answer(const nb::object &answer, chk_call &call, chk_text *problem) {
        refusal = PyExceptionInstance_Check(answer.ptr()) ? answer : nb::none();
        if (!refusal.is_none()) {
            chk_say(problem, "%s",
                    nb::str(call_python(nb::builtins()["repr"], nb::make_tuple(refusal))).c_str());
            if (nb::cast<bool>(call_python(is_fault_, nb::make_tuple(refusal)))) {
                chk_append(problem, " is a fault, not a refusal");
                return OSM_ERR_DEVICE;
            }
            return PyErr_GivenExceptionMatches(refusal.ptr(), PyExc_MemoryError) ? OSM_ERR_NO_MEMORY
                                                                                 : OSM_ERR_ARGUMENT;
        }
        if (binding_.invalid || binding_.c->expects_error)
            return OSM_OK;
        if (nb::isinstance<nb::tuple>(answer))
            return store_results(nb::borrow<nb::tuple>(answer), binding_, call, problem) ? OSM_OK
                                                                                         : OSM_ERR_DEVICE;
        chk_say(problem, "%s", nb::str(nb::handle(answer)).c_str());
        return OSM_ERR_DEVICE;
    }

    nb::handle kind_, call_, is_fault_;
    chk_target target_ = {};
    chk_runner runner_ = {};
    chk_binding binding_ = {}; // of the call at hand: the runner asks `offers` before each
    std::exception_ptr interruption_;
};

std::string file_text(const chk_case &c) {
    return std::unique_ptr<char, void (*)(void *)>(chk_case_file_text(&c), std::free).get();
}

void shrink(Target &target, const chk_case &pinned, chk_result result, Outcome &outcome) {
    Case smallest = fitted_to(pinned, target.abilities);
    chk_shrink(&target.trier, &smallest.c, &result, chk_seconds() + shrinking_seconds);
    target.rethrow();
    outcome.smallest_arguments = chk_arguments_text(&smallest.c).text;
    outcome.smallest_message = explain(result).text;
    outcome.smallest_file = file_text(smallest.c);
}

} // namespace

nb::tuple run_case(const Case &original, nb::handle kind, const nb::callable &call,
                   const nb::callable &is_fault, bool hardens) {
    Target target(kind, call, is_fault);
    chk_result result;
    chk_finding finding = {};
    if (target.trier.run(target.trier.state, &original.c, &result) && result.verdict == CHK_PASSED && hardens)
        chk_harden(&target.trier, &original.c, seed, false, &result, &finding);
    const bool is_variant = finding.c.op_name != nullptr;
    const Case pinned(is_variant ? finding.c : chk_pin_case(&original.c, seed));
    target.rethrow();

    Outcome outcome = {result.verdict == CHK_PASSED, chk_is_failure(result.verdict), result.left_out,
                       explain(result).text};
    const nb::object refusal = target.refusal;
    if (is_variant) {
        outcome.variant = finding.variant.text;
        outcome.variant_arguments = chk_arguments_text(&pinned.c).text;
    }
    if (outcome.failed && !original.c.expects_error)
        shrink(target, pinned.c, result, outcome);
    return nb::make_tuple(std::move(outcome), refusal);
}

} // namespace checker
