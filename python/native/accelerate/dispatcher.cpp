#include "accelerate/dispatcher.h"

#include <new>
#include <stdexcept>
#include <string>

#include <dlfcn.h>

namespace binding::torch {
namespace {

void *(*dispatcher)();
Operator (*find_operator)(void *dispatcher, const char *name, const char *overload);
uint16_t (*parse_key)(const std::string &);
bool (*has_kernel_for)(const void *entry, uint16_t key);
const Kernel *(*kernel_for)(const void *entry, uint16_t key);
void (*build_function)(Room *function, Room *kernel, NoSignature, Room *schema);
void (*destroy_function)(Room *function);
int32_t (*open_library)(const char *space, const char *key, const char *file, uint32_t line, void **library);
int32_t (*close_library)(void *library);
void (*add_to_library)(void *library, const char *name, Room *function, int only_verify);
Silence *(*get_warning_handler)();
void (*set_warning_handler)(Silence *);
int32_t (*is_defined)(Tensor *, bool *);
bool (*resize_output)(Tensor *, Integers shape);
void (*as_strided)(Tensor *, Integers shape, Integers strides, Room *offset);
bool (*is_named)(void *object);
Returned<1> (*sparse_indices)(Tensor *), (*sparse_values)(Tensor *);
Returned<1> (*make_sparse)(int64_t sparse_rank, int64_t dense_rank, Integers shape, Tensor *indices,
                           Tensor *values, std::optional<Code> dtype, std::optional<Code> layout,
                           std::optional<Device>, std::optional<bool> pins, std::optional<bool> is_coalesced);

void *&object_of(Tensor *tensor) {
    return *reinterpret_cast<void **>(tensor);
}

// A reference to any counted object is dropped as a tensor's is, which is how c10::IValue does it too.
void drop(Stack &stack, size_t count) {
    for (; count > 0; count--) {
        const Boxed &value = *--stack.end;
        if (value.tag != Boxed::Tag::none && value.tag != Boxed::Tag::real &&
            value.tag != Boxed::Tag::integer && value.tag != Boxed::Tag::truth &&
            value.tag != Boxed::Tag::device)
            owning(value.object).reset();
    }
}

Tensor *if_defined(Tensor *tensor) {
    bool defined = false;
    return !is_defined(tensor, &defined) && defined ? tensor : nullptr;
}

bool is_pytorchs(void (*function)()) {
    Dl_info theirs, found;
    return dladdr(reinterpret_cast<void *>(kernel_for), &theirs) &&
           dladdr(reinterpret_cast<void *>(function), &found) && found.dli_fbase == theirs.dli_fbase;
}

// While it lives, this thread does not report that a kernel is replaced.
class Silenced {
  public:
    Silenced() : usual_(get_warning_handler()) {
        set_warning_handler(&silence_);
    }
    Silenced(const Silenced &) = delete;
    ~Silenced() {
        set_warning_handler(usual_);
    }

  private:
    Silence silence_, *usual_;
};

} // namespace

bool load_dispatcher() {
    if (!load() || !has_tensors())
        return false;
    look_up(is_named, "_ZN2at4impl9has_namesEPKN3c1010TensorImplE");
    return look_up(dispatcher, "_ZN3c1010Dispatcher13realSingletonEv") &&
           look_up(find_operator, "_ZN3c1010Dispatcher17findSchemaOrThrowEPKcS2_") &&
           look_up(parse_key,
                   "_ZN3c1016parseDispatchKeyERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE") &&
           look_up(kernel_for, "_ZNK3c104impl13OperatorEntry20kernelForDispatchKeyENS_11DispatchKeyE") &&
           look_up(has_kernel_for,
                   "_ZNK3c104impl13OperatorEntry23hasKernelForDispatchKeyENS_11DispatchKeyE") &&
           look_up(is_coalesced, "_ZN2at4_ops12is_coalesced4callERKNS_6TensorE") &&
           look_up(sparse_indices, "_ZN2at4_ops8_indices4callERKNS_6TensorE") &&
           look_up(sparse_values, "_ZN2at4_ops7_values4callERKNS_6TensorE") &&
           look_up(make_sparse, "_ZN2at4_ops40_sparse_coo_tensor_with_dims_and_"
                                "tensors4callEllN3c108ArrayRefINS2_6SymIntEEERKNS_6TensorES8_St8optionalINS2_"
                                "10ScalarTypeEES9_INS2_6LayoutEES9_INS2_6DeviceEES9_IbESG_") &&
           look_up(build_function,
                   "_ZN5torch11CppFunctionC1EN3c1014KernelFunctionESt8optionalINS1_4impl12CppSig"
                   "natureEESt10unique_ptrINS1_14FunctionSchemaESt14default_deleteIS8_EE") &&
           look_up(destroy_function, "_ZN5torch11CppFunctionD1Ev") &&
           look_up(open_library, "aoti_torch_library_init_impl") &&
           look_up(close_library, "aoti_torch_delete_library_object") &&
           look_up(add_to_library, "_ZNR5torch7Library5_implEPKcONS_11CppFunctionENS_17_RegisterOrVerifyE") &&
           look_up(get_warning_handler, "_ZN3c1012WarningUtils19get_warning_handlerEv") &&
           look_up(set_warning_handler, "_ZN3c1012WarningUtils19set_warning_handlerEPNS_14WarningHandlerE") &&
           look_up(is_defined, "aoti_torch_is_defined") &&
           look_up(resize_output, "_ZN2at6native13resize_outputERKNS_6TensorEN3c108ArrayRefIlEE") &&
           look_up(
               as_strided,
               "_ZN2at4_ops11as_strided_4callERKNS_6TensorEN3c108ArrayRefINS5_6SymIntEEES8_St8optionalIS7_E");
}

Tensor *index_at(const Indices &indices, size_t position) {
    Tensor *tensor = nullptr;
    return unbox(indices.list->content.begin[position], tensor) ? if_defined(tensor) : nullptr;
}

Tensor *tensor_in(const MaybeTensor &maybe) {
    return maybe.is_present ? if_defined(reinterpret_cast<Tensor *>(const_cast<MaybeTensor *>(&maybe)))
                            : nullptr;
}

bool has_names(Tensor *tensor) {
    return is_named && is_named(object_of(tensor));
}

void resize(Tensor *out, const osm_tensor &layout) {
    resize_output(out, {layout.shape, size_t(layout.rank)});
    restride(out, layout);
}

void restride(Tensor *tensor, const osm_tensor &layout) {
    const auto rank = size_t(layout.rank);
    Room same_offset;
    as_strided(tensor, {layout.shape, rank}, {layout.strides, rank}, &same_offset);
}

Owned indices_of(Tensor *sparse) {
    return owning(sparse_indices(sparse).objects[0]);
}

Owned values_of(Tensor *sparse) {
    return owning(sparse_values(sparse).objects[0]);
}

Owned coalesced(Integers shape, int64_t sparse_rank, Tensor *indices, Tensor *values, osm_dtype dtype) {
    return owning(make_sparse(sparse_rank, int64_t(shape.count) - sparse_rank, shape, indices, values,
                              Code(code_of(dtype)), sparse_layout, Device{0, -1}, std::nullopt, true)
                      .objects[0]);
}

void Override::turn_on() {
    if (registration)
        return;
    const std::string full = std::string("aten::") + name;
    const size_t dot = full.find('.');
    const std::string overload = dot == std::string::npos ? "" : full.substr(dot + 1);
    const Operator op = find_operator(dispatcher(), full.substr(0, dot).c_str(), overload.c_str());
    const uint16_t own = parse_key(key),
                   used = has_kernel_for(op.entry, own) ? own : parse_key("CompositeExplicitAutograd");
    if (!has_kernel_for(op.entry, used))
        return;
    const Kernel &present = *kernel_for(op.entry, used);
    const bool slot = ours.unboxed[1] != nullptr;
    // Once only: the search takes a millisecond, and a call from before turn_off may still be reading
    // `stock`.
    if (!stock.boxed && is_pytorchs(present.unboxed[slot]))
        stock = present;
    if (!stock.boxed || present.unboxed[slot] != stock.unboxed[slot])
        return;
    if (open_library("aten", key, "opsmith.accelerate", 0, &registration))
        throw std::runtime_error("PyTorch refused a library of kernels");
    Room kernel, no_schema, function;
    new (kernel.bytes) Kernel(ours);
    build_function(&function, &kernel, {}, &no_schema);
    const std::unique_ptr<Room, void (*)(Room *)> built(&function, destroy_function);
    const Silenced silenced;
    add_to_library(registration, name, &function, 0);
}

void Override::turn_off() {
    if (registration)
        close_library(std::exchange(registration, nullptr));
}

Owned owning(void *object) {
    return Owned(reinterpret_cast<Tensor *>(new void *(object)));
}

void *take_object(Owned tensor) {
    void *object = object_of(tensor.get());
    ::operator delete(tensor.release());
    return object;
}

// No served operator has more results than arguments, so the stack has room.
void replace_arguments(Stack &stack, size_t count, Owned *results, size_t result_count) {
    drop(stack, count);
    for (size_t i = 0; i < result_count; i++)
        *stack.end++ = {{take_object(std::move(results[i]))}, Boxed::Tag::tensor};
}

void replace_arguments(Stack &stack, size_t count, Tensor *result) {
    Boxed &argument = *reinterpret_cast<Boxed *>(result);
    argument.tag = Boxed::Tag::none;
    Owned kept = owning(argument.object);
    replace_arguments(stack, count, &kept, 1);
}

bool unbox(Boxed &value, Tensor *&tensor) {
    tensor = reinterpret_cast<Tensor *>(&value);
    return value.tag == Boxed::Tag::tensor;
}

bool unbox(const Boxed &value, Indices &indices) {
    indices.list = static_cast<decltype(indices.list)>(value.object);
    return true;
}

bool unbox(const Boxed &value, MaybeTensor &maybe) {
    maybe = {value.object, value.tag == Boxed::Tag::tensor};
    return true;
}

bool unbox(const Boxed &value, Integers &integers) {
    thread_local int64_t items[OSM_MAX_RANK];
    const Stack &list = static_cast<const Counted<Stack> *>(value.object)->content;
    integers = {items, 0};
    for (const Boxed *each = list.begin; each != list.end; each++)
        if (integers.count == OSM_MAX_RANK || !unbox(*each, items[integers.count++]))
            return false;
    return true;
}

bool unbox(const Boxed &value, std::string_view &text) {
    text = static_cast<const Counted<std::string> *>(value.object)->content;
    return true;
}

bool unbox(const Boxed &value, Code &code) {
    code = Code(value.integer);
    return value.tag == Boxed::Tag::integer;
}

bool unbox(const Boxed &value, Device &device) {
    device = value.device;
    return value.tag == Boxed::Tag::device;
}

bool unbox(const Boxed &value, Scalar &scalar) {
    if (value.tag == Boxed::Tag::real) {
        scalar.tag = Scalar::Tag::real;
        scalar.real = value.real;
        return true;
    }
    scalar.tag = Scalar::Tag::integer;
    scalar.integer = value.tag == Boxed::Tag::truth ? value.truth : value.integer;
    return value.tag == Boxed::Tag::truth || value.tag == Boxed::Tag::integer;
}

bool unbox(const Boxed &value, int64_t &integer) {
    integer = value.integer;
    return value.tag == Boxed::Tag::integer;
}

bool unbox(const Boxed &value, SymInt &integer) {
    return unbox(value, integer.value);
}

bool unbox(const Boxed &value, bool &truth) {
    truth = value.tag == Boxed::Tag::truth && value.truth;
    return value.tag == Boxed::Tag::truth;
}

} // namespace binding::torch
