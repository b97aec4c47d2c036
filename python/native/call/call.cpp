#include "call/call.h"

#include <algorithm>
#include <cmath>

#include "call/subset.h"

namespace binding {

namespace {

// The first `length` entries along an axis.
nb::object cut(nb::handle array, int axis, int64_t length) {
    const nb::slice front{Py_ssize_t(length)};
    if (axis == 0)
        return array[front];
    nb::list slices;
    for (int before = 0; before < axis; before++)
        slices.append(nb::slice(nb::none(), nb::none(), nb::none()));
    slices.append(front);
    return array[nb::tuple(slices)];
}

} // namespace

void Operands::reserve(size_t more) {
    if (size_ + more <= OSM_MAX_OPERANDS)
        return;
    many_.reset(next_ = new Operand[more]);
    many_pointers_.reset(new osm_tensor *[size_ + more]);
    pointers_ = std::copy_n(pointers_, size_, many_pointers_.get()) - size_;
}

bool Call::add_number(nb::handle number) {
    Operand &operand = inputs.add();
    auto &value = operand.number;
    osm_dtype dtype = OSM_INT64;
    if (PyBool_Check(number.ptr())) {
        dtype = OSM_BOOL;
        value.truth = number.ptr() == Py_True;
    } else if (PyFloat_CheckExact(number.ptr())) {
        dtype = OSM_FP64;
        value.parts.real = PyFloat_AS_DOUBLE(number.ptr());
    } else if (PyComplex_CheckExact(number.ptr())) {
        dtype = OSM_COMPLEX128;
        value.parts = PyComplex_AsCComplex(number.ptr());
    } else {
        int overflow = 0;
        value.integer = PyLong_AsLongLongAndOverflow(number.ptr(), &overflow);
        if (overflow != 0) {
            dtype = OSM_UINT64;
            value.natural = PyLong_AsUnsignedLongLong(number.ptr());
            if (PyErr_Occurred()) {
                PyErr_Clear();
                return false;
            }
        }
    }
    static_cast<osm_tensor &>(operand) = osm_number(&value, dtype);
    return true;
}

// For an array, or what may stand for one.
bool Call::add_input(const Parameter &parameter, nb::handle argument) {
    Operand &operand = inputs.add();
    if (takes_layouts_ && PyTuple_Check(argument.ptr()))
        describe_layout(argument, parameter.name, operand);
    else if (parameter.has(OSM_PARAM_MASK) && is_subset(argument))
        static_cast<osm_tensor &>(operand) = osm_subset_as_mask(nb::inst_ptr<Subset>(argument)->rows.get());
    else
        return read(parameter, argument, false, operand);
    return true;
}

bool Call::add(const Parameter &parameter, nb::handle argument) {
    if (parameter.role == OSM_ROLE_ATTRIBUTE) {
        attributes.add(parameter, argument);
        if (parameter.has(OSM_PARAM_LENGTH_AXIS))
            length_axis_ = argument.is_none() ? 0 : attributes.values[attributes.count - 1].as.i;
        return true;
    }
    if (parameter.role == OSM_ROLE_OUTPUT) {
        Operand &output = outputs.add();
        output.dtype = OSM_NO_DTYPE;
        output.is_given = !argument.is_none();
        output.is_cut = output.is_given && parameter.has(OSM_PARAM_VARIABLE_LENGTH);
        return !output.is_given || read(parameter, argument, true, output);
    }
    if (parameter.has(OSM_PARAM_LIST)) {
        if (!PyList_Check(argument.ptr()) && !PyTuple_Check(argument.ptr()))
            return false;
        const nb::tuple listed(argument); // which another thread cannot change
        inputs.reserve(listed.size());
        for (const nb::handle each : listed)
            if (!add_input(parameter, each))
                return false;
        return true;
    }
    if (parameter.has(OSM_PARAM_OPTIONAL) && argument.is_none()) {
        inputs.add_absent();
        return true;
    }
    return parameter.has(OSM_PARAM_NUMBER) && is_number(argument) ? add_number(argument)
                                                                  : add_input(parameter, argument);
}

void Call::add_count() {
    count_ = &outputs.add();
    count_->is_given = false;
    count_->dtype = arrays.device.type == OSM_DEVICE_CPU ? OSM_INT64 : OSM_NO_DTYPE; // a GPU's is allocated
    count_->data = &count_->number;
    count_->device = arrays.device;
    count_->rank = 0;
}

double Call::elements() const {
    if (arrays.device.type != OSM_DEVICE_CPU) // the call may wait for the device
        return HUGE_VAL;
    const double read = broadcast_elements(inputs.data(), inputs.size());
    return outputs.size() > 0 && outputs[0]->is_given ? std::max(read, broadcast_elements(outputs.data(), 1))
                                                      : read;
}

void *Call::provide(void *user, size_t index, const osm_tensor *layout, size_t bytes) {
    Call &call = *static_cast<Call *>(user);
    nb::object &result = call.outputs[index]->object;
    osm_tensor made = *layout;
    call.gil_->hold_for(bytes, [&] {
        try {
            result = call.arrays.allocate(index, made, bytes);
        } catch (const std::exception &) {
            call.failure_ = std::current_exception();
        }
    });
    return result ? made.data : nullptr;
}

nb::object Call::result(size_t index, size_t source) {
    Operand &output = *outputs[index];
    if (!output.is_cut)
        return output.object ? std::move(output.object) : throw std::bad_alloc();
    const int axis =
        output.rank == 1 ? 0 : int(length_axis_ < 0 ? length_axis_ + inputs[source]->rank : length_axis_);
    const int64_t length =
        count_->object ? nb::cast<int64_t>(nb::int_(count_->object)) : count_->number.integer;
    if (length > output.shape[axis]) // a GPU writes what fits, and does not wait to tell
        raise(PyExc_ValueError, "out has room for %lld elements; the result needs %lld",
              static_cast<long long>(output.shape[axis]), static_cast<long long>(length));
    return cut(output.object, axis, length);
}

} // namespace binding
