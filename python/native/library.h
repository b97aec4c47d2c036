// What every call into the library shares: the GIL, and statuses as exceptions.
#ifndef OSM_PYTHON_LIBRARY_H
#define OSM_PYTHON_LIBRARY_H

#include <cxxabi.h>
#include <unistd.h>

#include "arrays.h"
#include "threads.h"

namespace binding {

// Raises the exception for a status, with the library's message.
void check(osm_status status);

// At least the number of elements in the tensors' broadcast.
double broadcast_elements(const osm_tensor *tensors, size_t count);

// Runs something that may wait for the GIL. Once Python is exiting, it ends a thread that does so with
// pthread_exit, whose unwinding aborts the process at the first noexcept frame. The thread sleeps for good
// instead, as Python itself has it do from 3.14 on.
template <typename Work> auto sleeping_at_exit(Work work) {
    try {
        return work();
    } catch (abi::__forced_unwind &) {
        for (;;)
            pause();
    }
}

// Lets other Python threads run while it lives, if the call is long enough to be worth that.
class ReleasedGil {
  public:
    explicit ReleasedGil(double elements) {
        notice_torch();
        if (elements >= long_call_elements)
            released_ = PyEval_SaveThread();
    }
    ReleasedGil(const ReleasedGil &) = delete;
    ~ReleasedGil() {
        take();
    }

    // For a callback: runs `work`, which must not throw, with the GIL.
    template <typename Work> void hold_for(Work work) {
        take();
        sleeping_at_exit(work);
        if (released_)
            released_ = PyEval_SaveThread();
    }

    // For a provide callback: makes `array` as new_array does, with the GIL, and returns its data.
    void *allocate(const osm_tensor &layout, size_t bytes, nb::handle model, nb::object &array);

  private:
    static constexpr double long_call_elements = 1 << 15;

    void take() const {
        if (released_)
            sleeping_at_exit([this] { PyEval_RestoreThread(released_); });
    }

    PyThreadState *released_ = nullptr;
};

} // namespace binding

#endif
