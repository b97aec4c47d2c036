// PyTorch's threads and tensors, through its stable C ABI. That is looked up at run time, so the module
// neither links PyTorch nor depends on its version.
#ifndef OSM_PYTHON_TORCH_STABLE_H
#define OSM_PYTHON_TORCH_STABLE_H

#include <memory>

#include <opsmith/opsmith.h>

namespace binding::torch {

// Whether the process has loaded PyTorch. Slow until it has. Nothing below may be used before this says so.
bool load();

// Null if this PyTorch lacks it.
void *symbol(const char *name);

template <typename Function> bool look_up(Function *&function, const char *name) {
    function = reinterpret_cast<Function *>(symbol(name));
    return function != nullptr;
}

// The count that PyTorch would use on this thread.
int thread_count();

// Whether `parallel_for` may be called: from PyTorch 2.10 on, and not in a forked child, where OpenMP hangs.
bool lends_threads();
void parallel_for(void *user, size_t count, osm_task_fn *task, void *job);

// An at::Tensor. The rest needs `has_tensors`, which holds from PyTorch 2.10 on.
struct Tensor;
bool has_tensors();

struct Deleter {
    void operator()(Tensor *tensor) const;
};
using Owned = std::unique_ptr<Tensor, Deleter>;

// Only of a strided tensor with storage. False if it is not on the CPU, if the library lacks its dtype or
// rank, or if its storage does not hold all its elements. To be written, it first gets its own copy of any
// memory that it shares lazily.
bool describe(Tensor *tensor, bool is_written, osm_tensor &description);

// Quicker than `describe`, and for any tensor. OSM_NO_DTYPE if the library lacks it.
osm_dtype dtype_of(Tensor *tensor);
int64_t count_of(Tensor *tensor);
const int64_t *shape_of(Tensor *tensor);

// PyTorch's number for it.
int32_t code_of(osm_dtype dtype);

// From its first element to the end of its last. No stride of a tensor is negative.
size_t bytes_of(const osm_tensor &tensor);

// From PyTorch's allocator, so it can be resized. Sets layout.data. Null if there is no memory.
Owned allocate(osm_tensor &layout);

} // namespace binding::torch

#endif
