// Puts a kernel in front of one of PyTorch's own CPU kernels, and hands on the calls that it declines.
//
// The stable ABI cannot do that: it has no way to call the kernel that was replaced, cannot pass a Scalar,
// and turns every exception into a status. Python can, but adds several times the cost of a small call. So
// this goes by the layouts in layouts.h.
#ifndef OSM_PYTHON_TORCH_DISPATCHER_H
#define OSM_PYTHON_TORCH_DISPATCHER_H

#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "accelerate/layouts.h"
#include "accelerate/tally.h"
#include "base/threads.h"
#include "base/torch_stable.h"

namespace binding::torch {

// False if this PyTorch lacks a function that the rest needs.
bool load_dispatcher();

// The tensor at that place, or null for a slice.
Tensor *index_at(const Indices &indices, size_t position);

// Null for None.
Tensor *tensor_in(const MaybeTensor &maybe);

// PyTorch's kernels work out their results' names themselves, in the versions that have any.
bool has_names(Tensor *tensor);

// Of an `out` without elements. Throws as PyTorch would.
void resize(Tensor *out, const osm_tensor &layout);

// To a layout that its storage holds.
void restride(Tensor *tensor, const osm_tensor &layout);

inline bool (*is_coalesced)(Tensor *sparse);

// The parts of a sparse COO tensor, and a coalesced one of that shape that holds such parts.
Owned indices_of(Tensor *sparse);
Owned values_of(Tensor *sparse);
Owned coalesced(Integers shape, int64_t sparse_rank, Tensor *indices, Tensor *values, osm_dtype dtype);

// One overload of an aten operator. Other threads may be calling it while it is turned on or off.
struct Override {
    // Does nothing if someone else has replaced PyTorch's kernel.
    void turn_on();
    void turn_off();

    const char *name;   // such as "index.Tensor"
    const char *sample; // Python for the arguments of a call that is served, in self_check.py's names
    const char *key;
    Kernel ours, stock;
    Tally tallies[outcome_count];
    void *registration;
};

// The new tensors of an operator that has several. Null if any is.
template <size_t count> struct Several {
    Several(std::nullptr_t) {} // NOLINT(google-explicit-constructor)
    template <typename... Each>
    Several(Owned first, Each... rest)
        : tensors{std::move(first), std::move(rest)...} {} // NOLINT(google-explicit-constructor)
    explicit operator bool() const {
        for (const Owned &each : tensors)
            if (!each)
                return false;
        return true;
    }
    Owned tensors[count];
};

// From and to the pointer that an at::Tensor is.
Owned owning(void *object);
void *take_object(Owned tensor);

// Drops the last `count` values, and leaves the results there.
void replace_arguments(Stack &stack, size_t count, Owned *results, size_t result_count);
void replace_arguments(Stack &stack, size_t count, Tensor *result);

// Each is false if the value is of a kind that is not served.
bool unbox(Boxed &value, Tensor *&tensor);
bool unbox(const Boxed &value, MaybeTensor &maybe);
bool unbox(const Boxed &value, Indices &indices);
bool unbox(const Boxed &value, Integers &integers); // which last until this thread unboxes others
bool unbox(const Boxed &value, std::string_view &text);
bool unbox(const Boxed &value, Scalar &scalar);
bool unbox(const Boxed &value, int64_t &integer);
bool unbox(const Boxed &value, SymInt &integer);
bool unbox(const Boxed &value, Code &code);
bool unbox(const Boxed &value, Device &device);
bool unbox(const Boxed &value, bool &truth);
template <typename Value> bool unbox(const Boxed &value, std::optional<Value> &maybe) {
    return value.tag == Boxed::Tag::none || unbox(value, maybe.emplace());
}

template <typename Result>
constexpr size_t new_tensors = std::is_pointer_v<Result> ? 0 : sizeof(Result) / sizeof(Owned);

// The two entries of a kernel, made from `serve`. That takes the operator's arguments, with a Tensor * for
// each tensor. It returns new tensors, or the argument that it wrote to, or else null to decline the call.
template <auto serve> struct Entries;
template <typename Result, typename... Arguments, Result (*serve)(Arguments...)> struct Entries<serve> {
    static Override *row(const char *name, const char *sample, const char *key) {
        state.name = name;
        state.sample = sample;
        state.key = key;
        state.ours.boxed = boxed;
        state.ours.unboxed[slot] = reinterpret_cast<void (*)()>(unboxed);
        return &state;
    }

    // What PyTorch's own kernel gives, for an operator with several results.
    static Result stock(Arguments... arguments) {
        const Output returned = call_stock(0, arguments...);
        Result result = nullptr;
        for (size_t i = 0; i < count; i++)
            result.tensors[i] = owning(returned.objects[count - 1 - i]);
        return result;
    }

  private:
    static constexpr size_t count = new_tensors<Result>;
    using Output = std::conditional_t<count == 0, Result, Returned<count ? count : 1>>;
    using Outputs = std::conditional_t<count == 1, Several<1>, Result>;
    static constexpr int slot = (std::is_same_v<Arguments, const SymInt &> || ...);
    static inline Override state;

    static Output call_stock(uint64_t keys, Arguments... arguments) {
        return reinterpret_cast<decltype(&unboxed)>(state.stock.unboxed[slot])(state.stock.functor, keys,
                                                                               arguments...);
    }

    template <size_t... place>
    static Output hand_over(Outputs &results, std::index_sequence<place...> /*places*/) {
        if constexpr (count == 0)
            return results;
        else
            return {{take_object(std::move(results.tensors[count - 1 - place]))...}};
    }

    static Output unboxed(void * /*functor*/, uint64_t keys, Arguments... arguments) {
        Timed call(state.tallies);
        if (Outputs results = has_stack_for_call() ? serve(arguments...) : nullptr) {
            call.outcome = served;
            return hand_over(results, std::make_index_sequence<count>());
        }
        return call_stock(keys, arguments...);
    }

    static void boxed(void * /*functor*/, const void *op, uint64_t keys, Stack *stack) {
        Timed call(state.tallies);
        std::tuple<std::decay_t<Arguments>...> arguments;
        Boxed *next = stack->end - sizeof...(Arguments);
        const bool is_known =
            std::apply([&](auto &...each) { return (unbox(*next++, each) && ...); }, arguments);
        if (Outputs results = is_known && has_stack_for_call() ? std::apply(serve, arguments) : nullptr) {
            call.outcome = served;
            if constexpr (count == 0)
                replace_arguments(*stack, sizeof...(Arguments), results);
            else
                replace_arguments(*stack, sizeof...(Arguments), results.tensors, count);
        } else {
            state.stock.boxed(state.stock.functor, op, keys, stack);
        }
    }
};

} // namespace binding::torch

#endif
