// The compact engine's second step, for whole rows. They may be few and long, so their offsets are listed
// first, and the threads then share the packed side.
#include "cuda/bitmap.h"

namespace osm_cuda {
namespace {

struct ListOffsets {
    Operand rows;
    int64_t *offsets;

    template <int Size>
    OSM_ON_DEVICE void operator()(const Positions<Size> &entries, const Positions<Size> &positions) const {
        const auto places = rows.locate(positions);
        OSM_UNROLL
        for (int i = 0; i < Size; i++)
            offsets[entries[i]] = places[i] - rows.data;
    }
};

// All three operands have the packed shape. `whole` stays in its first row, and `offsets` moves it from
// there.
template <int Width> struct MoveRows {
    static constexpr int batch = 4, per_block = batch * block_threads;

    struct Shared {};

    bool packs;
    int64_t count;
    Operand packed, whole, offsets;

    OSM_ON_DEVICE void operator()(Block &block, int64_t index, Shared &) const {
        const int64_t base = index * per_block;
        const int end = int(osm_min(count - base, per_block));
        block.each([&](int thread) {
            if (thread >= end)
                return;
            const auto positions = batch_from<batch>(base, thread, end);
            const auto listed = offsets.locate(positions);
            auto places = whole.locate(positions);
            OSM_UNROLL
            for (int i = 0; i < batch; i++)
                places[i] += *reinterpret_cast<const int64_t *>(listed[i]);
            if (packs)
                packed.store<Width>(positions, whole.read<Width>(places));
            else
                whole.write<Width>(places, packed.load<Width>(positions));
        });
    }
};

// `packed`'s shape over other memory, with no strides yet.
osm_view shaped_like(osm_view packed, void *data, int width) {
    packed.data = static_cast<char *>(data);
    packed.width = width;
    std::memset(packed.strides, 0, sizeof packed.strides);
    return packed;
}

osm_status move_rows(const Queue &queue, const osm_selection *selection, bool packs, const osm_view &all,
                     int first, int axes, osm_view packed) {
    osm_view rows;
    osm_view_part(&rows, &all, first, first + axes);
    Scratch listed(queue);
    OSM_CUDA_TRY(listed.allocate(size_t(selection->count) * sizeof(int64_t)));
    OSM_CUDA_TRY(for_each_selected(queue, bitmap_of(selection), selection->count,
                                   ListOffsets{Operand::of(rows), listed.as<int64_t>()}));

    osm_view whole = shaped_like(packed, all.data, all.width),
             offsets = shaped_like(packed, listed.as<void>(), sizeof(int64_t));
    offsets.strides[first] = offsets.width;
    for (int axis = 0; axis < packed.rank; axis++)
        if (axis != first)
            whole.strides[axis] = all.strides[axis < first ? axis : axis + axes - 1];
    osm_view *const views[] = {&packed, &whole, &offsets};
    osm_views_follow_first(views, 3);
    int64_t row_bits = OSM_MAX_WIDTH;
    for (int axis = 0; axis < axes; axis++)
        row_bits |= rows.strides[axis];
    widen(&packed, &whole, int(row_bits & -row_bits));
    offsets = columns_of(offsets, 0, packed.shape[packed.rank - 1]);

    return with_width(packed.width, [&](auto width) {
        using Work = MoveRows<decltype(width)::value>;
        return queue.for_each_block(
            osm_ceil_div(packed.count, Work::per_block),
            Work{packs, packed.count, Operand::of(packed), Operand::of(whole), Operand::of(offsets)});
    });
}

} // namespace

osm_status compress_rows(const osm_context *context, const osm_selection *selection, osm_view *src, int first,
                         int axes, osm_view *dst) {
    if (dst->count == 0)
        return OSM_OK;
    if (dst->count == selection->count) // a row is one element
        return compress(context, selection, src, dst, nullptr);
    return on_device(context, dst->device, [&](const Queue &queue) {
        return move_rows(queue, selection, true, *src, first, axes, *dst);
    });
}

osm_status expand_rows(const osm_context *context, const osm_selection *selection, osm_view *packed,
                       osm_view *fill, int first, int axes, osm_view *dst) {
    if (packed->count == 0)
        return copy(context, fill, dst);
    if (packed->count == selection->count) // a row is one element
        return expand(context, selection, packed, fill, dst);
    const osm_view all = *dst; // which copy rearranges
    OSM_CUDA_TRY(copy(context, fill, dst));
    return on_device(context, all.device, [&](const Queue &queue) {
        return move_rows(queue, selection, false, all, first, axes, *packed);
    });
}

} // namespace osm_cuda
