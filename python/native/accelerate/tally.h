// What became of each call that reached a served operator, and how long it took.
#ifndef OSM_PYTHON_TORCH_TALLY_H
#define OSM_PYTHON_TORCH_TALLY_H

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace binding::torch {

// All but the first are reasons to decline.
enum Outcome {
    served,
    other_form,
    too_small,
    no_gain,
    other_dtype,
    other_layout,
    special_values,
    open_ties,
    wrong_call,
    outcome_count
};

constexpr const char *outcome_texts[outcome_count] = {"served",
                                                      "a form that is not served",
                                                      "too small to gain",
                                                      "PyTorch is as quick",
                                                      "its dtype",
                                                      "its layout",
                                                      "NaN, -0 or flushed denormals",
                                                      "ties that PyTorch orders its own way",
                                                      "a wrong or unusual call"};

struct Tally {
    std::atomic<uint64_t> calls, nanoseconds;
};

// Lives as long as a call, the stock kernel's part included. The time of any call within counts only for
// that.
class Timed {
  public:
    explicit Timed(Tally (&tallies)[outcome_count])
        : tallies_(tallies), outer_(std::exchange(innermost, this)), start_(Clock::now()) {}
    Timed(const Timed &) = delete;
    ~Timed() {
        const std::chrono::nanoseconds whole = Clock::now() - start_;
        tallies_[outcome].calls.fetch_add(1, std::memory_order_relaxed);
        tallies_[outcome].nanoseconds.fetch_add(uint64_t((whole - within_).count()),
                                                std::memory_order_relaxed);
        if ((innermost = outer_))
            outer_->within_ += whole;
    }

    static inline thread_local Timed *innermost;
    Outcome outcome = other_form;

  private:
    using Clock = std::chrono::steady_clock;
    Tally *tallies_;
    Timed *outer_;
    Clock::time_point start_;
    std::chrono::nanoseconds within_{};
};

// What a served function returns to leave its call to PyTorch.
inline std::nullptr_t decline(Outcome reason) {
    Timed::innermost->outcome = reason;
    return nullptr;
}

// Passes the condition on. If it is false, that is the reason for declining.
inline bool require(bool condition, Outcome reason) {
    if (!condition)
        decline(reason);
    return condition;
}

} // namespace binding::torch

#endif
