// The copy engine: rows in the widest units that their layout allows, and transpositions through tiles.
#include "platform.h"

namespace osm_cuda {
namespace {

template <int Width> struct Copy {
    Operand src, dst;

    OSM_ANYWHERE void operator()(int64_t position) const {
        move_bits<Width>(src.data ? src.at(position) : src.constant.bytes, dst.at(position));
    }
};

// src is contiguous along `rows`, and dst along `columns`. Threads run along each side's own direction.
template <int Width> struct Transpose {
    using Tile = Bits<Width>[tile_side][tile_side + 1]; // the spare column spreads a column over the banks

    Operand src, dst; // of the other axes
    int64_t rows, columns, src_column_step, dst_row_step;
    Divisor tiles_down, tiles_across;

    struct Corner {
        int64_t plane, row, column;
    };

    OSM_ANYWHERE Corner corner_of(int64_t index) const {
        const uint64_t strip = tiles_across.into(uint64_t(index)), plane = tiles_down.into(strip);
        return {int64_t(plane), int64_t(strip - plane * tiles_down.value) * tile_side,
                (index - int64_t(strip * tiles_across.value)) * tile_side};
    }

    OSM_ANYWHERE void load(int64_t index, int x, int y, Tile &tile) const {
        const Corner at = corner_of(index);
        const char *plane = src.at(at.plane);
        for (; y < tile_side && at.column + y < columns && at.row + x < rows; y += tile_rows_at_once)
            move_bits<Width>(plane + (at.row + x) * Width + (at.column + y) * src_column_step,
                             tile[y][x].bytes);
    }

    OSM_ANYWHERE void store(int64_t index, int x, int y, const Tile &tile) const {
        const Corner at = corner_of(index);
        char *plane = dst.at(at.plane);
        for (; y < tile_side && at.row + y < rows && at.column + x < columns; y += tile_rows_at_once)
            move_bits<Width>(tile[x][y].bytes, plane + (at.row + y) * dst_row_step + (at.column + x) * Width);
    }
};

bool could_double(const osm_view &view) {
    const int last = view.rank - 1;
    if (view.is_constant)
        return true;
    auto bits = int64_t(reinterpret_cast<uintptr_t>(view.data));
    for (int axis = 0; axis < last; axis++)
        bits |= view.strides[axis];
    return view.strides[last] == view.width && view.shape[last] % 2 == 0 && bits % (2 * view.width) == 0;
}

void double_width(osm_view *view) {
    view->shape[view->rank - 1] /= 2;
    view->strides[view->rank - 1] *= 2;
    view->count /= 2;
    view->width *= 2;
}

// The axis that src is contiguous along, if that and dst's last are long enough for tiles. Otherwise -1.
int axis_to_transpose(const osm_view &src, const osm_view &dst) {
    constexpr int shortest = tile_side / 2;
    const int last = dst.rank - 1;
    if (src.strides[last] == src.width || src.strides[last] == 0 || dst.strides[last] != dst.width ||
        dst.shape[last] < shortest)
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

template <int Width> osm_status launch(const Queue &queue, const osm_view &src, const osm_view &dst) {
    const int axis = axis_to_transpose(src, dst), last = dst.rank - 1;
    if (axis < 0)
        return queue.for_each(dst.count, Copy<Width>{Operand::of(src), Operand::of(dst)});
    const int64_t rows = dst.shape[axis], columns = dst.shape[last];
    const int64_t down = osm_ceil_div(rows, tile_side), across = osm_ceil_div(columns, tile_side);
    return queue.for_each_tile(dst.count / rows / columns * down * across,
                               Transpose<Width>{planes_of(src, axis), planes_of(dst, axis), rows, columns,
                                                src.strides[last], dst.strides[axis], Divisor::by(down),
                                                Divisor::by(across)});
}

} // namespace

osm_status copy(const osm_context *context, osm_view *src, osm_view *dst) {
    if (dst->count == 0)
        return OSM_OK;
    osm_view *const views[] = {dst, src};
    osm_views_follow_first(views, 2);
    Element repeated;
    if (src->is_constant) {
        for (int at = 0; at < OSM_MAX_WIDTH; at += src->width)
            std::memcpy(repeated.bytes + at, src->data, size_t(src->width));
        src->data = repeated.bytes;
    }
    while (dst->width < OSM_MAX_WIDTH && could_double(*dst) && could_double(*src)) {
        double_width(dst);
        double_width(src);
    }
    Queue queue(context, dst->device);
    return queue.run([&] {
        switch (dst->width) {
        case 1: return launch<1>(queue, *src, *dst);
        case 2: return launch<2>(queue, *src, *dst);
        case 4: return launch<4>(queue, *src, *dst);
        case 8: return launch<8>(queue, *src, *dst);
        default: return launch<16>(queue, *src, *dst);
        }
    });
}

} // namespace osm_cuda
