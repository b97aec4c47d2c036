// Stands in for src/cuda/device/platform.h, and runs each kernel's threads one after the other on the host.
// So every kernel is tested without a GPU, but for CUB's two prefix sums. The runtime is not.
#ifndef OSM_CUDA_PLATFORM_H
#define OSM_CUDA_PLATFORM_H

#include <cstdlib>
#include <numeric>

#include "cuda/support.h"

// A test may set these. An allocation, or a wait, then fails whenever its function returns anything but 0.
extern "C" {
OSM_API inline int (*allocation_fails)() = nullptr;
OSM_API inline int (*wait_fails)() = nullptr;
}

namespace osm_cuda {

inline int count_ones(uint32_t word) {
    return __builtin_popcount(word);
}

inline int lowest_one(uint32_t word) {
    return __builtin_ctz(word);
}

// Threads and blocks run backwards, and memory starts as junk, since no kernel may rely on either.
constexpr int junk = 0xa5;

class Block {
  public:
    template <typename Phase> void each(Phase phase) {
        for (int thread = block_threads; thread-- > 0;)
            phase(thread);
    }

    template <typename Step> void once(Step step) const {
        step();
    }

    template <typename Count, typename Then> int scan(Count count, Then then) {
        int before[block_threads + 1] = {};
        each([&](int thread) { before[thread + 1] = count(thread); });
        std::partial_sum(before, before + block_threads + 1, before);
        each([&](int thread) { then(thread, before[thread]); });
        return before[block_threads];
    }
};

template <typename Work> void run_block(int64_t index, const Work &work) {
    typename Work::Shared shared;
    std::memset(static_cast<void *>(&shared), junk, sizeof shared);
    Block block;
    work(block, index, shared);
}

inline osm_status count_devices(int *count) {
    *count = 1;
    return OSM_OK;
}

class Queue {
  public:
    template <typename Work> osm_status for_each_block(int64_t count, const Work &work) const {
        while (count-- > 0)
            run_block(count, work);
        return OSM_OK;
    }

    osm_status allocate(size_t bytes, void **memory) const {
        *memory = allocation_fails && allocation_fails() ? nullptr : std::malloc(bytes);
        if (!*memory) {
            host().set_error("there is no room for scratch memory");
            return OSM_ERR_NO_MEMORY;
        }
        std::memset(*memory, junk, bytes);
        return OSM_OK;
    }

    void release(void *memory) const {
        std::free(memory);
    }

    osm_status accumulate(int64_t *numbers, int64_t count) const {
        std::partial_sum(numbers, numbers + count, numbers);
        return OSM_OK;
    }

    osm_status refuse_capture(const char *) const {
        return OSM_OK;
    }

    osm_status read_now(const int64_t *number, int64_t *value) const {
        if (wait_fails && wait_fails()) {
            host().set_error("a wait failed");
            return OSM_ERR_DEVICE;
        }
        *value = *number;
        return OSM_OK;
    }
};

template <typename Steps> osm_status on_device(const osm_context *, int32_t, Steps steps) {
    return steps(Queue{});
}

} // namespace osm_cuda

#endif
