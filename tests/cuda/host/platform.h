// Stands in for src/cuda/device/platform.h, and runs each kernel's threads one after the other on the host.
// So the engines' planning, index arithmetic and predicates are tested without a GPU. CUB and the runtime are
// not.
#ifndef OSM_CUDA_PLATFORM_H
#define OSM_CUDA_PLATFORM_H

#include "cuda/operand.h"

namespace osm_cuda {

inline osm_status count_devices(int *count) {
    *count = 1;
    return OSM_OK;
}

class Queue {
  public:
    Queue(const osm_context *, int32_t) {}

    template <typename Steps> osm_status run(Steps steps) {
        return steps();
    }

    // Backwards, since no kernel may rely on the order of its threads.
    template <typename Work> osm_status for_each(int64_t count, const Work &work) const {
        while (count-- > 0)
            work(count);
        return OSM_OK;
    }

    template <typename Work> osm_status for_each_tile(int64_t count, const Work &work) const {
        while (count-- > 0) {
            typename Work::Tile tile = {};
            for (int thread = 0; thread < tile_side * tile_rows_at_once; thread++)
                work.load(count, thread % tile_side, thread / tile_side, tile);
            for (int thread = 0; thread < tile_side * tile_rows_at_once; thread++)
                work.store(count, thread % tile_side, thread / tile_side, tile);
        }
        return OSM_OK;
    }

    template <typename Item, typename Test, typename Write>
    osm_status select(int64_t count, Item item, Test test, Write write, const int64_t **total) {
        for (int64_t position = 0; position < count; position++)
            if (test(position))
                write(total_++, item(position));
        *total = &total_;
        return OSM_OK;
    }

    osm_status read_now(const int64_t *total, int64_t *sum) const {
        *sum = *total;
        return OSM_OK;
    }

  private:
    int64_t total_ = 0;
};

} // namespace osm_cuda

#endif
