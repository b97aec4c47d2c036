#include "engine/iterator.h"

#include <string.h>

#include "engine/bitmap.h"
#include "engine/engine.h"

enum {
    LINE_BYTES = 64,
    MAX_WORKER_BYTES = 896 << 10 /* which leaves an engine 128 KiB of a thread's MiB */
};

/* One side of a copy. Position p is at data + offset + the sum of its indices times the strides. */
typedef struct side {
    char *data;
    const int64_t *strides;
    int64_t offset;
    bool streams;
    const osm_selection *selection; /* as in osm_view */
} side;

osm_copy_pattern osm_pattern_of(const osm_box *box, int width, bool streams) {
    if (box->to.column != width)
        return OSM_COPY_ANY;
    if (box->from.column == width)
        return streams ? OSM_COPY_STREAM : OSM_COPY_ROWS;
    if (box->from.column == 0)
        return OSM_COPY_SPLAT;
    return box->from.row == width ? OSM_COPY_TRANSPOSE : OSM_COPY_ANY;
}

void osm_copy_plane(const osm_kernels *kernels, osm_box box, int width) {
    if (box.columns == 1 || (box.to.row == width && box.to.column != width))
        box = (osm_box){1,
                        box.columns,
                        box.rows,
                        box.src,
                        box.dst,
                        {0, box.from.column, box.from.row},
                        {0, box.to.column, box.to.row}};
    kernels->copy[osm_pattern_of(&box, width, false)](&box, width);
}

static osm_steps last_steps(const int64_t *strides, int rank) {
    return (osm_steps){rank > 2 ? strides[rank - 3] : 0, rank > 1 ? strides[rank - 2] : 0, strides[rank - 1]};
}

/* Sizes `box` as the largest rectangular part of the view that starts at `index` and holds at most n
 * elements. Returns the outermost axis that it advances on. */
static int fit_box(osm_box *box, const osm_view *view, const int64_t *index, int64_t n) {
    int64_t *const sizes[] = {&box->columns, &box->rows, &box->planes};
    box->planes = box->rows = 1;
    for (int depth = 0, axis = view->rank - 1;; depth++, axis--) {
        *sizes[depth] = osm_min(view->shape[axis] - index[axis], n);
        if (*sizes[depth] < view->shape[axis] || depth == 2 || axis == 0)
            return axis;
        n /= view->shape[axis];
    }
}

/* In place of a copy kernel, for a source of packed bits. */
static void unpack_box(const osm_box *box, const osm_selection *selection) {
    for (int64_t plane = 0; plane < box->planes; plane++) {
        for (int64_t row = 0; row < box->rows; row++) {
            const int64_t first =
                box->src - (const char *)selection + plane * box->from.plane + row * box->from.row;
            char *dst = box->dst + plane * box->to.plane + row * box->to.row;
            if (box->to.column == 1 && box->from.column == 1)
                osm_unpack_bits(selection->bits, first, box->columns, dst);
            else if (box->to.column == 1 && box->from.column == 0)
                memset(dst, osm_bit(selection->bits, first), (size_t)box->columns);
            else
                for (int64_t column = 0; column < box->columns; column++)
                    dst[column * box->to.column] =
                        (char)osm_bit(selection->bits, first + column * box->from.column);
        }
    }
}

static void copy_positions(const osm_kernels *kernels, const osm_view *view, side src, side dst,
                           int64_t begin, int64_t n) {
    int64_t index[OSM_MAX_VIEW_RANK] = {0};
    for (int axis = view->rank - 1; begin > 0; begin /= view->shape[axis--]) {
        index[axis] = begin % view->shape[axis];
        src.offset += index[axis] * src.strides[axis];
        dst.offset += index[axis] * dst.strides[axis];
    }
    osm_box box = {.from = last_steps(src.strides, view->rank), .to = last_steps(dst.strides, view->rank)};
    osm_copy_fn *const copy = kernels->copy[osm_pattern_of(&box, view->width, dst.streams)];
    while (n > 0) {
        int axis = fit_box(&box, view, index, n);
        box.src = src.data + src.offset;
        box.dst = dst.data + dst.offset;
        if (src.selection)
            unpack_box(&box, src.selection);
        else
            copy(&box, view->width);
        n -= box.planes * box.rows * box.columns;

        const int depth = view->rank - 1 - axis;
        for (int64_t advance = depth == 0   ? box.columns
                               : depth == 1 ? box.rows
                                            : box.planes;
             axis >= 0; axis--) {
            const bool wraps = index[axis] + advance == view->shape[axis];
            const int64_t change = wraps ? -index[axis] : advance;
            index[axis] += change;
            src.offset += change * src.strides[axis];
            dst.offset += change * dst.strides[axis];
            if (!wraps)
                break;
            advance = 1;
        }
    }
}

static side side_of(const osm_view *view) {
    return (side){view->data, view->strides, 0, view->streams, view->selection};
}

/* A buffer that holds the view's positions from `begin` on, in order. */
static side packed_side(const void *buffer, const osm_view *view, int64_t begin, int64_t *strides) {
    int64_t stride = view->width;
    for (int axis = view->rank - 1; axis >= 0; stride *= view->shape[axis--])
        strides[axis] = stride;
    return (side){(char *)buffer, strides, -begin * view->width};
}

void osm_copy_range(const osm_kernels *kernels, const osm_view *src, const osm_view *dst, int64_t begin,
                    int64_t n) {
    copy_positions(kernels, dst, side_of(src), side_of(dst), begin, n);
}

void osm_scatter_range(const osm_kernels *kernels, const void *packed, const osm_view *dst, int64_t begin,
                       int64_t n) {
    int64_t strides[OSM_MAX_VIEW_RANK] = {0};
    copy_positions(kernels, dst, packed_side(packed, dst, begin, strides), side_of(dst), begin, n);
}

void osm_gather_range(const osm_kernels *kernels, const osm_view *src, int64_t begin, int64_t n,
                      void *packed) {
    int64_t strides[OSM_MAX_VIEW_RANK] = {0};
    copy_positions(kernels, src, side_of(src), packed_side(packed, src, begin, strides), begin, n);
}

void osm_fill_block(const osm_kernels *kernels, const osm_view *value, osm_block *block) {
    kernels->copy[OSM_COPY_SPLAT](&(osm_box){1, 1, OSM_BLOCK_BYTES / value->width, value->data, block->bytes,
                                             .to.column = value->width},
                                  value->width);
}

/* Where `position` lies, and how many positions its row has from there on. */
static char *locate(const osm_view *view, int64_t position, int64_t *rest_of_row) {
    const int last = view->rank - 1;
    *rest_of_row = view->shape[last] - position % view->shape[last];
    return view->data + osm_view_offset(view, position);
}

OSM_INLINE void gather_at(const osm_view *src, int64_t base, const int32_t *offsets, int64_t n, char *packed,
                          size_t width) {
    const int64_t step = src->strides[src->rank - 1];
    if (src->rank == 1) {
        const char *first = src->data + base * step;
        for (int64_t i = 0; i < n; i++)
            memcpy(packed + (size_t)i * width, first + offsets[i] * step, width);
        return;
    }
    for (int64_t i = 0; i < n;) {
        int64_t rest_of_row = 0;
        const int64_t first = offsets[i];
        const char *element = locate(src, base + first, &rest_of_row);
        for (; i < n && offsets[i] - first < rest_of_row; i++)
            memcpy(packed + (size_t)i * width, element + (offsets[i] - first) * step, width);
    }
}

void osm_gather_at(const osm_view *src, int64_t base, const int32_t *offsets, int64_t n, void *packed) {
    switch (src->width) {
    case 1: gather_at(src, base, offsets, n, packed, 1); break;
    case 2: gather_at(src, base, offsets, n, packed, 2); break;
    case 4: gather_at(src, base, offsets, n, packed, 4); break;
    case 8: gather_at(src, base, offsets, n, packed, 8); break;
    default: gather_at(src, base, offsets, n, packed, 16); break;
    }
}

enum {
    SCATTERED = 1024 /* positions at a time, in a view that is not flat */
};

/* Stores to the positions base + offsets[i], which ascend. Within a plane, an offset's row is found by a
 * multiplication, which is exact for numbers this small. */
OSM_INLINE void scatter_at(const char *src, bool is_packed, const osm_view *dst, int64_t base,
                           const int32_t *offsets, int64_t n, size_t width) {
    const int last = dst->rank - 1;
    const int64_t columns = dst->shape[last], step = dst->strides[last];
    const bool has_rows = last > 0 && columns < SCATTERED;
    const int64_t span = has_rows ? dst->shape[last - 1] * columns : columns,
                  gap = has_rows ? dst->strides[last - 1] - columns * step : 0,
                  reciprocal = has_rows ? ((int64_t)1 << 32) / columns + 1 : 0;
    for (int64_t i = 0; i < n;) {
        const int64_t position = base + offsets[i], origin = offsets[i] - position % columns,
                      end = offsets[i] + span - position % span;
        char *row = dst->data + osm_view_offset(dst, base + origin);
        for (; i < n && offsets[i] < end; i++) {
            const int64_t k = offsets[i] - origin;
            memcpy(row + (k * step + (k * reciprocal >> 32) * gap),
                   src + (size_t)(is_packed ? i : offsets[i]) * width, width);
        }
    }
}

static int64_t scatter_listed(const osm_kernels *kernels, const uint64_t *bits, const char *src,
                              bool is_packed, const osm_view *dst, int64_t begin, int64_t n) {
    int32_t offsets[SCATTERED];
    const int64_t count = (int64_t)kernels->positions[OSM_X32]((size_t)n, bits, 0, offsets, SCATTERED);
    switch (dst->width) {
    case 1: scatter_at(src, is_packed, dst, begin, offsets, count, 1); break;
    case 2: scatter_at(src, is_packed, dst, begin, offsets, count, 2); break;
    case 4: scatter_at(src, is_packed, dst, begin, offsets, count, 4); break;
    case 8: scatter_at(src, is_packed, dst, begin, offsets, count, 8); break;
    default: scatter_at(src, is_packed, dst, begin, offsets, count, 16); break;
    }
    return count;
}

int64_t osm_scatter_selected(const osm_kernels *kernels, const uint64_t *bits, const char *src,
                             bool is_packed, const osm_view *dst, int64_t begin, int64_t n) {
    enum {
        LONG_ROW = 128
    };
    osm_store_fn *const store = kernels->store[osm_width_slot(dst->width)];
    if (osm_view_is_flat(dst))
        return (int64_t)store((size_t)n, bits, src, is_packed, dst->data + begin * dst->width);
    const bool has_flat_rows =
        dst->strides[dst->rank - 1] == dst->width && dst->shape[dst->rank - 1] >= LONG_ROW;
    int64_t stored = 0;
    for (int64_t done = 0, length; done < n; done += length) {
        const char *next = src + (is_packed ? stored : done) * dst->width;
        length = osm_min(n - done, SCATTERED);
        if (has_flat_rows) {
            uint64_t own[SCATTERED / 64];
            int64_t rest_of_row = 0;
            char *row = locate(dst, begin + done, &rest_of_row);
            length = osm_min(length, rest_of_row);
            osm_read_bits(bits, done, length, own);
            stored += (int64_t)store((size_t)length, own, next, is_packed, row);
        } else {
            stored += scatter_listed(kernels, bits + done / 64, next, is_packed, dst, begin + done, length);
        }
    }
    return stored;
}

/* A transposed view has neighbouring rows in the same cache lines, so it is best read many rows at a time.
 * This is how many, or 0 if an ordinary block does as well. Scratch holds two more, for spans that start
 * mid-row. */
static int64_t rows_per_span(const osm_view *view) {
    const int last = view->rank - 1;
    if (last == 0 || view->strides[last - 1] != view->width ||
        osm_magnitude(view->strides[last]) <= view->width)
        return 0;
    const int64_t row_bytes = view->shape[last] * view->width, line_rows = LINE_BYTES / view->width;
    const int64_t rows =
        osm_min(osm_min(4 * line_rows, view->shape[last - 1]), MAX_WORKER_BYTES / row_bytes - 2);
    return rows >= 2 && rows * row_bytes > OSM_BLOCK_BYTES ? rows : 0;
}

int64_t osm_read_granule(const osm_view *view) {
    if (view->rank == 1)
        return 64;
    return osm_max(rows_per_span(view) * view->shape[view->rank - 1] / 64 * 64, 64);
}

osm_status osm_reader_open(osm_reader *reader, const osm_context *context, const osm_kernels *kernels,
                           const osm_view *view, const osm_split *split) {
    *reader = (osm_reader){.kernels = kernels, .view = view, .span = INT64_MAX / 64 * 64};
    if (osm_view_is_flat(view))
        return OSM_OK;
    const int64_t rows = split ? rows_per_span(view) : 0;
    reader->span = rows == 0 ? OSM_BLOCK_BYTES / view->width : osm_read_granule(view);
    if (rows == 0)
        return OSM_OK;
    reader->worker_bytes = (size_t)((rows + 2) * view->shape[view->rank - 1] * view->width);
    return osm_scratch_acquire(context, reader->worker_bytes * (size_t)split->workers, &reader->scratch);
}

void osm_reader_close(osm_reader *reader, const osm_context *context) {
    osm_scratch_release(context, &reader->scratch);
}

const char *osm_read(const osm_reader *reader, int worker, int64_t begin, int64_t end, int64_t *length,
                     osm_block *block) {
    enum {
        LONG_ROW = 1024
    };
    const osm_view *view = reader->view;
    const int64_t n = *length = osm_min(reader->span, end - begin);
    if (osm_view_is_flat(view))
        return view->data + begin * view->width;
    if (view->strides[view->rank - 1] == view->width && view->shape[view->rank - 1] >= LONG_ROW &&
        !view->selection) {
        int64_t packed = 0;
        const char *in_place = locate(view, begin, &packed);
        *length = osm_min(osm_max(packed / 64 * 64, 64), end - begin);
        if (*length <= packed)
            return in_place;
        osm_gather_range(reader->kernels, view, begin, *length, block->bytes); /* across the end of a row */
        return block->bytes;
    }
    if (!reader->scratch.memory) {
        osm_gather_range(reader->kernels, view, begin, n, block->bytes);
        return block->bytes;
    }
    /* Only whole rows transpose in tiles, so this reads a little more than was asked for. */
    const int64_t row = view->shape[view->rank - 1], lead = begin % row;
    char *rows = (char *)reader->scratch.memory + (size_t)worker * reader->worker_bytes;
    osm_gather_range(reader->kernels, view, begin - lead, osm_ceil_div(lead + n, row) * row, rows);
    return rows + lead * view->width;
}
