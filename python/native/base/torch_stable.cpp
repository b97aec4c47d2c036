#include "base/torch_stable.h"

#include <algorithm>
#include <atomic>
#include <string>

#include <dlfcn.h>
#include <pthread.h>

#include "base/cache.h"
#include "base/ndarray.h"

namespace binding::torch {
namespace {

using Error = int32_t; // 0 for none
using Range = void(int64_t begin, int64_t end, void *user);
constexpr int32_t cpu_device = 0;

void *library;
bool found_tensors;
std::atomic<bool> has_threads;
int32_t dtype_codes[OSM_COMPLEX128 + 1];
osm_dtype dtypes_by_code[64];

int (*get_num_threads)();
Error (*run_ranges)(int64_t begin, int64_t end, int64_t grain, Range *, void *user);
Error (*delete_tensor)(Tensor *);
Error (*get_dtype)(Tensor *, int32_t *);
Error (*get_device_type)(Tensor *, int32_t *);
Error (*get_dim)(Tensor *, int64_t *);
Error (*get_numel)(Tensor *, int64_t *);
Error (*get_sizes)(Tensor *, int64_t **);
Error (*get_strides)(Tensor *, int64_t **);
Error (*get_storage_offset)(Tensor *, int64_t *);
Error (*get_storage_size)(Tensor *, int64_t *);
Error (*get_const_data)(Tensor *, void **);
Error (*get_mutable_data)(Tensor *, void **);
Error (*empty_strided)(int64_t rank, const int64_t *shape, const int64_t *strides, int32_t dtype,
                       int32_t device_type, int32_t device_index, Tensor **);

bool look_up_dtypes() {
    for (int dtype = OSM_BOOL; dtype <= OSM_COMPLEX128; dtype++) {
        int32_t (*code)() = nullptr;
        const std::string name = std::string("aoti_torch_dtype_") + numpy_name(osm_dtype(dtype));
        if (!look_up(code, name.c_str()) || size_t(code()) >= std::size(dtypes_by_code))
            return false;
        dtype_codes[dtype] = code();
        dtypes_by_code[code()] = osm_dtype(dtype);
    }
    return true;
}

bool look_up_tensors() {
    return look_up(delete_tensor, "aoti_torch_delete_tensor_object") &&
           look_up(get_dtype, "aoti_torch_get_dtype") &&
           look_up(get_device_type, "aoti_torch_get_device_type") && look_up(get_dim, "aoti_torch_get_dim") &&
           look_up(get_numel, "aoti_torch_get_numel") && look_up(get_sizes, "aoti_torch_get_sizes") &&
           look_up(get_strides, "aoti_torch_get_strides") &&
           look_up(get_storage_offset, "aoti_torch_get_storage_offset") &&
           look_up(get_storage_size, "aoti_torch_get_storage_size") &&
           look_up(get_const_data, "torch_get_const_data_ptr") &&
           look_up(get_mutable_data, "torch_get_mutable_data_ptr") &&
           look_up(empty_strided, "aoti_torch_empty_strided") && look_up_dtypes();
}

// From the start, since PyTorch's threads may have run before `load` is first called.
std::atomic<bool> is_forked;
[[maybe_unused]] const int watches_forks = pthread_atfork(nullptr, nullptr, [] { is_forked = true; });

} // namespace

bool load() {
    if (library)
        return true;
    library = dlopen("libtorch_cpu.so", RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return false;
    look_up(get_num_threads, "_ZN2at15get_num_threadsEv"); // the stable name is younger
    has_threads = look_up(run_ranges, "torch_parallel_for");
    found_tensors = look_up_tensors();
    return true;
}

void *symbol(const char *name) {
    return dlsym(library, name);
}

int thread_count() {
    return get_num_threads ? std::clamp(get_num_threads(), 1, OSM_MAX_THREADS) : osm_context_threads(nullptr);
}

bool lends_threads() {
    return has_threads && !is_forked;
}

void parallel_for(void * /*user*/, size_t count, osm_task_fn *task, void *job) {
    struct Tasks {
        osm_task_fn *task;
        void *job;
    } tasks = {task, job};
    const auto run = [](int64_t begin, int64_t end, void *user) {
        const Tasks &given = *static_cast<Tasks *>(user);
        for (int64_t index = begin; index < end; index++)
            given.task(given.job, size_t(index));
    };
    run_ranges(0, int64_t(count), 1, run, &tasks); // which fails only if a task throws
}

bool has_tensors() {
    return found_tensors;
}

void Deleter::operator()(Tensor *tensor) const {
    delete_tensor(tensor);
}

osm_dtype dtype_of(Tensor *tensor) {
    int32_t code = 0;
    return get_dtype(tensor, &code) || size_t(code) >= std::size(dtypes_by_code) ? OSM_NO_DTYPE
                                                                                 : dtypes_by_code[code];
}

int64_t count_of(Tensor *tensor) {
    int64_t count = 0;
    return get_numel(tensor, &count) ? 0 : count;
}

const int64_t *shape_of(Tensor *tensor) {
    int64_t *shape = nullptr;
    return get_sizes(tensor, &shape) ? nullptr : shape;
}

int32_t code_of(osm_dtype dtype) {
    return dtype_codes[dtype];
}

bool describe(Tensor *tensor, bool is_written, osm_tensor &description) {
    int32_t device = 0;
    int64_t rank = 0, *shape = nullptr, *strides = nullptr;
    description.dtype = dtype_of(tensor);
    if (!description.dtype || get_device_type(tensor, &device) || device != cpu_device ||
        get_dim(tensor, &rank) || rank > OSM_MAX_RANK || get_sizes(tensor, &shape) ||
        get_strides(tensor, &strides))
        return false;
    description.device = {OSM_DEVICE_CPU, 0};
    description.rank = int32_t(rank);
    for (int axis = 0; axis < rank; axis++) {
        description.shape[axis] = shape[axis];
        description.strides[axis] = strides[axis];
    }
    int64_t offset = 0, held = 0;
    if (get_storage_offset(tensor, &offset) || get_storage_size(tensor, &held))
        return false;
    const size_t lead = size_t(offset) * osm_dtype_size(description.dtype), span = bytes_of(description);
    if (span > 0 && lead + span > size_t(held))
        return false;
    // A zero tensor's storage has a size, and starts at null.
    return !(is_written ? get_mutable_data : get_const_data)(tensor, &description.data) &&
           (span == 0 || uintptr_t(description.data) > lead);
}

size_t bytes_of(const osm_tensor &tensor) {
    size_t span = 1;
    for (int axis = 0; axis < tensor.rank; axis++) {
        if (tensor.shape[axis] == 0)
            return 0;
        span += size_t(tensor.shape[axis] - 1) * size_t(tensor.strides[axis]);
    }
    return span * osm_dtype_size(tensor.dtype);
}

Owned allocate(osm_tensor &layout) {
    Tensor *made = nullptr;
    if (empty_strided(layout.rank, layout.shape, layout.strides, dtype_codes[layout.dtype], cpu_device, 0,
                      &made))
        return nullptr;
    Owned tensor(made);
    if (get_mutable_data(made, &layout.data))
        return nullptr;
    ask_for_huge_pages(layout.data, bytes_of(layout));
    return tensor;
}

} // namespace binding::torch
