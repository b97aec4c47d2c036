// Device memory that is given back, in the stream's order, on every way out of a scope.
#ifndef OSM_CUDA_SCRATCH_H
#define OSM_CUDA_SCRATCH_H

#include "platform.h"

namespace osm_cuda {

class Scratch {
  public:
    explicit Scratch(const Queue &queue, void *memory = nullptr) : queue_(queue), memory_(memory) {}
    Scratch(const Scratch &) = delete;
    Scratch &operator=(const Scratch &) = delete;

    ~Scratch() {
        queue_.release(memory_);
    }

    osm_status allocate(size_t bytes) {
        return queue_.allocate(bytes, &memory_);
    }

    template <typename Item> Item *as() const {
        return static_cast<Item *>(memory_);
    }

    // Leaves the release to someone else.
    void keep() {
        memory_ = nullptr;
    }

  private:
    const Queue &queue_;
    void *memory_;
};

} // namespace osm_cuda

#endif
