// What every call into the library shares: the context, the GIL, and statuses as exceptions.
#ifndef OSM_PYTHON_LIBRARY_H
#define OSM_PYTHON_LIBRARY_H

#include "arrays.h"

namespace binding {

// The context of every call.
osm_context *context();

// Raises the exception for a status, with the library's message.
void check(osm_status status);

// At least the number of elements in the tensors' broadcast.
double broadcast_elements(const osm_tensor *tensors, size_t count);

// Lets other Python threads run while it lives, if the call is long enough to be worth that.
class ReleasedGil {
  public:
    explicit ReleasedGil(double elements)
        : released_(elements >= long_call_elements ? PyEval_SaveThread() : nullptr) {}
    ReleasedGil(const ReleasedGil &) = delete;
    ~ReleasedGil() {
        if (released_)
            PyEval_RestoreThread(released_);
    }

    // For a provide callback: makes `array` as new_array does, with the GIL, and returns its data.
    void *allocate(const osm_tensor &layout, size_t bytes, nb::handle model, nb::object &array);

  private:
    static constexpr double long_call_elements = 1 << 15;

    PyThreadState *released_;
};

} // namespace binding

#endif
