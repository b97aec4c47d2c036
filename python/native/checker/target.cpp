#include "checker/target.h"

#include <cstdlib>
#include <memory>

#include "checker/prepared.h"
#include "checker/side.h"

extern "C" {
#include "check/atk/write_case.h"
#include "check/explore/harden.h"
#include "check/explore/shrink.h"
#include "check/reference/pin.h"
}

namespace checker {
namespace {

constexpr double shrinking_seconds = 3;

class Target {
  public:
    explicit Target(nb::handle plan)
        : abilities(plan.attr("target").attr("kind")), is_declared_(nb::cast<bool>(plan.attr("is_declared"))),
          prepare_(plan.attr("preparation")), side_(run_, plan.attr("target"), true),
          reference_(run_, plan.attr("reference"), false) {
        target_.name = "python";
        target_.call = make_call;
        target_.offers = offers;
        target_.state = this;
        target_.copies_on_host = target_.copies_views = true;
        target_.server = &side_.server;
        run_.is_declared = is_declared_ && prepare_.is_none();
        run_.runner.target = &target_;
        run_.runner.seed = seed;
        run_.runner.as_written = nb::cast<bool>(plan.attr("as_written"));
        run_.runner.reference = &reference_.server;
        run_.runner.has_own_function = true;
        run_.runner.awaits_reference = &awaits_reference_;
    }
    Target(const Target &) = delete;
    ~Target() {
        chk_close_runner(&run_.runner);
    }

    void rethrow() const {
        if (run_.interruption)
            std::rethrow_exception(run_.interruption);
    }

    // The exception behind the latest verdict, or None.
    nb::object cause(const chk_result &result) const {
        const bool is_judged = result.verdict == CHK_PASSED || chk_is_failure(result.verdict);
        return is_judged || reference_.error.is_none() ? side_.error : reference_.error;
    }

    const Abilities abilities;
    const chk_trier trier = {try_case, this};

  private:
    static bool try_case(void *state, const chk_case *c, chk_result *result) {
        Target &self = *static_cast<Target *>(state);
        self.side_.error = self.reference_.error = nb::none();
        try {
            const Case fitted = fitted_to(*c, self.abilities);
            if (self.prepare_.is_none())
                chk_run_case(&self.run_.runner, &fitted.c, nullptr, result);
            else
                self.run_prepared(fitted.c, *result);
        } catch (...) {
            self.run_.interruption = std::current_exception();
        }
        return !self.run_.interruption;
    }

    // `prepare` is called once for both sides, since it may draw data of its own.
    void run_prepared(const chk_case &c, chk_result &result) {
        const chk_setting setting = chk_setting_of(&run_.runner, 4, false);
        chk_binding binding;
        chk_workspace workspace;
        result = {CHK_SKIPPED};
        if (!chk_bind(&c, seed, &binding, &result.message) ||
            !chk_open_workspace(&workspace, &binding, &setting, &result.message))
            return;
        chk_close_workspace(&workspace);
        const nb::object tensors =
            call_python(prepare_, nb::make_tuple(Copies().arguments(binding, binding.call.input_places,
                                                                    prepare_.attr("kind"), is_declared_)));
        if (!tensors.is_none()) {
            const Case prepared = with_tensors(c, nb::borrow<nb::list>(tensors));
            chk_run_case(&run_.runner, &prepared.c, nullptr, &result);
            return;
        }
        result.verdict = CHK_UNSUPPORTED;
        result.omission = CHK_REFERENCE_REFUSES;
        result.left_out = true;
    }

    static bool offers(const chk_target *target, const chk_binding *binding, chk_text *reason) {
        return is_expressible(*binding->c, binding, static_cast<Target *>(target->state)->abilities, reason);
    }

    // For the checker's own reference. An outside case's run asks the side directly.
    static osm_status make_call(const chk_target *target, chk_call *call, chk_text *problem) {
        const chk_binding &binding = *call->binding;
        chk_answer answer = {};
        static_cast<Target *>(target->state)
            ->side_.answer(binding, call->input_places, false, call->poison, answer);
        for (int i = 0; i < call->input_count; i++)
            if (binding.input_args[i] >= 0)
                chk_take_change(&answer, i, &call->input_places[i]);
        *problem = answer.message;
        osm_status status = chk_take_reply(&answer, call);
        if (status == OSM_OK && !binding.invalid && !binding.c->expects_error &&
            !chk_store_results(answer.tensors, answer.count, &binding, call, problem))
            status = OSM_ERR_DEVICE;
        chk_free_answer(&answer);
        return status;
    }

    bool is_declared_;
    nb::object prepare_;
    Run run_;
    Side side_, reference_;
    chk_target target_ = {};
    bool awaits_reference_ = false;
};

// The message, with the first wrong element.
std::string explain(const chk_result &result) {
    chk_text text = result.message;
    const chk_wrong_element &wrong = result.wrong;
    if (*wrong.output)
        chk_append(&text, "; the first, at %s, is %s; expected %s", wrong.place.text, wrong.got.text,
                   wrong.expected.text);
    return text.text;
}

void shrink(Target &target, const chk_case &pinned, chk_result result, Outcome &outcome) {
    Case smallest = fitted_to(pinned, target.abilities);
    chk_shrink(&target.trier, &smallest.c, &result, chk_seconds() + shrinking_seconds);
    target.rethrow();
    outcome.smallest_arguments = chk_arguments_text(&smallest.c).text;
    outcome.smallest_message = explain(result);
    outcome.smallest_file =
        std::unique_ptr<char, void (*)(void *)>(chk_case_file_text(&smallest.c), std::free).get();
}

} // namespace

nb::tuple run_case(const Case &original, nb::handle plan) {
    Target target(plan);
    const Case run =
        plan.attr("reference").is_none() ? Case(chk_copy_case(&original.c)) : as_outside(original.c);
    const osm_tensor *tensor = chk_main_tensor(&original.c);
    chk_result result = {};
    chk_finding finding = {};
    Outcome outcome;
    if (target.trier.run(target.trier.state, &run.c, &result) && result.verdict == CHK_PASSED &&
        !run.c.expects_error && nb::cast<bool>(plan.attr("hardens"))) {
        outcome.was_thorough = nb::cast<bool>(plan.attr("is_thorough")) && tensor && chk_count(tensor) > 1;
        chk_harden(&target.trier, &run.c, seed, outcome.was_thorough, &result, &finding);
    }
    const bool is_variant = finding.c.op_name != nullptr;
    const Case pinned(is_variant ? finding.c : chk_pin_case(&run.c, seed));
    target.rethrow();

    const nb::object cause = target.cause(result);
    outcome.passed = result.verdict == CHK_PASSED;
    outcome.failed = chk_is_failure(result.verdict);
    outcome.left_out = result.left_out;
    outcome.message = explain(result);
    outcome.step = chk_step_note(&result) ? chk_step_note(&result) : "";
    if (is_variant) {
        outcome.variant = finding.variant.text;
        outcome.variant_arguments = chk_arguments_text(&pinned.c).text;
    }
    if (outcome.failed && !run.c.expects_error)
        shrink(target, pinned.c, result, outcome);
    return nb::make_tuple(std::move(outcome), cause);
}

} // namespace checker
