// Letting other Python threads run during a call.
#ifndef OSM_PYTHON_GIL_H
#define OSM_PYTHON_GIL_H

#include <algorithm>

#include <cxxabi.h>
#include <unistd.h>

#include "base/errors.h"
#include "base/threads.h"

namespace binding {

// At least the number of elements in the broadcast of the tensors, some of which may be null.
inline double broadcast_elements(const osm_tensor *const *tensors, size_t count) {
    double product = 1;
    for (int back = 1; back <= OSM_MAX_RANK; back++) {
        int64_t size = -1;
        for (size_t i = 0; i < count; i++)
            if (tensors[i] && back <= tensors[i]->rank)
                size = std::max(size, tensors[i]->shape[tensors[i]->rank - back]);
        if (size < 0)
            break;
        product *= double(size);
    }
    return product;
}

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

    // Runs `allocate`, which must not throw, with the GIL. A result may be far larger than the inputs, as
    // index_select's can be, and so make a long call of a short one.
    template <typename Work> void hold_for(size_t bytes, Work allocate) {
        take();
        sleeping_at_exit(allocate);
        if (released_ || double(bytes) >= long_call_elements * 16)
            released_ = PyEval_SaveThread();
    }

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
