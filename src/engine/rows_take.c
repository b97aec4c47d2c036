/* Packing the rows that indices list, or that a selection keeps. */
#include "core/error.h"
#include "engine/convert.h"
#include "engine/rows.h"

enum {
    FEW_ROWS = 128,
    MOST_PIECES = 32,
    CACHED_ROWS = 256 /* whose lines stay in the first-level cache from one piece to the next */
};

/* The bytes that a short row moves at a time: all, if it is flat on both sides, and otherwise an element. 0
 * for a row that is worth a call of its own. */
static int64_t piece_bytes(const osm_rows *job) {
    const osm_view *row = &job->dst.inner;
    if (osm_view_is_flat(&job->src.inner) && osm_view_is_flat(row))
        return row->count * row->width < OSM_LONG_ROW ? row->count * row->width : 0;
    return row->rank == 1 && row->count <= osm_min(MOST_PIECES, job->dst.axis.count / 2) ? row->width : 0;
}

static int64_t count_pieces(const osm_rows *job) {
    return piece_bytes(job) == job->dst.inner.width ? job->dst.inner.count : 1;
}

/* Whether each outer has a few short rows, which one list can run on through. */
static bool joins_outers(const osm_rows *job) {
    const osm_factors *to = &job->dst;
    return piece_bytes(job) > 0 && count_pieces(job) == 1 && to->axis.count <= FEW_ROWS &&
           to->outer.count > 1 && to->outer.rank == 1 && to->axis.rank == 1 &&
           (to->axis.count == 1 || to->outer.strides[0] == to->axis.count * to->axis.strides[0]);
}

/* Short rows that follow each other in a large output are collected first, and then streamed. */
static void move_short_rows(const osm_rows *job, osm_row_list list) {
    if (!job->dst.inner.streams || list.dst_step != (int64_t)list.bytes) {
        job->kernels->take_rows(&list);
        return;
    }
    osm_block staged;
    char *dst = list.dst;
    for (size_t left = list.count; left > 0; left -= list.count, list.indices += list.count) {
        list.count = (size_t)osm_min((int64_t)left, OSM_BLOCK_BYTES / (int64_t)list.bytes);
        list.dst = staged.bytes;
        job->kernels->take_rows(&list);
        const int64_t bytes = (int64_t)list.count * (int64_t)list.bytes;
        job->kernels->copy[OSM_COPY_STREAM](
            &(osm_box){1, 1, bytes, staged.bytes, dst, .from.column = 1, .to.column = 1}, 1);
        dst += bytes;
    }
}

static int64_t offset_of_row(const osm_row_list *list, size_t i) {
    const uint64_t index = (uint64_t)((const volatile int64_t *)list->indices)[i];
    return (int64_t)(index < list->last ? index : list->last) * list->src_step;
}

/* Flat rows that follow each other on both sides are copied as one. */
static void move_long_rows(const osm_rows *job, osm_row_list list) {
    osm_view from = job->src.inner, to = job->dst.inner;
    const int64_t length = to.count, bytes = length * to.width;
    const bool are_flat = osm_view_is_flat(&from) && osm_view_is_flat(&to);
    osm_box run = {1, 1, length, .from.column = to.width, .to.column = to.width};
    osm_copy_fn *const copy = job->kernels->copy[osm_pattern_of(&run, to.width, to.streams)];
    for (size_t i = 0, rows; i < list.count; i += rows) {
        const int64_t offset = offset_of_row(&list, i);
        for (rows = 1; are_flat && list.dst_step == bytes && i + rows < list.count &&
                       offset_of_row(&list, i + rows) == offset + (int64_t)rows * bytes;)
            rows++;
        run.src = from.data = (char *)list.src + offset;
        run.dst = to.data = list.dst + (int64_t)i * list.dst_step;
        run.columns = (int64_t)rows * length;
        if (are_flat)
            copy(&run, to.width);
        else
            osm_copy_range(job->kernels, &from, &to, 0, length);
    }
}

/* Writes one piece of rows [row, row + list.count) from the start of an outer. Only the list's source side is
 * filled in, and it has that piece. */
static void move_listed(const osm_rows *job, osm_row_list list, int64_t outer, int64_t row, int64_t piece) {
    list.bytes = (size_t)piece_bytes(job);
    list.dst_step = job->dst.axis.strides[0];
    list.dst = job->dst.data + osm_view_offset(&job->dst.outer, outer) + row * list.dst_step +
               piece * job->dst.inner.strides[0];
    (list.bytes > 0 ? move_short_rows : move_long_rows)(job, list);
}

/* The source rows of the output rows [first, first + count). */
typedef struct listing {
    int64_t first, count, next_word;
    const int64_t *indices;
    int64_t own[2 * OSM_LISTED_ROWS];
} listing;

static void list_indices(const osm_rows *job, int64_t row, listing *l) {
    l->first = row;
    l->count = job->indices->count - row;
    l->indices = (const int64_t *)job->indices->data + row;
    if (job->indices->dtype == OSM_INT64 && osm_view_is_flat(job->indices))
        return;
    l->count = osm_min(l->count, OSM_LISTED_ROWS);
    l->indices = l->own;
    osm_gather_converting(job->kernels, job->indices, row, l->count, l->own, OSM_INT64);
}

/* Lists about OSM_LISTED_ROWS rows, or those up to `end`. */
static void list_selected(const osm_rows *job, int64_t row, int64_t end, listing *l) {
    const osm_selection *selection = job->selection;
    if (l->count > 0 && row == l->first + l->count)
        l->first = row;
    else
        l->next_word = osm_word_with_entry(job->kernels, selection, row, &l->first);
    for (l->count = 0; l->count < osm_min(OSM_LISTED_ROWS, end - l->first);
         l->next_word += OSM_LISTED_ROWS / 64) {
        const int64_t begin = 64 * l->next_word;
        l->count += (int64_t)job->kernels->positions[OSM_X64](
            (size_t)osm_min(OSM_LISTED_ROWS, selection->split.total - begin), selection->bits + l->next_word,
            begin, l->own + l->count, OSM_LISTED_ROWS);
    }
    for (int64_t i = 0; i < l->count && job->src.axis.rank > 1; i++)
        l->own[i] = osm_view_offset(&job->src.axis, l->own[i]);
    l->indices = l->own;
}

/* The source side of the rows from `row` on, in the first outer. It may stop short of `end`. */
static osm_row_list list_rows(const osm_rows *job, int64_t row, int64_t end, listing *l) {
    if (row < l->first || row >= l->first + l->count) {
        if (job->selection)
            list_selected(job, row, end, l);
        else
            list_indices(job, row, l);
    }
    const bool by_offsets = job->src.axis.rank > 1;
    return (osm_row_list){(size_t)(osm_min(l->first + l->count, end) - row), l->indices + (row - l->first),
                          by_offsets ? UINT64_MAX : (uint64_t)job->src.axis.count - 1, job->src.data,
                          by_offsets ? 1 : job->src.axis.strides[0]};
}

/* A selection's rows are listed once for all whole outers, since a sparse one takes long to read. Indices
 * go an outer at a time, which then stays in the cache. */
static void take_by_outers(const osm_rows *job, const osm_chunk *chunk, listing *l) {
    const int64_t rows = job->dst.axis.count, pieces = count_pieces(job);
    int64_t outer = chunk->begin / rows, row = chunk->begin % rows;
    for (int64_t left = chunk->end - chunk->begin; left > 0; row = 0) {
        const int64_t end = osm_min(rows, row + left);
        const int64_t outers = job->selection && row == 0 ? osm_max(left / rows, 1) : 1;
        left -= outers * (end - row);
        while (row < end) {
            osm_row_list list = list_rows(job, row, pieces > 1 ? osm_min(end, row + CACHED_ROWS) : end, l);
            for (int64_t each = outer; each < outer + outers; each++) {
                for (int64_t piece = 0; piece < pieces; piece++) {
                    list.src = job->src.data + osm_view_offset(&job->src.outer, each) +
                               piece * job->src.inner.strides[0];
                    move_listed(job, list, each, row, piece);
                }
            }
            row += (int64_t)list.count;
        }
        outer += outers;
    }
}

/* One list of offsets covers as many outers as fit, and serves again for the next ones. */
static void take_across_outers(const osm_rows *job, const osm_chunk *chunk, listing *l) {
    const int64_t rows = job->dst.axis.count, step = job->src.outer.strides[0];
    const int64_t outers = osm_min(OSM_LISTED_ROWS / rows, job->dst.outer.count);
    const osm_row_list one = list_rows(job, 0, rows, l);
    for (int64_t i = 0; i < rows; i++) {
        const int64_t offset = offset_of_row(&one, (size_t)i);
        for (int64_t each = 0; each < outers; each++)
            l->own[each * rows + i] = offset + each * step;
    }
    int64_t outer = chunk->begin / rows, row = chunk->begin % rows;
    for (int64_t done = chunk->begin, n; done < chunk->end; done += n, outer += outers, row = 0) {
        n = osm_min(outers * rows - row, chunk->end - done);
        move_listed(job, (osm_row_list){(size_t)n, l->own + row, UINT64_MAX, job->src.data + outer * step, 1},
                    outer, row, 0);
    }
}

static void take_chunk(void *job_pointer, const osm_chunk *chunk) {
    const osm_rows *job = job_pointer;
    listing l;
    l.first = l.count = 0;
    (joins_outers(job) ? take_across_outers : take_by_outers)(job, chunk, &l);
    osm_finish_streaming();
}

/* Threads split dst's outers and rows, counted together. */
static void take(const osm_context *context, osm_rows *job) {
    osm_factors *to = &job->dst;
    if (joins_outers(job) && to->axis.count == 1)
        to->axis.strides[0] = to->outer.strides[0];
    /* Rows that lie far apart cost a cache line each, however short they are. */
    const int64_t bytes = to->inner.count * to->inner.width,
                  gap = osm_min(job->src.axis.count / to->axis.count, 64) * osm_min(bytes, 64);
    const int64_t cost = osm_min(bytes + osm_max(bytes, osm_min(gap, 64)) + 8, 1 << 20);
    const osm_split split =
        osm_split_work(context, to->outer.count * to->axis.count, cost, piece_bytes(job) > 0 ? 64 : 1);
    osm_run_chunks(context, &split, take_chunk, job);
}

void osm_take_indexed(const osm_context *context, const osm_indexing *indexing) {
    osm_rows job = {.indices = indexing->indices};
    osm_open_rows(&job, context, indexing->whole, 1, indexing->listed, 1, indexing->axis);
    take(context, &job);
}

osm_status osm_cpu_compress_rows(const osm_context *context, const osm_selection *selection, osm_view *src,
                                 int first, int axes, osm_view *dst) {
    if (dst->count == 0)
        return OSM_OK;
    if (src->rank == 1 && axes == 1) /* most of a small call's time would go to factoring the views */
        return osm_cpu_compress(context, selection, src, dst, NULL);
    osm_rows job = {.selection = selection};
    osm_view from, to;
    osm_open_rows(&job, context, src, axes, dst, 1, first);
    /* One list serves all outers better, unless each is worth the threads and much of it is kept. */
    const int64_t outers = job.dst.outer.count, rows = selection->split.total;
    if (!osm_rows_as_elements(&job, &from, &to) ||
        (outers > 1 && (rows < 1 << 15 || selection->count < rows / 16))) {
        take(context, &job);
        return OSM_OK;
    }
    for (int64_t outer = 0; outer < outers; outer++) {
        from.data = job.src.data + osm_view_offset(&job.src.outer, outer);
        to.data = job.dst.data + osm_view_offset(&job.dst.outer, outer);
        OSM_TRY(osm_cpu_compress(context, selection, &from, &to, NULL));
    }
    return OSM_OK;
}
