// Everything that touches the CUDA runtime or CUB.
#ifndef OSM_CUDA_PLATFORM_H
#define OSM_CUDA_PLATFORM_H

#include <algorithm>

#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/tabulate_output_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include "cuda/operand.h"

namespace osm_cuda {

inline osm_status check(cudaError_t error, const char *step) {
    if (error == cudaSuccess)
        return OSM_OK;
    cudaGetLastError(); // so that one which can be recovered from does not fail the next launch
    const char *cause = error == cudaErrorInsufficientDriver || error == cudaErrorStubLibrary
                            ? "there is no CUDA driver, or it is too old"
                        : error == cudaErrorNoDevice ? "there is no CUDA device"
                                                     : cudaGetErrorString(error);
    host().set_error("%s (%s, while %s)", cause, cudaGetErrorName(error), step);
    return error == cudaErrorMemoryAllocation ? OSM_ERR_NO_MEMORY : OSM_ERR_DEVICE;
}

inline osm_status count_devices(int *count) {
    return check(cudaGetDeviceCount(count), "counting devices");
}

template <typename Work> __global__ void each_index(int64_t count, const __grid_constant__ Work work) {
    const int64_t step = int64_t(gridDim.x) * blockDim.x;
    for (int64_t index = int64_t(blockIdx.x) * blockDim.x + threadIdx.x; index < count; index += step)
        work(index);
}

template <typename Work> __global__ void each_tile(int64_t count, const __grid_constant__ Work work) {
    __shared__ typename Work::Tile tile;
    for (int64_t index = blockIdx.x; index < count; index += gridDim.x) {
        work.load(index, int(threadIdx.x), int(threadIdx.y), tile);
        __syncthreads();
        work.store(index, int(threadIdx.x), int(threadIdx.y), tile);
        __syncthreads();
    }
}

template <typename Value> __global__ void put(Value *place, const __grid_constant__ Value value) {
    *place = value;
}

// Thrust's iterators copy their functor at every step. A large one would be copied on each thread's stack,
// so it is put in device memory, and this goes in its stead.
template <typename Functor> struct Pointed {
    const Functor *functor;

    template <typename... Arguments> OSM_ANYWHERE auto operator()(Arguments... arguments) const {
        return (*functor)(arguments...);
    }
};

template <typename Functor> constexpr bool is_large = sizeof(Functor) > 32;

template <typename Functor> auto light(const Functor &functor, const Functor *on_device) {
    if constexpr (is_large<Functor>)
        return Pointed<Functor>{on_device};
    else
        return functor;
}

// The caller's stream on one device. The thread's current device is as before once this is gone.
class Queue {
  public:
    Queue(const osm_context *context, int32_t device)
        : stream_(static_cast<cudaStream_t>(host().stream_of(context))), device_(device), before_(device) {}
    Queue(const Queue &) = delete;
    Queue &operator=(const Queue &) = delete;

    // Runs `steps`, which return a status, and then cleans up. The first failure is the one reported.
    template <typename Steps> osm_status run(Steps steps) {
        OSM_CUDA_TRY(check(cudaGetDevice(&before_), "reading the current device"));
        if (before_ != device_)
            OSM_CUDA_TRY(check(cudaSetDevice(device_), "changing device"));
        const osm_status status = steps();
        const cudaError_t freed = scratch_ ? cudaFreeAsync(scratch_, stream_) : cudaSuccess;
        const cudaError_t restored = before_ != device_ ? cudaSetDevice(before_) : cudaSuccess;
        if (status == OSM_OK)
            return check(freed != cudaSuccess ? freed : restored, "cleaning up");
        cudaGetLastError();
        return status;
    }

    template <typename Work> osm_status for_each(int64_t count, const Work &work) const {
        constexpr int threads = 256;
        each_index<<<blocks(osm_ceil_div(count, threads)), threads, 0, stream_>>>(count, work);
        return check(cudaGetLastError(), "launching a kernel");
    }

    template <typename Work> osm_status for_each_tile(int64_t count, const Work &work) const {
        each_tile<<<blocks(count), dim3(tile_side, tile_rows_at_once), 0, stream_>>>(count, work);
        return check(cudaGetLastError(), "launching a transposition");
    }

    // Calls write(k, item(i)) for the k-th i that passes `test`, in a single pass. *total, on the device,
    // receives their number, and lasts until `run` ends.
    template <typename Item, typename Test, typename Write>
    osm_status select(int64_t count, Item item, Test test, Write write, const int64_t **total) {
        struct alignas(256) Head {
            int64_t total;
            Test test;
            Write write;
        };
        size_t bytes = 0;
        Head *head = nullptr;
        // CUB is asked twice: for its size, and then to run.
        const auto call_cub = [&] {
            const thrust::counting_iterator<int64_t> positions(0);
            const auto flags = light(test, head ? &head->test : nullptr);
            auto writer = light(write, head ? &head->write : nullptr);
            return cub::DeviceSelect::Flagged(
                head ? head + 1 : nullptr, bytes, thrust::make_transform_iterator(positions, item),
                thrust::make_transform_iterator(positions, flags),
                thrust::tabulate_output_iterator<decltype(writer), thrust::use_default, int64_t>(writer),
                head ? &head->total : nullptr, count, stream_);
        };
        OSM_CUDA_TRY(check(call_cub(), "sizing scratch memory"));
        // Stream-ordered memory can be captured in a graph.
        OSM_CUDA_TRY(
            check(cudaMallocAsync(&head, sizeof *head + bytes, stream_), "allocating scratch memory"));
        *total = scratch_ = &head->total;
        if constexpr (is_large<Test>)
            put<<<1, 1, 0, stream_>>>(&head->test, test);
        if constexpr (is_large<Write>)
            put<<<1, 1, 0, stream_>>>(&head->write, write);
        OSM_CUDA_TRY(check(cudaGetLastError(), "launching a kernel"));
        return check(call_cub(), "selecting");
    }

    // Waits for the stream, and brings a total to the host.
    osm_status read_now(const int64_t *total, int64_t *sum) const {
        OSM_CUDA_TRY(check(cudaMemcpyAsync(sum, total, sizeof *sum, cudaMemcpyDeviceToHost, stream_),
                           "reading a count"));
        return check(cudaStreamSynchronize(stream_), "waiting for a count");
    }

  private:
    static unsigned blocks(int64_t wanted) {
        return unsigned(std::clamp<int64_t>(wanted, 1, INT32_MAX));
    }

    cudaStream_t stream_;
    int device_, before_;
    int64_t *scratch_ = nullptr;
};

} // namespace osm_cuda

#endif
