/* Putting rows where a list or a selection says, or adding them there. A thread owns a range of the
 * destination, reads the list in order, and moves the rows that are its own. So the last of a repeated index
 * wins, and sums are the same bits whatever the threads. */
#include "core/error.h"
#include "engine/convert.h"
#include "engine/rows.h"
#include "kernels/order.h"

enum {
    CACHED_BYTES = 32 << 10,  /* of a tile that may be small */
    WORKER_BYTES = 960 << 10, /* of one that should not be */
    SHORT_ROW = 32            /* elements */
};

typedef struct put_job {
    osm_rows rows;
    bool folds; /* whether rows are folded into their places, and not put there */
    osm_fold fold;
    int64_t unit; /* positions of dst for each that the split counts */
    /* The rest are for a dst that is written whole, a tile at a time. */
    const osm_view *fill; /* what a tile starts as, if rows are put. They are otherwise added to zeros */
    osm_view whole;       /* dst, with the axes in the order of its factors */
    osm_dtype tile_dtype;
    char *scratch; /* `tile` elements for each worker, or NULL if dst itself holds the tiles */
    int64_t tile;
} put_job;

/* A box of dst's positions. */
typedef struct part {
    int64_t outer, row, column;
    int64_t outers, rows, columns;
} part;

typedef struct pairs {
    int64_t count;
    int64_t next; /* the first source of the next batch */
    int64_t sources[OSM_LISTED_ROWS], targets[OSM_LISTED_ROWS];
} pairs;

/* The largest at `position` with at most n positions. */
static part part_at(const osm_factors *dst, int64_t position, int64_t n) {
    const int64_t columns = dst->inner.count, rows = dst->axis.count;
    part p = {position / columns / rows, position / columns % rows, position % columns};
    p.columns = osm_min(columns - p.column, n);
    p.rows = p.columns < columns ? 1 : osm_min(rows - p.row, n / columns);
    p.outers = p.columns < columns || p.rows < rows ? 1 : n / columns / rows;
    return p;
}

/* Those of the list's entries from `first` on that go to the part's rows. They are tested in a copy, so an
 * index that changes meanwhile cannot lead outside. */
static void list_pairs(const osm_rows *job, const part *p, int64_t first, int64_t end, pairs *l) {
    const osm_kernels *kernels = job->kernels;
    int64_t indices[OSM_LISTED_ROWS];
    uint64_t owned[OSM_LISTED_ROWS / 64];
    size_t n = (size_t)osm_min(OSM_LISTED_ROWS, end - first);
    if (job->selection)
        n = kernels->positions[OSM_X64](n, job->selection->bits + first / 64, first, indices,
                                        OSM_LISTED_ROWS);
    else
        osm_gather_converting(kernels, job->indices, first, (int64_t)n, indices, OSM_INT64);
    const osm_predicate is_owned = {.integer = {(uint64_t)p->row, (uint64_t)p->rows - 1}};
    l->count = (int64_t)kernels->compare_to_bits[OSM_INT64](n, indices, &is_owned, owned);
    kernels->positions[OSM_X64](n, owned, l->next, l->sources, OSM_LISTED_ROWS);
    kernels->compress[OSM_X64](n, owned, indices, l->targets, OSM_LISTED_ROWS);
    l->next += (int64_t)n;
}

/* Up to the end of the view's last axis. */
static int64_t run_from(const osm_view *view, int64_t position, int64_t end) {
    const int64_t run = view->shape[view->rank - 1];
    return osm_min(end - position, run - position % run);
}

static osm_steps steps_of(const osm_factors *f) {
    return (osm_steps){f->outer.strides[f->outer.rank - 1], f->axis.strides[0],
                       f->inner.strides[f->inner.rank - 1]};
}

static char *first_row(const osm_factors *f, int64_t outer, int64_t column) {
    return f->data + osm_view_offset(&f->outer, outer) + osm_view_offset(&f->inner, column);
}

static void move_box(const put_job *job, const osm_box *box, const pairs *l, int64_t first) {
    const osm_view *src = &job->rows.src.inner;
    if (job->folds)
        job->rows.kernels->order->accumulate(box, l->sources, l->targets, first, job->fold, src->dtype);
    else
        job->rows.kernels->put_rows(box, l->sources, l->targets, first, src->width);
}

/* For a few rows of one element, which make too short a loop. The planes become their columns. */
static void move_across_planes(const put_job *job, const osm_box *box, const pairs *l, int64_t first) {
    const int64_t apart = osm_max(osm_max(osm_magnitude(box->from.plane), osm_magnitude(box->to.plane)), 1);
    const int64_t cached = l->count == 1 ? box->planes : osm_max(2 * OSM_BLOCK_BYTES / apart, 8);
    for (int64_t plane = 0; plane < box->planes; plane += cached)
        move_box(job,
                 &(osm_box){1,
                            box->rows,
                            osm_min(cached, box->planes - plane),
                            box->src + plane * box->from.plane,
                            box->dst + plane * box->to.plane,
                            {0, box->from.row, box->from.plane},
                            {0, box->to.row, box->to.plane}},
                 l, first);
}

static void put_long_rows(const osm_rows *job, const osm_box *box, const pairs *l, int64_t first) {
    const int width = job->src.inner.width;
    osm_box row = {1, 1, box->columns, .from.column = box->from.column, .to.column = box->to.column};
    osm_copy_fn *const copy = job->kernels->copy[osm_pattern_of(&row, width, job->dst.inner.streams)];
    for (int64_t plane = 0; plane < box->planes; plane++) {
        for (int64_t i = 0; i < l->count; i++) {
            row.src = box->src + plane * box->from.plane + l->sources[i] * box->from.row;
            row.dst = box->dst + plane * box->to.plane + (l->targets[i] - first) * box->to.row;
            copy(&row, width);
        }
    }
}

/* For outers along one axis. `tile` is the part's elements, packed, or NULL if they are only in dst. */
static void move_pairs(const put_job *job, const part *p, int64_t outer, int64_t outers, const pairs *l,
                       char *tile) {
    enum {
        FEW_PAIRS = 16
    };
    const osm_factors *src = &job->rows.src, *dst = &job->rows.dst;
    const int64_t width = tile ? osm_width(job->tile_dtype) : dst->inner.width, first = tile ? p->row : 0;
    osm_box box = {outers, l->count, .from = steps_of(src),
                   .to = tile ? (osm_steps){p->rows * p->columns * width, p->columns * width, width}
                              : steps_of(dst)};
    for (int64_t column = p->column, end = column + p->columns; column < end; column += box.columns) {
        box.columns = run_from(&src->inner, column, end);
        box.src = first_row(src, outer, column);
        box.dst = tile ? tile + (outer - p->outer) * box.to.plane + (column - p->column) * width
                       : first_row(dst, outer, column);
        if (box.columns == 1 && l->count <= FEW_PAIRS && outers > l->count)
            move_across_planes(job, &box, l, first);
        else if (box.columns * width >= OSM_LONG_ROW && !job->folds)
            put_long_rows(&job->rows, &box, l, first);
        else
            move_box(job, &box, l, first);
    }
}

/* A batch of the list serves many outers. But a long list of indices goes an outer at a time, which then
 * stays in the cache. */
static void put_part(const put_job *job, const part *p, char *tile) {
    const osm_rows *rows = &job->rows;
    const int64_t begin = rows->selection ? p->row / 64 * 64 : 0,
                  end = rows->selection
                            ? osm_min(osm_ceil_div(p->row + p->rows, 64) * 64, rows->dst.axis.count)
                            : rows->indices->count;
    const bool has_batches = end - begin > OSM_LISTED_ROWS;
    const int64_t before = job->fill ? osm_selected_before(rows->kernels, rows->selection, begin) : 0;
    pairs l;
    for (int64_t outer = p->outer, outers; outer < p->outer + p->outers; outer += outers) {
        outers =
            has_batches && !rows->selection ? 1 : run_from(&rows->dst.outer, outer, p->outer + p->outers);
        l.next = before;
        for (int64_t first = begin; first < end; first += OSM_LISTED_ROWS) {
            if (has_batches || outer == p->outer)
                list_pairs(rows, p, first, end, &l);
            if (l.count > 0)
                move_pairs(job, p, outer, outers, &l, tile);
        }
    }
}

static void put_range(const put_job *job, int64_t begin, int64_t end, char *tile) {
    for (int64_t position = begin; position < end;) {
        const part p = part_at(&job->rows.dst, position, end - position);
        put_part(job, &p, tile ? tile + (position - begin) * osm_width(job->tile_dtype) : NULL);
        position += p.outers * p.rows * p.columns;
    }
}

/* Each part reads the whole list, so a thread has one chunk, of whole rows unless they are long. */
static osm_split split_positions(const osm_context *context, put_job *job, double bytes) {
    const osm_factors *dst = &job->rows.dst;
    job->unit = dst->inner.count <= 4096 ? dst->inner.count : 1;
    return osm_split_evenly(context, dst->outer.count * dst->axis.count * dst->inner.count / job->unit,
                            bytes);
}

static void put_chunk(void *job_pointer, const osm_chunk *chunk) {
    const put_job *job = job_pointer;
    put_range(job, chunk->begin * job->unit, chunk->end * job->unit, NULL);
    osm_finish_streaming();
}

static void put_listed(const osm_context *context, put_job *job, const osm_view *src, const osm_view *dst,
                       int axis, int64_t listed) {
    osm_factors *from = &job->rows.src;
    osm_block filled;
    osm_open_rows(&job->rows, context, src, 1, dst, 1, axis);
    const int64_t row_bytes = from->inner.count * src->width;
    if (src->is_constant && from->inner.rank == 1 && row_bytes <= OSM_BLOCK_BYTES) { /* a row to copy */
        osm_fill_block(job->rows.kernels, src, &filled);
        from->data = filled.bytes;
        from->inner.strides[0] = src->width;
    }
    const osm_split split = split_positions(
        context, job, (double)from->outer.count * (double)listed * (double)(2 * row_bytes + 16));
    osm_run_chunks(context, &split, put_chunk, job);
}

void osm_put_indexed(const osm_context *context, const osm_indexing *indexing) {
    put_listed(context,
               &(put_job){.rows.indices = indexing->indices,
                          .folds = indexing->move == OSM_INDEX_FOLD,
                          .fold = indexing->fold},
               indexing->listed, indexing->whole, indexing->axis, indexing->indices->count);
}

void osm_fill_rows(const osm_context *context, const osm_selection *selection, const osm_view *constant,
                   int axis, const osm_view *dst) {
    if (selection->count > 0)
        put_listed(context, &(put_job){.rows.selection = selection}, constant, dst, axis, selection->count);
}

/* Where the elements from `begin` on are worked on, and in *end how far they reach. */
static char *next_tile(const put_job *job, int worker, int64_t begin, int64_t *end) {
    const int64_t columns = job->rows.dst.inner.count, plane = job->rows.dst.axis.count * columns;
    const int64_t width = osm_width(job->tile_dtype), cached = CACHED_BYTES / width;
    char *own = job->whole.data + (osm_view_is_flat(&job->whole) ? begin * job->whole.width : 0);
    char *tile = job->scratch ? job->scratch + worker * job->tile * width : own;
    int64_t room = job->scratch ? job->tile : *end - begin;
    if (job->fill || plane <= room) { /* then a smaller tile reads no more of the list */
        room = osm_min(room, job->fill ? cached : osm_max(plane, cached));
    } else if (job->scratch && osm_view_is_flat(&job->whole) && columns < SHORT_ROW &&
               (*end - begin) / 2 - 1 > room) {
        /* Reading the list would outweigh the sums. Halves that are yet to be written hold half as many fp32,
         * so tiles are as few as the logarithm. */
        tile = own + (uintptr_t)own % sizeof(float);
        room = (*end - begin) / 2 - 1;
    }
    const int64_t unit = plane <= room ? plane : columns <= room ? columns : 1;
    *end = begin + room >= *end ? *end : (begin + room) / unit * unit;
    return tile;
}

static void tiles_chunk(void *job_pointer, const osm_chunk *chunk) {
    const put_job *job = job_pointer;
    const osm_kernels *kernels = job->rows.kernels;
    const int width = osm_width(job->tile_dtype);
    for (int64_t begin = chunk->begin * job->unit, end; begin < chunk->end * job->unit; begin = end) {
        end = chunk->end * job->unit;
        char *tile = next_tile(job, chunk->worker, begin, &end);
        if (job->fill)
            kernels->copy[OSM_COPY_SPLAT](
                &(osm_box){1, 1, end - begin, job->fill->data, tile, .to.column = width}, width);
        else
            memset(tile, 0, (size_t)((end - begin) * width));
        put_range(job, begin, end, tile);
        if (job->scratch)
            osm_scatter_converting(kernels, tile, job->tile_dtype, &job->whole, begin, end - begin);
    }
    osm_finish_streaming();
}

static void join_factors(const osm_factors *f, osm_view *whole) {
    const osm_view *const factors[] = {&f->outer, &f->axis, &f->inner};
    whole->data = f->data;
    whole->rank = 0;
    for (size_t i = 0; i < OSM_LENGTH(factors); i++) {
        for (int axis = 0; axis < factors[i]->rank; axis++, whole->rank++) {
            whole->shape[whole->rank] = factors[i]->shape[axis];
            whole->strides[whole->rank] = factors[i]->strides[axis];
        }
    }
    osm_views_merge(&whole, 1);
}

/* With tiles of at most that many bytes, if dst cannot hold them. */
static osm_status write_tiles(const osm_context *context, put_job *job, const osm_split *split,
                              int64_t bytes) {
    const int64_t width = osm_width(job->tile_dtype);
    osm_scratch scratch = {0};
    job->rows.dst.inner.streams = false;
    join_factors(&job->rows.dst, &job->whole);
    if (job->tile_dtype != job->whole.dtype || !osm_view_is_flat(&job->whole) || job->whole.streams) {
        job->tile = osm_min(split->chunk_size * job->unit, bytes / width);
        OSM_TRY(osm_scratch_acquire(context, (size_t)(split->workers * job->tile * width), &scratch));
        job->scratch = scratch.memory;
    }
    osm_run_chunks(context, split, tiles_chunk, job);
    osm_scratch_release(context, &scratch);
    return OSM_OK;
}

osm_status osm_add_indexed(const osm_context *context, const osm_indexing *indexing) {
    const osm_view *src = indexing->listed, *dst = indexing->whole;
    put_job job = {.rows.indices = indexing->indices,
                   .folds = true,
                   .whole = *dst,
                   .tile_dtype = osm_resolve(OSM_FACTOR, dst->dtype)};
    osm_open_rows(&job.rows, context, src, 1, dst, 1, indexing->axis);
    const osm_split split = split_positions(context, &job, 8 * ((double)src->count + (double)dst->count));
    return write_tiles(context, &job, &split, WORKER_BYTES + split.chunk_size * job.unit / 16);
}

osm_status osm_cpu_expand_rows(const osm_context *context, const osm_selection *selection, osm_view *packed,
                               osm_view *fill, int first, int axes, osm_view *dst) {
    if (dst->count == 0 || selection->count == 0)
        return osm_cpu_copy(context, fill, dst);
    put_job job = {
        .rows.selection = selection, .unit = 1, .fill = fill, .whole = *dst, .tile_dtype = dst->dtype};
    osm_view from, to, others;
    osm_open_rows(&job.rows, context, packed, 1, dst, axes, first);
    if (job.rows.dst.outer.count == 1 && osm_rows_as_elements(&job.rows, &from, &to)) {
        osm_block filled;
        osm_fill_block(job.rows.kernels, fill, &filled);
        osm_view_constant(&others, filled.bytes, &to);
        return osm_cpu_expand(context, selection, &from, &others, &to);
    }
    job.whole.streams = osm_is_worth_streaming(dst);
    const osm_split split = osm_split_work(context, dst->count, 2 * dst->width, 64);
    return write_tiles(context, &job, &split, CACHED_BYTES);
}
