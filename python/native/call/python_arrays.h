// Arrays that Python describes and allocates: those on a GPU, and on the CPU whatever no other reader takes.
#ifndef OSM_PYTHON_PYTHON_ARRAYS_H
#define OSM_PYTHON_PYTHON_ARRAYS_H

#include <memory>

#include "call/arrays.h"

namespace binding {

// A *place* is a layout followed by an address and the array that owns it. An exact ndarray is read without
// Python's help, unless the device is a GPU.
class PythonArrays final : public NdArrays {
  public:
    // read(value, name, is_written, takes_floats) gives a place or an ndarray. allocate(index, layout) gives
    // an array and its address, or None for an ndarray; it may be None itself. A `gpu` of -1 is the CPU.
    PythonArrays(nb::callable read, nb::object allocate, bool as_torch, int32_t gpu, uintptr_t stream);

    bool read(nb::object &array, const Parameter &parameter, bool is_written, osm_tensor &tensor) override;
    nb::object allocate(size_t index, osm_tensor &layout, size_t bytes) override;
    // A layout and an address.
    nb::object view(nb::handle array, const osm_tensor &view) override;
    osm_context *context() override;

  private:
    nb::callable read_;
    nb::object allocate_;
    bool as_torch_;
    std::unique_ptr<osm_context, void (*)(osm_context *)> gpu_context_{nullptr, osm_context_destroy};
};

} // namespace binding

#endif
