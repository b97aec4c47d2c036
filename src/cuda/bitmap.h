// A mask that has been read once, into bits, and the walk over what it selects.
//
// Positions are cut into tiles. A tile's count fits 32 bits, and the sums of them are int64, so no size of
// selection is special.
#ifndef OSM_CUDA_BITMAP_H
#define OSM_CUDA_BITMAP_H

#include "cuda/operand.h"
#include "cuda/scratch.h"

namespace osm_cuda {

constexpr int word_bits = 32, tile_positions = block_threads * word_bits;

struct Bitmap {
    int32_t device;
    int64_t positions, tiles;
    uint32_t
        *words; // a tile has one for each thread. This is the allocation, or null if there are no positions
    int64_t *ends; // how many are selected in each tile and all before it

    const int64_t *total() const {
        return tiles > 0 ? ends + tiles - 1 : nullptr;
    }

    OSM_ON_DEVICE int64_t before(int64_t tile) const {
        return tile > 0 ? ends[tile - 1] : 0;
    }
};

// The caller releases bitmap->words, unless this fails.
osm_status compare_to_bits(const Queue &queue, osm_view mask, const osm_predicate &predicate, Bitmap *bitmap);

// The one that build_selection left there.
Bitmap bitmap_of(const osm_selection *selection);

// A tile's selected positions, in shared memory. Threads that share such a list write neighbouring entries,
// none idles for a position that is left out, and only what is kept is ever read.
class Listed {
  public:
    // Returns how many of them have entries below `room`, the same on every thread.
    OSM_ON_DEVICE int fill(Block &block, const Bitmap &bitmap, int64_t tile, int64_t room) {
        const int64_t fitting = osm_min(bitmap.ends[tile], room) - bitmap.before(tile);
        if (fitting <= 0)
            return 0;
        const uint32_t *words = bitmap.words + tile * block_threads;
        block.scan([&](int thread) { return count_ones(words[thread]); },
                   [&](int thread, int entry) {
                       for (uint32_t word = words[thread]; word != 0; word &= word - 1)
                           places_[slot(entry++)] = uint16_t(thread * word_bits + lowest_one(word));
                   });
        return int(fitting);
    }

    OSM_ON_DEVICE int64_t position(int64_t tile, int entry) const {
        return tile * tile_positions + places_[slot(entry)];
    }

  private:
    // Under a dense mask, threads would otherwise start in the same two banks.
    static OSM_ON_DEVICE unsigned slot(int entry) {
        return unsigned(entry) + unsigned(entry) / word_bits;
    }

    uint16_t places_[tile_positions + tile_positions / word_bits];
};

template <typename Visit> struct EachSelected {
    static constexpr int batch = 4;

    using Shared = Listed;

    Bitmap bitmap;
    int64_t room;
    Visit visit;

    OSM_ON_DEVICE void operator()(Block &block, int64_t tile, Listed &listed) const {
        const int64_t before = bitmap.before(tile);
        const int count = listed.fill(block, bitmap, tile, room);
        if (count == 0)
            return;
        block.each([&](int thread) {
            const auto first = int(uint32_t(thread - before) % block_threads); // so warps store whole lines
            OSM_NO_UNROLL
            for (int next = first; next < count; next += batch * block_threads) {
                Positions<batch> entries = batch_from<batch>(0, next, count), positions;
                OSM_UNROLL
                for (int i = 0; i < batch; i++) {
                    positions[i] = listed.position(tile, int(entries[i]));
                    entries[i] += before;
                }
                visit(entries, positions);
            }
        });
    }
};

// Calls visit(entries, positions) on batches of the selected positions, with their numbers in the selection.
// Every entry is below `room`.
template <typename Visit>
osm_status for_each_selected(const Queue &queue, const Bitmap &bitmap, int64_t room, const Visit &visit) {
    return queue.for_each_block(bitmap.tiles, EachSelected<Visit>{bitmap, room, visit});
}

} // namespace osm_cuda

#endif
