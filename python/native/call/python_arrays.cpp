#include "call/python_arrays.h"

#include "base/cache.h"
#include "base/gil.h"

namespace binding {
namespace {

void *pointer_at(uintptr_t address) {
    return reinterpret_cast<void *>(address); // NOLINT(performance-no-int-to-ptr)
}

} // namespace

PythonArrays::PythonArrays(nb::callable read, nb::object allocate, bool as_torch, int32_t gpu,
                           uintptr_t stream)
    : read_(std::move(read)), allocate_(std::move(allocate)), as_torch_(as_torch) {
    if (gpu < 0)
        return;
    device = {OSM_DEVICE_CUDA, gpu};
    gpu_context_.reset(new_context(as_torch));
    check(osm_context_set_stream(gpu_context_.get(), pointer_at(stream)));
}

bool PythonArrays::read(nb::object &array, const Parameter &parameter, bool is_written, osm_tensor &tensor) {
    if (!gpu_context_ && NdArrays::read(array, parameter, is_written, tensor))
        return true;
    const bool takes_floats = (parameter.dtypes >> OSM_FP64 & 1) != 0;
    nb::object given =
        sleeping_at_exit([&] { return read_(array, parameter.name, is_written, takes_floats); });
    if (NdArrays::read(given, parameter, is_written, tensor)) {
        if (!is_written || !is_any_ndarray(array)) // an output of a subclass comes back as it is
            array = std::move(given);
        return true;
    }
    describe_layout(given, parameter.name, tensor);
    tensor.data = pointer_at(nb::cast<uintptr_t>(given[3]));
    tensor.device = device;
    array = given[4];
    return true;
}

nb::object PythonArrays::allocate(size_t index, osm_tensor &layout, size_t bytes) {
    const nb::object made = allocate_.is_none() ? allocate_ : allocate_(index, layout_of(layout));
    if (made.is_none())
        return NdArrays::allocate(index, layout, bytes);
    layout.data = pointer_at(nb::cast<uintptr_t>(made[1]));
    if (!gpu_context_)
        ask_for_huge_pages(layout.data, bytes);
    return made[0];
}

nb::object PythonArrays::view(nb::handle array, const osm_tensor &view) {
    if (!gpu_context_)
        return NdArrays::view(array, view);
    return nb::make_tuple(layout_of(view), reinterpret_cast<uintptr_t>(view.data));
}

osm_context *PythonArrays::context() {
    return gpu_context_ ? gpu_context_.get() : binding::context(as_torch_);
}

} // namespace binding
