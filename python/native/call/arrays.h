// One array library, as a call sees it: a reader for its arrays, and an allocator for results.
#ifndef OSM_PYTHON_ARRAYS_H
#define OSM_PYTHON_ARRAYS_H

#include "call/parameters.h"

namespace binding {

// Every method is called with the GIL.
class Arrays {
  public:
    // False if the array is not one that this reads, which declines the call. Throws if it can never be read.
    // `array` may be replaced by whatever must outlive the call, and an output by what the caller gets back.
    virtual bool read(nb::object &array, const Parameter &parameter, bool is_written, osm_tensor &tensor) = 0;

    // Result number `index`, with that layout, whose `data` it sets. Null if there is no memory.
    virtual nb::object allocate(size_t index, osm_tensor &layout, size_t bytes) = 0;

    // The result of an operator that gives a view of `array`.
    virtual nb::object view(nb::handle array, const osm_tensor &view) = 0;

    // It has the library's rules of promotion, and its threads or stream.
    virtual osm_context *context() = 0;

    osm_device device = {OSM_DEVICE_CPU, 0};

  protected:
    ~Arrays() = default;
};

// Reads objects that are exactly ndarrays.
class NdArrays : public Arrays {
  public:
    bool read(nb::object &array, const Parameter &parameter, bool is_written, osm_tensor &tensor) override;
    nb::object allocate(size_t index, osm_tensor &layout, size_t bytes) override;
    nb::object view(nb::handle array, const osm_tensor &view) override;
    osm_context *context() override;
};

// A *layout* is the tuple (dtype's name, shape, strides), and stands for a tensor whose data is not needed.
void describe_layout(nb::handle layout, const char *name, osm_tensor &tensor);
nb::tuple layout_of(const osm_tensor &tensor);

} // namespace binding

#endif
