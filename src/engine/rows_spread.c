/* Putting packed rows back at the positions that a selection keeps. */
#include "engine/rows.h"

/* A row that is not selected is listed by its distance to one that holds the fill value. */
static int64_t spread_piece(const osm_rows *job, const char *filled, int64_t outer, int64_t row,
                                 int64_t n, int64_t entry, int64_t piece) {
    const char *src = job->src.data + osm_view_offset(&job->src.outer, outer) + piece * job->src.inner.strides[0];
    const int64_t step = job->src.axis.strides[0], to_filled = (int64_t)((uintptr_t)filled - (uintptr_t)src);
    const int64_t rows = job->dst.axis.count;
    int64_t offsets[OSM_LISTED_ROWS];
    for (int64_t i = 0, at = row, start = 0; i < n; at = 0, start += job->src.outer.strides[0]) {
        for (const int64_t end = osm_min(n, i + rows - at); i < end; i++, at++) {
            const int64_t bit = (int64_t)(job->selection->bits[(uint64_t)at / 64] >> (uint64_t)at % 64 & 1);
            offsets[i] = ((start + entry * step) & -bit) | (to_filled & (bit - 1));
            entry += bit;
        }
        entry = at == rows ? 0 : entry;
    }
    osm_move_listed(job, (osm_row_list){(size_t)n, offsets, UINT64_MAX, src, 1}, outer, row, piece);
    return entry;
}

static int64_t spread_short_rows(const osm_rows *job, const char *filled, int64_t outer, int64_t row,
                                 int64_t n, int64_t entry) {
    for (int64_t piece = 1; piece < job->pieces; piece++)
        spread_piece(job, filled, outer, row, n, entry, piece);
    return spread_piece(job, filled, outer, row, n, entry, 0);
}

static int64_t spread_long_rows(const osm_rows *job, const char *filled, int64_t outer, int64_t row,
                                int64_t n, int64_t entry) {
    osm_view from = job->src.inner, to = job->dst.inner, fill;
    osm_view_constant(&fill, job->fill->data, &to);
    if (osm_view_is_flat(&to) &&
        to.count * to.width <= OSM_BLOCK_BYTES) { /* only rows of a copy are streamed */
        fill.data = (char *)filled;
        fill.strides[0] = to.width;
    }
    for (const int64_t end = row + n; row < end; row++) {
        const bool selected = job->selection->bits[row / 64] >> row % 64 & 1;
        if (selected)
            from.data =
                job->src.data + osm_view_offset(&job->src.outer, outer) + entry++ * job->src.axis.strides[0];
        to.data =
            job->dst.data + osm_view_offset(&job->dst.outer, outer) + osm_view_offset(&job->dst.axis, row);
        osm_copy_range(job->kernels, selected ? &from : &fill, &to, 0, to.count);
    }
    return entry;
}

static void spread_chunk(void *job_pointer, const osm_chunk *chunk) {
    const osm_rows *job = job_pointer;
    const int64_t rows = job->dst.axis.count;
    osm_block filled;
    osm_fill_block(job->kernels, job->fill, &filled);
    int64_t outer = chunk->begin / rows, row = chunk->begin % rows,
            entry = osm_selected_before(job->kernels, job->selection, row);
    for (int64_t done = chunk->begin, n; done < chunk->end; done += n) {
        n = osm_min(job->joins_outers ? OSM_LISTED_ROWS : osm_min(OSM_LISTED_ROWS, rows - row),
                    chunk->end - done);
        entry = (job->piece_bytes > 0 ? spread_short_rows : spread_long_rows)(job, filled.bytes, outer, row, n,
                                                                            entry);
        outer += (row + n) / rows;
        row = (row + n) % rows;
        entry = row == 0 ? 0 : entry;
    }
    osm_finish_streaming();
}

osm_status osm_cpu_expand_rows(const osm_context *context, const osm_selection *selection, osm_view *packed,
                               osm_view *fill, int first, int axes, osm_view *dst) {
    if (dst->count == 0 || selection->count == 0)
        return osm_cpu_copy(context, fill, dst);
    osm_rows job = {.selection = selection, .fill = fill};
    osm_view from, to, others;
    osm_open_rows(&job, context, packed, 1, dst, axes, first);
    if (osm_rows_as_elements(&job, &job.src, &from) && osm_rows_as_elements(&job, &job.dst, &to)) {
        osm_block filled;
        osm_fill_block(job.kernels, fill, &filled);
        osm_view_constant(&others, filled.bytes, &to);
        return osm_cpu_expand(context, selection, &from, &others, &to);
    }
    osm_run_rows(context, &job, spread_chunk);
    return OSM_OK;
}
