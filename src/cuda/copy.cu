// The copy engine: rows in the widest units that their layout allows, and transpositions through tiles.
#include "cuda/pointwise.h"

namespace osm_cuda {
namespace {

struct Same {
    OSM_ON_DEVICE Element operator()(const Element &value) const {
        return value;
    }
};

template <int Width> osm_status copy_rows(const osm_context *context, std::array<osm_view, 2> views) {
    return on_device(context, views[0].device, [&](const Queue &queue) {
        OSM_CUDA_TRY((launch_groups<Width, Width>(queue, Same{}, views.data(), 2)));
        return launch_pointwise<1, Width, Width>(queue, Same{}, views.data());
    });
}

constexpr int tile_side(int width) {
    return width <= 4 ? 64 : 32;
}

// src is contiguous along `rows`, and dst along `columns`. Threads run along each side's own direction.
template <int Width> struct Transpose {
    static constexpr int side = tile_side(Width), at_once = block_threads / side, turns = side / at_once;

    struct Shared {
        Bits<Width> tile[side][side + (Width < 4 ? 4 / Width : 1)]; // spreads a column over the banks
    };

    Operand src, dst; // of the other axes
    int64_t rows, columns, src_column_step, dst_row_step, down, across;
    Divisor by_down, by_across;

    OSM_ON_DEVICE void operator()(Block &block, int64_t index, Shared &shared) const {
        const auto strip = int64_t(by_across.into(uint32_t(index)));
        const Positions<1> plane = {by_down.into(uint32_t(strip))};
        const int64_t row = (strip - plane[0] * down) * side, column = (index - strip * across) * side;
        const int height = int(osm_min(rows - row, side)), length = int(osm_min(columns - column, side));
        block.each([&](int thread) {
            const int x = thread % side, y = thread / side;
            const char *from = src.locate(plane)[0] + (row + x) * Width + (column + y) * src_column_step;
            Batch<Bits<Width>, turns> values = {};
            OSM_UNROLL
            for (int i = 0; i < turns; i++)
                if (x < height && y + i * at_once < length)
                    values[i] = *reinterpret_cast<const Bits<Width> *>(from + i * at_once * src_column_step);
            OSM_UNROLL
            for (int i = 0; i < turns; i++)
                shared.tile[y + i * at_once][x] = values[i];
        });
        block.each([&](int thread) {
            const int x = thread % side, y = thread / side;
            char *to = dst.locate(plane)[0] + (row + y) * dst_row_step + (column + x) * Width;
            OSM_UNROLL
            for (int i = 0; i < turns; i++)
                if (x < length && y + i * at_once < height)
                    *reinterpret_cast<Bits<Width> *>(to + i * at_once * dst_row_step) =
                        shared.tile[x][y + i * at_once];
        });
    }
};

// The axis that src is contiguous along, if that and dst's last are long enough for tiles. Otherwise -1.
int axis_to_transpose(const osm_view &src, const osm_view &dst) {
    constexpr int shortest = 16;
    const int last = dst.rank - 1;
    if (src.strides[last] == src.width || src.strides[last] == 0 || dst.strides[last] != dst.width ||
        dst.shape[last] < shortest || !rows_are_aligned(src, src.width) || !rows_are_aligned(dst, dst.width))
        return -1;
    for (int axis = 0; axis < last; axis++)
        if (src.strides[axis] == src.width && src.shape[axis] >= shortest)
            return axis;
    return -1;
}

Operand planes_of(osm_view view, int axis) {
    view.count /= view.shape[axis] * view.shape[view.rank - 1];
    view.shape[axis] = view.shape[view.rank - 1] = 1;
    return Operand::of(view);
}

template <int Width>
osm_status transpose(const osm_context *context, const osm_view &src, const osm_view &dst, int axis) {
    const int last = dst.rank - 1;
    const int64_t rows = dst.shape[axis], columns = dst.shape[last];
    const int64_t down = osm_ceil_div(rows, tile_side(Width)),
                  across = osm_ceil_div(columns, tile_side(Width));
    const Transpose<Width> work = {planes_of(src, axis), planes_of(dst, axis), rows, columns,
                                   src.strides[last],    dst.strides[axis],    down, across,
                                   Divisor::by(down),    Divisor::by(across)};
    return on_device(context, dst.device, [&](const Queue &queue) {
        return queue.for_each_block(dst.count / rows / columns * down * across, work);
    });
}

} // namespace

osm_status copy(const osm_context *context, osm_view *src, osm_view *dst) {
    if (dst->count == 0)
        return OSM_OK;
    osm_view *const views[] = {dst, src};
    osm_views_follow_first(views, 2);
    if (!src->is_constant)
        widen(dst, src);
    osm_views_merge(views, 2);
    const int axis = axis_to_transpose(*src, *dst);
    return with_width(dst->width, [&](auto width) {
        constexpr int Width = decltype(width)::value;
        return axis < 0 ? copy_rows<Width>(context, {*dst, *src})
                        : transpose<Width>(context, *src, *dst, axis);
    });
}

} // namespace osm_cuda
