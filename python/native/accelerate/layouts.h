// Every C++ layout of PyTorch's that Opsmith restates. _accelerate/handles.py has the versions that they hold
// for. Its std::optional and std::string_view are libstdc++'s, as this module's are, and so need no
// restating.
#ifndef OSM_PYTHON_TORCH_LAYOUTS_H
#define OSM_PYTHON_TORCH_LAYOUTS_H

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace binding::torch {

// c10::Device
struct Device {
    int8_t type, index; // the CPU's type is 0
};

// c10::ScalarType, c10::Layout or c10::MemoryFormat
using Code = int8_t;
constexpr Code strided_layout = 0, sparse_layout = 1, preserve_format = 1;

// c10::IValue. One that holds a tensor also serves as the at::Tensor.
struct Boxed {
    enum class Tag : uint32_t {
        none = 0,
        tensor = 1,
        real = 3,
        integer = 5,
        truth = 10,
        device = 18
    };
    union {
        void *object;
        int64_t integer;
        double real;
        bool truth;
        Device device;
    };
    Tag tag;
};

// std::vector<c10::IValue>
struct Stack {
    Boxed *begin, *end;
};

// A c10::intrusive_ptr_target and what it holds.
template <typename Content> struct Counted {
    void *virtuals;
    uint64_t counts;
    Content content;
};

// c10::List<std::optional<at::Tensor>>
struct Indices {
    const Counted<Stack> *list;
};

// std::optional<at::Tensor>
struct MaybeTensor {
    void *object;
    bool is_present;
};

// at::Tensor, or a std::tuple of them, which holds the last first. Its destructor has it returned in memory.
template <size_t count> struct Returned {
    ~Returned() {} // NOLINT(modernize-use-equals-default)
    void *objects[count];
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

// c10::ArrayRef, of int64_t or of SymInts that are plain numbers
struct Integers {
    const int64_t *items;
    size_t count;
};

// c10::KernelFunction, as far as it is read. A Kernel that is all zeros beyond has no further parts.
struct Kernel {
    void *functor;
    void (*boxed)(void *functor, const void *op, uint64_t keys, Stack *stack);
    void (*unboxed[2])(); // the second if the operator takes a SymInt
};

// c10::OperatorHandle, whose destructor has it returned in memory
struct Operator {
    ~Operator() {} // NOLINT(modernize-use-equals-default)
    const void *entry, *place;
};

// std::optional<c10::impl::CppSignature>, when it is absent
struct NoSignature {
    const void *type = nullptr;
    bool is_present = false;
};

// c10::WarningHandler
struct Silence {
    virtual ~Silence() = default;
    virtual void process(const void * /*warning*/) {}
};

// Stands for any object that PyTorch takes by value and that is empty when zeroed, or holds one that it
// builds.
struct Room {
    alignas(16) unsigned char bytes[512] = {};
};

// c10::DataPtr, whose destructor has it returned in memory
struct DataPointer {
    ~DataPointer() {} // NOLINT(modernize-use-equals-default)
    void *data;
    void (*deleter)(void *context);
    void *context;
    Device device;
};

// c10::DefaultCPUAllocator, which has nothing but its virtual functions. Releases add more of those.
struct Allocator {
    struct Virtuals {
        void *destructors[2];
        DataPointer (*allocate)(Allocator *, size_t bytes);
        void *others[13];
    };
    struct Table {
        void *offset, *type;
        Virtuals virtuals;
    };
    const Virtuals *virtuals;
};

} // namespace binding::torch

#endif
