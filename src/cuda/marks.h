// A mask that has been read once, into bits, and the walk over what it selects.
//
// Positions are cut into tiles. A tile's count fits 32 bits, and the sums of them are int64, so no size of
// selection is special.
#ifndef OSM_CUDA_MARKS_H
#define OSM_CUDA_MARKS_H

#include "cuda/operand.h"
#include "cuda/scratch.h"

namespace osm_cuda {

constexpr int word_bits = 32, tile_positions = block_threads * word_bits;

struct Marks {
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

// The caller releases marks->words, unless this fails.
osm_status mark(const Queue &queue, osm_view mask, const osm_predicate &predicate, Marks *marks);

// Those that scan left there.
Marks marks_of(const osm_selection *selection);

// A block lists its tile's selected positions, and its threads then share the list. So they write
// neighbouring entries, none idles for a position that is left out, and only what is kept is ever read.
template <typename Visit> struct EachSelected {
    static constexpr int batch = 4;

    struct Shared {
        uint16_t listed[tile_positions + tile_positions / word_bits];
    };

    Marks marks;
    int64_t room;
    Visit visit;

    OSM_ON_DEVICE void operator()(Block &block, int64_t tile, Shared &shared) const {
        const int64_t before = marks.before(tile), fitting = osm_min(marks.ends[tile], room) - before;
        if (fitting <= 0)
            return;
        const uint32_t *words = marks.words + tile * block_threads;
        block.scan([&](int thread) { return count_ones(words[thread]); },
                   [&](int thread, int entry) {
                       for (uint32_t word = words[thread]; word != 0; word &= word - 1)
                           shared.listed[slot(entry++)] = uint16_t(thread * word_bits + lowest_one(word));
                   });
        block.each([&](int thread) {
            OSM_NO_UNROLL
            for (int next = thread; next < int(fitting); next += batch * block_threads) {
                Positions<batch> entries = batch_from<batch>(0, next, int(fitting)), positions;
                OSM_UNROLL
                for (int i = 0; i < batch; i++) {
                    positions[i] = tile * tile_positions + shared.listed[slot(int(entries[i]))];
                    entries[i] += before;
                }
                visit(entries, positions);
            }
        });
    }

  private:
    // Under a dense mask, threads would otherwise start in the same two banks.
    static OSM_ON_DEVICE unsigned slot(int entry) {
        return unsigned(entry) + unsigned(entry) / word_bits;
    }
};

// Calls visit(entries, positions) on batches of the selected positions, with their numbers in the selection.
// Every entry is below `room`.
template <typename Visit>
osm_status for_each_selected(const Queue &queue, const Marks &marks, int64_t room, const Visit &visit) {
    return queue.for_each_block(marks.tiles, EachSelected<Visit>{marks, room, visit});
}

} // namespace osm_cuda

#endif
