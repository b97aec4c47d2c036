// The compact engine's first step: a mask becomes bits, and a count for each tile.
#include "cuda/bitmap.h"
#include "kernels/bodies/range_test.h"

namespace osm_cuda {
namespace {

// A bit for each of four bytes that is 0.
OSM_ON_DEVICE uint32_t zero_bytes(uint32_t bytes) {
    return (~(((bytes & 0x7f7f7f7f) + 0x7f7f7f7f) | bytes) & 0x80808080) * 0x00204081 >> 28;
}

// Neighbouring threads test neighbouring groups of elements, and each then gathers a word of the results.
template <osm_dtype Dtype, int Lanes> struct CompareToBits {
    static constexpr int width = OSM_WIDTH_OF(Dtype), groups_per_word = word_bits / Lanes;
    static constexpr int batch = Lanes == 1 && width <= 4 ? 8 : groups_per_word < 4 ? groups_per_word : 4;

    using Passes = std::conditional_t<(Lanes > 8), uint16_t, uint8_t>; // a bit for each lane

    struct alignas(Lanes == 1 ? 16 : groups_per_word * sizeof(Passes)) WordOfPasses {
        Passes groups[groups_per_word];
    };

    struct Shared {
        WordOfPasses words[block_threads];
    };

    Bitmap bitmap;
    int64_t first_tile;
    Operand mask;
    osm_predicate predicate;

    OSM_ON_DEVICE void operator()(Block &block, int64_t index, Shared &shared) const {
        const int64_t tile = first_tile + index;
        const int length = int(osm_min(bitmap.positions - tile * tile_positions, tile_positions));
        block.each([&](int thread) {
            OSM_NO_UNROLL
            for (int next = thread; next < length / Lanes; next += batch * block_threads) {
                const auto values = mask.load<width, Lanes>(
                    batch_from<batch>(tile * (tile_positions / Lanes), next, length / Lanes));
                OSM_UNROLL
                for (int i = 0; i < batch; i++)
                    reinterpret_cast<Passes *>(shared.words)[next + i * block_threads] = test(values[i]);
            }
        });
        const int selected = block.scan(
            [&](int thread) {
                const int used = length - thread * word_bits;
                const uint32_t word = used > 0 ? gathered(shared.words[thread], used) : 0;
                bitmap.words[tile * block_threads + thread] = word;
                return count_ones(word);
            },
            [](int, int) {});
        block.once([&] { bitmap.ends[tile] = selected; });
    }

  private:
    OSM_ON_DEVICE Passes test(const Bits<width * Lanes> &group) const {
        uint32_t passes = 0;
        if constexpr (width == 1 && Lanes > 1) {
            if (predicate.integer.low == 0 && predicate.integer.span == 0) {
                OSM_UNROLL
                for (int i = 0; i < Lanes / 4; i++)
                    passes |= zero_bytes(group.words[i]) << 4 * i;
                return Passes(passes);
            }
        }
        OSM_UNROLL
        for (int lane = 0; lane < Lanes; lane++)
            passes |= uint32_t(is_in_range(group.bytes() + lane * width)) << lane;
        return Passes(passes);
    }

    // A complex element is only ever tested for zero.
    OSM_ON_DEVICE bool is_in_range(const char *element) const {
        if constexpr (Dtype == OSM_COMPLEX64 || Dtype == OSM_COMPLEX128)
            return osm_is_in_range(element, &predicate, osm_part_dtype(Dtype)) &&
                   osm_is_in_range(element + width / 2, &predicate, osm_part_dtype(Dtype));
        else
            return osm_is_in_range(element, &predicate, Dtype);
    }

    OSM_ON_DEVICE uint32_t gathered(const WordOfPasses passes, int used) const {
        uint32_t word = 0;
        OSM_UNROLL
        for (int i = 0; i < groups_per_word; i++)
            word |= uint32_t(passes.groups[i]) << i * Lanes;
        return (predicate.negate ? ~word : word) & (used < word_bits ? (1U << used) - 1 : ~0U);
    }
};

// 16 bytes at a time if the layout allows, except in a last tile that ends within such a group.
template <osm_dtype Dtype>
osm_status compare_as(const Queue &queue, const osm_view &mask, const osm_predicate &predicate,
                      const Bitmap &bitmap) {
    constexpr int lanes = OSM_MAX_WIDTH / OSM_WIDTH_OF(Dtype);
    const bool is_even = mask.shape[mask.rank - 1] % lanes == 0;
    const int64_t grouped = lanes == 1 || !can_group(mask, lanes) ? 0
                            : is_even                             ? bitmap.tiles
                            : mask.rank == 1                      ? bitmap.tiles - 1
                                                                  : 0;
    if (grouped > 0)
        OSM_CUDA_TRY(queue.for_each_block(
            grouped, CompareToBits<Dtype, lanes>{bitmap, 0, Operand::of(mask, lanes), predicate}));
    return queue.for_each_block(bitmap.tiles - grouped,
                                CompareToBits<Dtype, 1>{bitmap, grouped, Operand::of(mask), predicate});
}

osm_status compare_tiles(const Queue &queue, const osm_view &mask, const osm_predicate &predicate,
                         const Bitmap &bitmap) {
    switch (mask.dtype) {
    case OSM_BOOL:
    case OSM_INT8:
    case OSM_UINT8: return compare_as<OSM_UINT8>(queue, mask, predicate, bitmap);
    case OSM_INT16:
    case OSM_UINT16: return compare_as<OSM_UINT16>(queue, mask, predicate, bitmap);
    case OSM_INT32:
    case OSM_UINT32: return compare_as<OSM_UINT32>(queue, mask, predicate, bitmap);
    case OSM_INT64:
    case OSM_UINT64: return compare_as<OSM_UINT64>(queue, mask, predicate, bitmap);
    case OSM_FP16: return compare_as<OSM_FP16>(queue, mask, predicate, bitmap);
    case OSM_BF16: return compare_as<OSM_BF16>(queue, mask, predicate, bitmap);
    case OSM_FP32: return compare_as<OSM_FP32>(queue, mask, predicate, bitmap);
    case OSM_FP64: return compare_as<OSM_FP64>(queue, mask, predicate, bitmap);
    case OSM_COMPLEX64: return compare_as<OSM_COMPLEX64>(queue, mask, predicate, bitmap);
    case OSM_COMPLEX128: return compare_as<OSM_COMPLEX128>(queue, mask, predicate, bitmap);
    default: return refuse_uncovered();
    }
}

} // namespace

osm_status compare_to_bits(const Queue &queue, osm_view mask, const osm_predicate &predicate,
                           Bitmap *bitmap) {
    *bitmap = {mask.device, mask.count, osm_ceil_div(mask.count, tile_positions)};
    if (mask.count == 0)
        return OSM_OK;
    osm_view *const views[] = {&mask};
    osm_views_merge(views, 1);
    Scratch scratch(queue);
    OSM_CUDA_TRY(scratch.allocate(size_t(bitmap->tiles) * (tile_positions / 8 + sizeof *bitmap->ends)));
    bitmap->words = scratch.as<uint32_t>();
    bitmap->ends = reinterpret_cast<int64_t *>(bitmap->words + bitmap->tiles * block_threads);
    OSM_CUDA_TRY(compare_tiles(queue, mask, predicate, *bitmap));
    if (bitmap->tiles > 1)
        OSM_CUDA_TRY(queue.accumulate(bitmap->ends, bitmap->tiles));
    scratch.keep();
    return OSM_OK;
}

// They lie in the room that the CPU has for a short mask's bits.
static_assert(sizeof(Bitmap) <= sizeof(osm_selection::small_bits));

Bitmap bitmap_of(const osm_selection *selection) {
    Bitmap bitmap;
    std::memcpy(&bitmap, selection->small_bits, sizeof bitmap);
    return bitmap;
}

// The host waits for the count here.
osm_status build_selection(const osm_context *context, osm_view *, osm_view *mask,
                           const osm_predicate *predicate, int, osm_selection *selection) {
    return on_device(context, mask->device, [&](const Queue &queue) {
        Bitmap bitmap;
        OSM_CUDA_TRY(queue.refuse_capture("this call waits for a count"));
        OSM_CUDA_TRY(compare_to_bits(queue, *mask, *predicate, &bitmap));
        Scratch scratch(queue, bitmap.words);
        selection->count = 0;
        if (bitmap.total())
            OSM_CUDA_TRY(queue.read_now(bitmap.total(), &selection->count));
        std::memcpy(selection->small_bits, &bitmap, sizeof bitmap);
        scratch.keep();
        return OSM_OK;
    });
}

void release(const osm_context *context, osm_selection *selection) {
    const Bitmap bitmap = bitmap_of(selection);
    on_device(context, bitmap.device, [&](const Queue &queue) {
        queue.release(bitmap.words);
        return OSM_OK;
    });
}

} // namespace osm_cuda
