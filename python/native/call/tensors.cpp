#include "call/tensors.h"

#include <algorithm>

#include "base/torch_stable.h"
#include "call/subset.h"

namespace binding::torch {
namespace {

int32_t (*from_object)(PyObject *, Tensor **);
int32_t (*to_object)(Tensor *, void *type, PyObject **);
int32_t (*has_storage)(Tensor *, bool *);
int32_t (*is_conjugate)(Tensor *, bool *);
int32_t (*is_negative)(Tensor *, bool *);
int32_t (*is_inference)(Tensor *, bool *);
bool (*is_grad_enabled)();

// What the stable ABI does not tell. These live as long as the process.
struct PythonSide {
    PythonSide() {
        const auto keep = [](nb::object object) { return object.release(); };
        const nb::object torch = nb::module_::import_("torch"), state = torch.attr("_C");
        tensor = keep(torch.attr("Tensor"));
        parameter = keep(torch.attr("nn").attr("Parameter"));
        float32 = keep(torch.attr("float32"));
        default_dtype = keep(torch.attr("get_default_dtype"));
        is_profiling = keep(state.attr("_autograd").attr("_profiler_enabled"));
        mark_written = keep(state.attr("_increment_version"));
        forward_ad = keep(torch.attr("autograd").attr("forward_ad").attr("__dict__"));
        nb::handle *next = watchers;
        for (const char *name : {"_len_torch_dispatch_stack", "_is_torch_function_mode_enabled",
                                 "_are_functorch_transforms_active", "_is_tracing"})
            *next++ = keep(state.attr(name));
    }

    bool is_watched() const {
        return std::any_of(watchers, std::end(watchers),
                           [](nb::handle ask) { return PyObject_IsTrue(ask().ptr()) != 0; }) ||
               PyLong_AsLong(PyDict_GetItem(forward_ad.ptr(), current_level)) >= 0;
    }

    nb::handle tensor, parameter, float32, default_dtype, is_profiling, mark_written, forward_ad, watchers[4];
    PyObject *current_level = PyUnicode_InternFromString("_current_level");
    PyObject *requires_grad = PyUnicode_InternFromString("requires_grad");
};

// Null if this PyTorch is too old, or something is watching.
const PythonSide *python_side() {
    static const PythonSide *side;
    static bool has_looked;
    if (!has_looked && Py_IsInitialized() && notice_torch()) { // at exit, nothing can be imported
        if (has_tensors() && look_up(from_object, "torch_tensor_from_pyobject") &&
            look_up(to_object, "torch_tensor_to_pyobject") && look_up(has_storage, "torch_has_storage") &&
            look_up(is_conjugate, "torch_is_conj") && look_up(is_negative, "torch_is_neg") &&
            look_up(is_inference, "torch_is_inference") &&
            look_up(is_grad_enabled, "aoti_torch_grad_mode_is_enabled"))
            side = new PythonSide;
        has_looked = true;
    }
    return side && !side->is_watched() ? side : nullptr;
}

bool holds(int32_t (*question)(Tensor *, bool *), Tensor *tensor) {
    bool answer = false;
    return question(tensor, &answer) == 0 && answer;
}

// Anything else may have methods that run, or a gradient.
bool is_builtin_attribute(PyObject *value) {
    if (PyTuple_CheckExact(value) || PyList_CheckExact(value))
        return std::all_of(PySequence_Fast_ITEMS(value),
                           PySequence_Fast_ITEMS(value) + PySequence_Fast_GET_SIZE(value),
                           [](PyObject *item) { return PyLong_CheckExact(item); });
    return value == Py_None || PyLong_CheckExact(value) || PyBool_Check(value) || PyFloat_CheckExact(value) ||
           PyUnicode_CheckExact(value);
}

bool has_builtin_attributes(const Operator &op, PyObject *const *arguments, size_t count) {
    for (size_t p = 0; p < std::min(count, op.first_output()); p++)
        if (op.signature[p].role == OSM_ROLE_ATTRIBUTE && !is_builtin_attribute(arguments[p]))
            return false;
    return true;
}

class Tensors final : public Arrays {
  public:
    explicit Tensors(const PythonSide &side) : may_record(is_grad_enabled()), side_(side) {}

    bool read(nb::object &object, const Parameter &parameter, bool is_written,
              osm_tensor &description) override {
        Tensor *handle = nullptr;
        if ((!object.type().is(side_.tensor) && !object.type().is(side_.parameter)) ||
            from_object(object.ptr(), &handle))
            return false;
        const Owned tensor(handle);
        if (!holds(has_storage, handle) || holds(is_conjugate, handle) || holds(is_negative, handle) ||
            (is_written && holds(is_inference, handle)) || !describe(handle, is_written, description))
            return false;
        if (may_record && description.dtype >= OSM_FP16 &&
            (is_written || parameter.has(OSM_PARAM_DIFFERENTIABLE)))
            needs_record |= nb::getattr(object, nb::handle(side_.requires_grad)).is(nb::handle(Py_True));
        return true;
    }

    nb::object allocate(size_t /*index*/, osm_tensor &layout, size_t /*bytes*/) override {
        const Owned tensor = torch::allocate(layout);
        PyObject *object = nullptr;
        return nb::steal(tensor && to_object(tensor.get(), nullptr, &object) == 0 ? object : nullptr);
    }

    // The library has only checked the call. The tensor's own method makes the view.
    nb::object view(nb::handle array, const osm_tensor & /*view*/) override {
        return nb::borrow(array);
    }

    osm_context *context() override {
        return binding::context(true);
    }

    const bool may_record;
    bool needs_record = false;

  private:
    const PythonSide &side_;
};

// A float beside integers takes PyTorch's default dtype, which for the library is always float32.
bool needs_another_default_dtype(const Operands &inputs, const PythonSide &side) {
    bool has_number = false, has_inexact_scalar = false;
    for (size_t i = 0; i < inputs.size(); i++) {
        has_number |= inputs[i] && inputs[i]->device.type == OSM_DEVICE_NONE;
        has_inexact_scalar |= inputs[i] && inputs[i]->rank == 0 && inputs[i]->dtype >= OSM_FP16;
    }
    return has_number && has_inexact_scalar && !side.default_dtype().is(side.float32);
}

bool is_row_major(const osm_tensor *tensor) {
    int64_t outer = INT64_MAX;
    for (int axis = 0; tensor && axis < tensor->rank; axis++) {
        if (tensor->shape[axis] == 1 || tensor->strides[axis] == 0)
            continue;
        if (tensor->strides[axis] >= outer)
            return false;
        outer = tensor->strides[axis];
    }
    return true;
}

bool are_row_major(const Operands &operands) {
    return std::all_of(operands.data(), operands.data() + operands.size(), is_row_major);
}

} // namespace

nb::object call(const Operator &op, nb::handle record, PyObject *const *arguments, size_t count) {
    const PythonSide *side = python_side();
    if (!side || !has_builtin_attributes(op, arguments, count))
        return declined();
    Tensors tensors(*side);
    Call call(tensors);
    if (!op.bind(call, arguments, count) || needs_another_default_dtype(call.inputs, *side))
        return declined();
    if (op.gives_view()) {
        op.run(call);
        return nb::steal(PyObject_VectorcallMethod(op.name.ptr(), arguments,
                                                   count - (arguments[count - 1] == Py_None), nullptr));
    }
    const auto is_given = [](PyObject *out) { return out != Py_None; };
    const bool has_out = std::any_of(arguments + op.first_output(), arguments + count, is_given);
    if (tensors.needs_record) {
        // Python refuses an out. A profile has the dispatcher's names, and a Function can save no Subset.
        if (has_out || side->is_profiling().is(nb::handle(Py_True)) ||
            std::any_of(arguments, arguments + count, is_subset))
            return declined();
        return nb::steal(PyObject_Vectorcall(record.ptr(), arguments, op.first_output(), nullptr));
    }
    nb::object result = op.run(call);
    for (size_t p = op.first_output(); has_out && p < count; p++)
        if (is_given(arguments[p]))
            side->mark_written(nb::make_tuple(nb::handle(arguments[p])));
    return result;
}

nb::object gradient(const Operator &op, const nb::list &arguments, nb::handle result, nb::handle grad,
                    size_t input) {
    const PythonSide *side = python_side();
    if (!side || !has_builtin_attributes(op, PySequence_Fast_ITEMS(arguments.ptr()), arguments.size()))
        return declined();
    Tensors tensors(*side);
    Call call(tensors, true);
    if (tensors.may_record || !op.bind_gradient(call, arguments, result, grad) ||
        !are_row_major(call.inputs) || !are_row_major(call.outputs))
        return declined();
    return op.run_gradient(call, input, {});
}

} // namespace binding::torch
