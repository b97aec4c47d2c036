#include "torch_direct.h"

#include <algorithm>

#include "library.h"
#include "operands.h"
#include "torch_stable.h"

namespace binding::torch {
namespace {

// From here on, the general way's recycled memory gains more than that way costs.
constexpr double most_elements = 1 << 20;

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

// Null if there is no short way now.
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

nb::object declined() {
    return nb::borrow(Py_NotImplemented);
}

bool holds(int32_t (*question)(Tensor *, bool *), Tensor *tensor) {
    bool answer = false;
    return question(tensor, &answer) == 0 && answer;
}

// Anything else may have methods that run, or a gradient.
bool is_plain_attribute(PyObject *value) {
    if (PyTuple_CheckExact(value) || PyList_CheckExact(value))
        return std::all_of(PySequence_Fast_ITEMS(value),
                           PySequence_Fast_ITEMS(value) + PySequence_Fast_GET_SIZE(value),
                           [](PyObject *item) { return PyLong_CheckExact(item); });
    return value == Py_None || PyLong_CheckExact(value) || PyBool_Check(value) || PyFloat_CheckExact(value) ||
           PyUnicode_CheckExact(value);
}

nb::object object_for(const Owned &tensor) {
    PyObject *object = nullptr;
    if (!tensor || to_object(tensor.get(), nullptr, &object))
        throw std::bad_alloc();
    return nb::steal(object);
}

struct DirectCall {
    explicit DirectCall(const PythonSide &side) : side(side), may_record(is_grad_enabled()) {}

    bool take(nb::handle object, bool is_written, osm_tensor &description) {
        Tensor *handle = nullptr;
        if ((!object.type().is(side.tensor) && !object.type().is(side.parameter)) ||
            from_object(object.ptr(), &handle))
            return false;
        const Owned tensor(handle);
        if (!holds(has_storage, handle) || holds(is_conjugate, handle) || holds(is_negative, handle) ||
            (is_written && holds(is_inference, handle)) || !describe(handle, is_written, description))
            return false;
        has_tensor = true;
        if (may_record && description.dtype >= OSM_FP16)
            needs_record |= nb::getattr(object, nb::handle(side.requires_grad)).is(nb::handle(Py_True));
        return true;
    }

    // An input may be a layout, if `takes_layouts`.
    bool add(const Parameter &parameter, nb::handle argument, bool takes_layouts = false) {
        if (parameter.role == OSM_ROLE_ATTRIBUTE) {
            if (!is_plain_attribute(argument.ptr()))
                return false;
            attributes.add(parameter, argument);
            return true;
        }
        const bool needed_record = needs_record;
        const bool is_taken = inputs.add(parameter, argument, [&](nb::handle object, osm_tensor &input) {
            if (!takes_layouts || !PyTuple_Check(object.ptr()))
                return take(object, false, input);
            describe_layout(object, input);
            return true;
        });
        if (!(parameter.flags & OSM_PARAM_DIFFERENTIABLE))
            needs_record = needed_record;
        return is_taken;
    }

    // The general way promotes a complex beside a half, and a float beside integers, by rules of its own.
    bool promotes_plainly() const {
        bool has_half = false, has_complex = false, has_number = false, has_inexact_scalar = false;
        for (size_t i = 0; i < inputs.count(); i++) {
            if (const osm_tensor *input = inputs.pointers()[i]) {
                has_half |= input->dtype == OSM_FP16 || input->dtype == OSM_BF16;
                has_complex |= input->dtype >= OSM_COMPLEX64;
                has_number |= input->device.type == OSM_DEVICE_NONE;
                has_inexact_scalar |= input->rank == 0 && input->dtype >= OSM_FP16;
            }
        }
        return !(has_half && has_complex) &&
               (!(has_number && has_inexact_scalar) || side.default_dtype().is(side.float32));
    }

    static void *provide(void *user, size_t index, const osm_tensor *layout, size_t bytes) {
        DirectCall &call = *static_cast<DirectCall *>(user);
        if (double(bytes) > most_elements * 16) // far more than the inputs, and worth releasing the GIL for
            return nullptr;
        osm_tensor made = *layout;
        call.made[index] = allocate(made);
        return call.made[index] ? made.data : nullptr;
    }

    const PythonSide &side;
    const bool may_record;
    bool has_tensor = false, needs_record = false;
    Inputs inputs;
    Attributes attributes;
    Owned made[OSM_MAX_OPERANDS];
};

bool is_row_major(const osm_tensor &tensor) {
    int64_t outer = INT64_MAX;
    for (int axis = 0; axis < tensor.rank; axis++) {
        if (tensor.shape[axis] == 1 || tensor.strides[axis] == 0)
            continue;
        if (tensor.strides[axis] >= outer)
            return false;
        outer = tensor.strides[axis];
    }
    return true;
}

// The library checks the call, and the tensor's method makes the view.
nb::object view_directly(const Operator &op, const PythonSide &side, nb::handle method_of,
                         PyObject *const *arguments, size_t count) {
    DirectCall call(side);
    osm_tensor view, *const operands[] = {&view};
    if (count + 1 != op.signature().size() || !call.take(arguments[0], false, view))
        return declined();
    for (size_t p = 1; p < count; p++)
        if (!call.add(op.signature()[p], arguments[p]))
            return declined();
    if (osm_op_call(nullptr, op.declaration(), operands, 1, call.attributes.values, call.attributes.count,
                    operands, 1) != OSM_OK)
        return declined();
    const size_t given = count - 1 - (arguments[count - 1] == Py_None);
    return nb::steal(
        PyObject_Vectorcall(method_of(nb::handle(arguments[0])).ptr(), arguments + 1, given, nullptr));
}

} // namespace

nb::object call_directly(const Operator &op, nb::handle record, PyObject *const *arguments, size_t count) {
    const PythonSide *side = python_side();
    if (side && (op.signature().back().flags & OSM_PARAM_VIEW))
        return view_directly(op, *side, record, arguments, count);
    const size_t first_output = op.signature().size() - op.output_count();
    if (!side || count != op.signature().size())
        return declined();
    DirectCall call(*side);
    for (size_t p = 0; p < first_output; p++)
        if (!call.add(op.signature()[p], arguments[p]))
            return declined();
    const double elements = broadcast_elements(call.inputs.tensors(), call.inputs.count());
    if (!call.has_tensor || elements > most_elements || !call.promotes_plainly())
        return declined();

    Outputs outputs;
    const nb::handle out = arguments[first_output];
    while (outputs.count < op.output_count())
        outputs.add().dtype = OSM_NO_DTYPE;
    if (!std::all_of(arguments + first_output, arguments + count,
                     [](PyObject *each) { return each == Py_None; })) {
        if (op.output_count() > 1 || op.hides_count() || !call.take(out, true, outputs.tensors[0]) ||
            call.needs_record)
            return declined();
    } else if (call.needs_record) {
        if (side->is_profiling().is(nb::handle(Py_True))) // a profile has the dispatcher's names
            return declined();
        return nb::steal(PyObject_Vectorcall(record.ptr(), arguments, first_output, nullptr));
    }
    int64_t length = 0;
    if (op.hides_count())
        outputs.add() = osm_scalar(&length, OSM_INT64);
    {
        const ReleasedGil released(out.is_none() ? elements
                                                 : broadcast_elements(outputs.tensors, 1) + elements);
        if (osm_op_call_providing(context(true), op.declaration(), call.inputs.pointers(),
                                  call.inputs.count(), call.attributes.values, call.attributes.count,
                                  outputs.pointers, outputs.count, DirectCall::provide, &call) != OSM_OK)
            outputs.count = 0;
    }
    if (outputs.count == 0)
        return declined();
    if (!out.is_none()) {
        side->mark_written(nb::make_tuple(out));
        return nb::borrow(out);
    }
    if (op.output_count() == 1)
        return object_for(call.made[0]);
    return nb::make_tuple(object_for(call.made[0]), object_for(call.made[1]));
}

nb::object backward_directly(const Operator &op, const nb::list &arguments, nb::handle result,
                             nb::handle grad, size_t input) {
    const PythonSide *side = python_side();
    if (!side || arguments.size() + op.output_count() != op.signature().size())
        return declined();
    DirectCall call(*side);
    osm_tensor sides[3]; // grad, the new gradient, and result
    if (call.may_record || !call.take(grad, false, sides[0]) || !is_row_major(sides[0]) ||
        (!result.is_none() && !(call.take(result, false, sides[2]) && is_row_major(sides[2]))))
        return declined();
    for (size_t p = 0; p < arguments.size(); p++)
        if (!call.add(op.signature()[p], arguments[p], true))
            return declined();
    const osm_tensor *inputs = call.inputs.tensors();
    if (input >= call.inputs.count() || !std::all_of(inputs, inputs + call.inputs.count(), is_row_major))
        return declined();
    sides[1] = osm_dense(nullptr, inputs[input].dtype, inputs[input].rank, inputs[input].shape);
    const double elements = broadcast_elements(sides, 2);
    const Owned gradient = elements > 0 && elements <= most_elements ? allocate(sides[1]) : nullptr;
    osm_status status = OSM_ERR_NO_MEMORY;
    if (gradient) {
        const ReleasedGil released(elements);
        status = osm_op_backward(context(true), op.declaration(), call.inputs.pointers(), call.inputs.count(),
                                 call.attributes.values, call.attributes.count,
                                 result.is_none() ? nullptr : &sides[2], &sides[0], input, &sides[1]);
    }
    return status == OSM_OK ? object_for(gradient) : declined();
}

} // namespace binding::torch
