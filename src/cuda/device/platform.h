// What the engines need of a GPU. Only this folder touches the CUDA runtime or CUB.
#ifndef OSM_CUDA_PLATFORM_H
#define OSM_CUDA_PLATFORM_H

#include <cub/block/block_scan.cuh>

#include "cuda/support.h"

namespace osm_cuda {

OSM_ON_DEVICE int count_ones(uint32_t word) {
    return __popc(word);
}

OSM_ON_DEVICE int lowest_one(uint32_t word) {
    return __ffs(int(word)) - 1;
}

// The threads of one block. A kernel is a series of phases, and each sees what the earlier ones wrote.
class Block {
  public:
    template <typename Phase> OSM_ON_DEVICE void each(Phase phase) {
        begin_phase();
        phase(int(threadIdx.x));
    }

    // On one thread, which may be ahead of the others.
    template <typename Step> OSM_ON_DEVICE void once(Step step) const {
        if (threadIdx.x == 0)
            step();
    }

    // Calls then(thread, the sum of count(t) over the threads t before it), and returns the sum over all.
    template <typename Count, typename Then> OSM_ON_DEVICE int scan(Count count, Then then) {
        using Scan = cub::BlockScan<int, block_threads, cub::BLOCK_SCAN_WARP_SCANS>;
        __shared__ typename Scan::TempStorage storage;
        begin_phase();
        int before = 0, total = 0;
        Scan(storage).ExclusiveSum(count(int(threadIdx.x)), before, total);
        then(int(threadIdx.x), before);
        return total;
    }

  private:
    OSM_ON_DEVICE void begin_phase() {
        if (has_begun_)
            __syncthreads();
        has_begun_ = true;
    }

    bool has_begun_ = false;
};

template <typename Work>
__global__ void __launch_bounds__(block_threads) each_block(const __grid_constant__ Work work) {
    __shared__ typename Work::Shared shared;
    Block block;
    work(block, int64_t(blockIdx.x), shared);
}

osm_status check(cudaError_t error, const char *step);

osm_status count_devices(int *count);

// The caller's stream, on a device that is current from `enter` until the queue is gone.
class Queue {
  public:
    Queue(const osm_context *context, int32_t device)
        : stream_(static_cast<cudaStream_t>(host().stream_of(context))), device_(device) {}
    Queue(const Queue &) = delete;
    Queue &operator=(const Queue &) = delete;
    ~Queue();

    osm_status enter();

    // Calls work(block, index, shared memory) for each index below count, in any order.
    template <typename Work> osm_status for_each_block(int64_t count, const Work &work) const {
        if (count == 0)
            return OSM_OK;
        if (count > INT32_MAX) // which is 2^39 elements or more
            return refuse_uncovered();
        each_block<<<unsigned(count), block_threads, 0, stream_>>>(work);
        return check(cudaGetLastError(), "launching a kernel");
    }

    // These follow the stream's order, and so can be captured in a graph. On a device without memory pools,
    // release waits for the stream instead, and allocate refuses a capture.
    osm_status allocate(size_t bytes, void **memory) const;
    void release(void *memory) const;

    // Adds to each number all those before it.
    osm_status accumulate(int64_t *numbers, int64_t count) const;

    // A wait would spoil a graph that is being captured, so it is refused before anything is queued.
    osm_status refuse_capture(const char *reason) const;

    // Waits for the stream, and brings a number to the host.
    osm_status read_now(const int64_t *number, int64_t *value) const;

  private:
    cudaStream_t stream_;
    int device_;
    bool has_switched_ = false;
    struct CUctx_st *context_before_ = nullptr;
};

template <typename Steps> osm_status on_device(const osm_context *context, int32_t device, Steps steps) {
    Queue queue(context, device);
    OSM_CUDA_TRY(queue.enter());
    return steps(queue);
}

} // namespace osm_cuda

#endif
