// Whose threads a call runs on, and how many.
//
// Two pools in one process spin against each other, so tensors are worked on by PyTorch's. Other arrays stay
// on the library's, because a child that is forked after PyTorch's have run hangs in its next parallel
// operator.
#ifndef OSM_PYTHON_THREADS_H
#define OSM_PYTHON_THREADS_H

#include <opsmith/opsmith.h>

namespace binding {

// A context that promotes dtypes as PyTorch does, or else as NumPy does.
osm_context *new_context(bool as_torch);

// For this thread's next call on the CPU, on tensors or on other arrays. It needs no GIL.
osm_context *context(bool as_torch = false);

// With the GIL. Whether PyTorch has been imported, after which `context` heeds its count.
bool notice_torch();

// 0 leaves the count to PyTorch, or else to the library.
void set_threads(int threads);
int get_threads();

// Whether this thread has enough stack left for any call of the library.
bool has_stack_for_call();

} // namespace binding

#endif
