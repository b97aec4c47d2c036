// Puts a kernel in front of one of PyTorch's own CPU kernels, and hands on the calls that it declines.
//
// The stable ABI cannot do that: it has no way to call the kernel that was replaced, cannot pass a Scalar,
// and turns every exception into a status. Python can, but adds several times the cost of a small call. So
// this file alone restates a few of PyTorch's C++ layouts. acceleration.py has the versions that they hold
// for.
#ifndef OSM_PYTHON_TORCH_DISPATCHER_H
#define OSM_PYTHON_TORCH_DISPATCHER_H

#include <atomic>
#include <tuple>
#include <type_traits>
#include <utility>

#include "base/threads.h"
#include "base/torch_stable.h"

namespace binding::torch {

// c10::IValue. One that holds a tensor also serves as the at::Tensor.
struct Boxed {
    enum class Tag : uint32_t {
        none = 0,
        tensor = 1,
        real = 3,
        integer = 5,
        truth = 10
    };
    union {
        void *object;
        int64_t integer;
        double real;
        bool truth;
    };
    Tag tag;
};

// std::vector<c10::IValue>
struct Stack {
    Boxed *begin, *end;
};

// c10::List<std::optional<at::Tensor>>
struct Indices {
    const struct {
        void *virtuals;
        uint64_t counts;
        Stack items;
    } * list;
};

// c10::Scalar
struct Scalar {
    enum class Tag : int32_t {
        real = 0,
        integer = 1,
        truth = 4
    } tag;
    union {
        alignas(16) int64_t integer;
        double real;
    };
};

// c10::SymInt. One that is not a plain number reads as less than -2^62.
struct SymInt {
    int64_t value;
};

// c10::KernelFunction, as far as it is read. A Kernel that is all zeros beyond has no further parts.
struct Kernel {
    void *functor;
    void (*boxed)(void *functor, const void *op, uint64_t keys, Stack *stack);
    void (*unboxed[2])(); // the second if the operator takes a SymInt
};

// False if this PyTorch lacks a function that the rest needs.
bool load_dispatcher();

// The tensor at that place, or null for a slice.
Tensor *index_at(const Indices &indices, size_t position);

// PyTorch's kernels work out their results' names themselves, in the versions that have any.
bool has_names(Tensor *tensor);

// Of an `out` without elements. Throws as PyTorch would.
void resize(Tensor *out, const osm_tensor &layout);

// To a layout that its storage holds.
void restride(Tensor *tensor, const osm_tensor &layout);

// One overload of an aten operator. Other threads may be calling it while it is turned on or off.
struct Override {
    // Does nothing if someone else has replaced PyTorch's kernel.
    void turn_on();
    void turn_off();

    const char *name; // such as "index.Tensor"
    Kernel ours, stock;
    std::atomic<uint64_t> served;
    void *registration;
};

// An at::Tensor by value. Its destructor makes a function return it in memory, as PyTorch's are.
struct Returned {
    explicit Returned(Owned tensor);
    Returned(const Returned &) = delete;
    ~Returned();
    void *object;
};

// Drops the last `count` values, which are tensors, lists and plain numbers, and leaves the result there.
void replace_arguments(Stack &stack, size_t count, Owned result);
void replace_arguments(Stack &stack, size_t count, Tensor *result);

// Each is false if the value is of a kind that is not served.
bool unbox(Boxed &value, Tensor *&tensor);
bool unbox(const Boxed &value, Indices &indices);
bool unbox(const Boxed &value, Scalar &scalar);
bool unbox(const Boxed &value, int64_t &integer);
bool unbox(const Boxed &value, SymInt &integer);
bool unbox(const Boxed &value, bool &truth);

// The two entries of a kernel, made from `serve`. That takes the operator's arguments, with a Tensor * for
// each tensor. It returns a new tensor, or the argument that it wrote to, or else null to decline the call.
template <auto serve> struct Entries;
template <typename Result, typename... Arguments, Result (*serve)(Arguments...)> struct Entries<serve> {
    static Override *named(const char *name) {
        state.name = name;
        state.ours.boxed = boxed;
        state.ours.unboxed[slot] = reinterpret_cast<void (*)()>(unboxed);
        return &state;
    }

  private:
    using Output = std::conditional_t<std::is_pointer_v<Result>, Result, Returned>;
    static constexpr int slot = (std::is_same_v<Arguments, const SymInt &> || ...);
    static inline Override state;

    static Output unboxed(void * /*functor*/, uint64_t keys, Arguments... arguments) {
        if (Result result = has_stack_for_call() ? serve(arguments...) : nullptr) {
            state.served.fetch_add(1, std::memory_order_relaxed);
            return Output(std::move(result));
        }
        return reinterpret_cast<decltype(&unboxed)>(state.stock.unboxed[slot])(state.stock.functor, keys,
                                                                               arguments...);
    }

    static void boxed(void * /*functor*/, const void *op, uint64_t keys, Stack *stack) {
        std::tuple<std::decay_t<Arguments>...> arguments;
        Boxed *next = stack->end - sizeof...(Arguments);
        const bool is_known =
            std::apply([&](auto &...each) { return (unbox(*next++, each) && ...); }, arguments);
        if (Result result = is_known && has_stack_for_call() ? std::apply(serve, arguments) : nullptr) {
            state.served.fetch_add(1, std::memory_order_relaxed);
            replace_arguments(*stack, sizeof...(Arguments), std::move(result));
        } else {
            state.stock.boxed(state.stock.functor, op, keys, stack);
        }
    }
};

} // namespace binding::torch

#endif
