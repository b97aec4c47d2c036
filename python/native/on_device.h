// Calls on memory that Python cannot look into. A *place* is a layout with an address as its fourth member.
#ifndef OSM_PYTHON_ON_DEVICE_H
#define OSM_PYTHON_ON_DEVICE_H

#include "attributes.h"

namespace binding {

// One CUDA device, a stream on it, and whose rules promote dtypes.
class OnDevice {
  public:
    OnDevice(int32_t device, uintptr_t stream, bool as_torch);
    OnDevice(const OnDevice &) = delete;
    ~OnDevice();

    // Takes all the operator's parameters, a count included. An output that is None is allocated by
    // allocate(number, layout), which returns its address. Returns the first output's place, for a view.
    nb::tuple call(const char *name, const nb::tuple &arguments, const nb::callable &allocate) const;

    // `arguments` are the inputs and attributes; those that need no data may be layouts. `result` may be
    // None.
    void backward(const char *name, const nb::tuple &arguments, nb::handle result, nb::handle grad,
                  size_t input, nb::handle grad_input) const;

  private:
    osm_device device_;
    osm_context *context_;
};

} // namespace binding

#endif
