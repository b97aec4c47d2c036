// The compact engine's second step, for single elements: packing, listing and expanding by the bitmap.
#include "cuda/bitmap.h"

namespace osm_cuda {
namespace {

template <int Width> struct Pack {
    Operand src, dst;

    template <int Size>
    OSM_ON_DEVICE void operator()(const Positions<Size> &entries, const Positions<Size> &positions) const {
        dst.store<Width>(entries, src.load<Width>(positions));
    }
};

// The usual case needs fewer registers, so more threads are in flight.
template <int Width> struct PackFlat {
    const Bits<Width> *src;
    Bits<Width> *dst;

    template <int Size>
    OSM_ON_DEVICE void operator()(const Positions<Size> &entries, const Positions<Size> &positions) const {
        Batch<Bits<Width>, Size> values;
        OSM_UNROLL
        for (int i = 0; i < Size; i++)
            values[i] = src[positions[i]];
        OSM_UNROLL
        for (int i = 0; i < Size; i++)
            dst[entries[i]] = values[i];
    }
};

template <int Width> struct Unpack {
    Operand packed, dst;

    template <int Size>
    OSM_ON_DEVICE void operator()(const Positions<Size> &entries, const Positions<Size> &positions) const {
        dst.store<Width>(positions, packed.load<Width>(entries));
    }
};

template <typename Index> struct List {
    Operand dst;

    template <int Size>
    OSM_ON_DEVICE void operator()(const Positions<Size> &entries, const Positions<Size> &positions) const {
        const auto places = dst.locate(entries);
        OSM_UNROLL
        for (int i = 0; i < Size; i++)
            *reinterpret_cast<Index *>(places[i]) = Index(positions[i]);
    }
};

// Each position's indices in a shape, as a row of int64. A thread keeps to one axis, so that neighbouring
// threads write neighbouring cells.
template <typename Index> struct Spell {
    using Shared = Listed;

    Bitmap bitmap;
    int64_t room;
    char *dst;
    int64_t row_step, column_step;
    int rank;
    struct Axis {
        Index size;
        Divisor by_size, by_stride;
    } axes[OSM_MAX_RANK];

    OSM_ON_DEVICE void operator()(Block &block, int64_t tile, Listed &listed) const {
        const int64_t before = bitmap.before(tile);
        const int count = listed.fill(block, bitmap, tile, room), rows_at_once = block_threads / rank;
        block.each([&](int thread) {
            const int row = thread / rank, column = thread % rank;
            const Axis axis = axes[column];
            char *cell = dst + (before + row) * row_step + column * column_step;
            for (int entry = row; row < rows_at_once && entry < count; entry += rows_at_once) {
                const Index steps = axis.by_stride.into(Index(listed.position(tile, entry)));
                *reinterpret_cast<int64_t *>(cell + (entry - row) * row_step) =
                    int64_t(steps - axis.by_size.into(steps) * axis.size);
            }
        });
    }
};

// Threads follow the positions here, so that dst is written once, and in whole lines.
template <int Width> struct Expand {
    static constexpr int batch = 4;

    struct Shared {
        struct alignas(8) {
            uint32_t bits;
            int before;
        } words[block_threads];
    };

    Bitmap bitmap;
    int64_t room; // at least 1
    Operand packed, fallback, dst;

    OSM_ON_DEVICE void operator()(Block &block, int64_t tile, Shared &shared) const {
        const int64_t before = bitmap.before(tile), base = tile * tile_positions;
        const uint32_t *words = bitmap.words + tile * block_threads;
        block.scan([&](int thread) { return count_ones(words[thread]); },
                   [&](int thread, int entry) {
                       shared.words[thread] = {words[thread], entry};
                   });
        const int length = int(osm_min(bitmap.positions - base, tile_positions));
        block.each([&](int thread) {
            OSM_NO_UNROLL
            for (int next = thread; next < length; next += batch * block_threads)
                move(batch_from<batch>(base, next, length), before, shared);
        });
    }

  private:
    OSM_ON_DEVICE void move(const Positions<batch> &positions, int64_t before, const Shared &shared) const {
        Positions<batch> entries;
        Batch<bool, batch> is_taken;
        OSM_UNROLL
        for (int i = 0; i < batch; i++) {
            const uint32_t place = uint32_t(positions[i]) % tile_positions, bit = 1U << place % word_bits;
            const auto word = shared.words[place / word_bits];
            const int64_t entry = before + (word.before + count_ones(word.bits & (bit - 1)));
            is_taken[i] = (word.bits & bit) != 0 && entry < room;
            entries[i] = entry < room ? entry : 0;
        }
        const auto taken = packed.load<Width>(entries);
        auto values = fallback.load<Width>(positions);
        OSM_UNROLL
        for (int i = 0; i < batch; i++)
            if (is_taken[i])
                values[i] = taken[i];
        dst.store<Width>(positions, values);
    }
};

// Stores the count, and pads what the selection left of the values.
struct Finish {
    struct Shared {};

    const int64_t *total; // null if it is `known`
    int64_t known;
    void *count;
    int count_width;
    Operand values, padding;
    int64_t padded_room;

    OSM_ON_DEVICE void operator()(Block &block, int64_t tile, Shared &) const {
        const int64_t selected = total ? *total : known, base = tile * tile_positions;
        block.each([&](int thread) {
            if (tile == 0 && thread == 0 && count_width == 4)
                *static_cast<int32_t *>(count) = int32_t(selected);
            if (tile == 0 && thread == 0 && count_width == 8)
                *static_cast<int64_t *>(count) = selected;
            const int64_t end = osm_min(base + tile_positions, padded_room);
            for (int64_t entry = osm_max(base, selected) + thread; entry < end; entry += block_threads)
                values.store<any_width>(Positions<1>{entry}, {padding.constant});
        });
    }
};

int64_t room_in(const osm_view *view) {
    return view ? view->count : 0;
}

osm_status pack(const Queue &queue, const Bitmap &bitmap, int64_t room, const osm_view *src,
                const osm_view *dst) {
    if (room == 0 || bitmap.tiles == 0)
        return OSM_OK;
    const Operand from = Operand::of(*src), to = Operand::of(*dst);
    return with_width(src->width, [&](auto width) {
        constexpr int Width = decltype(width)::value;
        if (from.is_flat() && to.is_flat())
            return for_each_selected(queue, bitmap, room,
                                     PackFlat<Width>{reinterpret_cast<const Bits<Width> *>(from.data),
                                                     reinterpret_cast<Bits<Width> *>(to.data)});
        return for_each_selected(queue, bitmap, room, Pack<Width>{from, to});
    });
}

osm_status list(const Queue &queue, const Bitmap &bitmap, int64_t room, const osm_view *dst) {
    if (room == 0)
        return OSM_OK;
    return dst->width == 4 ? for_each_selected(queue, bitmap, room, List<int32_t>{Operand::of(*dst)})
                           : for_each_selected(queue, bitmap, room, List<int64_t>{Operand::of(*dst)});
}

template <typename Index>
osm_status spell(const Queue &queue, const Bitmap &bitmap, const osm_view &shape, const osm_view &dst) {
    Spell<Index> work = {bitmap, dst.shape[0], dst.data, dst.strides[0], dst.strides[1], shape.rank};
    int64_t stride = 1;
    for (int axis = shape.rank - 1; axis >= 0; stride *= shape.shape[axis--])
        work.axes[axis] = {Index(shape.shape[axis]), Divisor::by(shape.shape[axis]), Divisor::by(stride)};
    return queue.for_each_block(bitmap.tiles, work);
}

} // namespace

osm_status select_into(const osm_context *context, osm_view *src, osm_view *mask,
                       const osm_predicate *predicate, const osm_buffers *buffers) {
    return on_device(context, mask->device, [&](const Queue &queue) {
        Bitmap bitmap;
        OSM_CUDA_TRY(compare_to_bits(queue, *mask, *predicate, &bitmap));
        const Scratch scratch(queue, bitmap.words);
        OSM_CUDA_TRY(pack(queue, bitmap, room_in(buffers->values), src, buffers->values));
        OSM_CUDA_TRY(list(queue, bitmap, room_in(buffers->positions), buffers->positions));
        Finish finish = {bitmap.total()};
        if (buffers->count) {
            finish.count = buffers->count->data;
            finish.count_width = osm_width(buffers->count->dtype);
        }
        if (room_in(buffers->padding) > 0) {
            finish.values = Operand::of(*buffers->values);
            finish.padding = Operand::of(*buffers->padding);
            finish.padded_room = buffers->padding->count;
        }
        return queue.for_each_block(
            osm_max(osm_ceil_div(finish.padded_room, tile_positions), buffers->count != nullptr), finish);
    });
}

osm_status compress(const osm_context *context, const osm_selection *selection, osm_view *src,
                    osm_view *values, osm_view *positions) {
    const Bitmap bitmap = bitmap_of(selection);
    return on_device(context, bitmap.device, [&](const Queue &queue) {
        OSM_CUDA_TRY(pack(queue, bitmap, values ? selection->count : 0, src, values));
        return list(queue, bitmap, positions ? selection->count : 0, positions);
    });
}

osm_status list_coordinates(const osm_context *context, const osm_selection *selection, osm_view *shape,
                            osm_view *dst) {
    if (dst->count == 0)
        return OSM_OK;
    const Bitmap bitmap = bitmap_of(selection);
    return on_device(context, dst->device, [&](const Queue &queue) {
        return shape->rank == 1           ? list(queue, bitmap, dst->count, dst)
               : shape->count > INT32_MAX ? spell<uint64_t>(queue, bitmap, *shape, *dst)
                                          : spell<uint32_t>(queue, bitmap, *shape, *dst);
    });
}

osm_status expand(const osm_context *context, const osm_selection *selection, osm_view *packed,
                  osm_view *fallback, osm_view *dst) {
    if (selection->count == 0)
        return fallback->data == dst->data ? OSM_OK : copy(context, fallback, dst);
    const Bitmap bitmap = bitmap_of(selection);
    return on_device(context, dst->device, [&](const Queue &queue) {
        return with_width(dst->width, [&](auto width) {
            if (fallback->data == dst->data)
                return for_each_selected(
                    queue, bitmap, selection->count,
                    Unpack<decltype(width)::value>{Operand::of(*packed), Operand::of(*dst)});
            return queue.for_each_block(
                bitmap.tiles, Expand<decltype(width)::value>{bitmap, selection->count, Operand::of(*packed),
                                                             Operand::of(*fallback), Operand::of(*dst)});
        });
    });
}

osm_status store_count(const osm_context *context, int64_t count, const osm_tensor *tensor) {
    return on_device(context, tensor->device.index, [&](const Queue &queue) {
        return queue.for_each_block(1, Finish{nullptr, count, tensor->data, osm_width(tensor->dtype)});
    });
}

} // namespace osm_cuda
