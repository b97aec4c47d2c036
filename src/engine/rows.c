/* Moving whole rows: by a list of indices, by a selection, or back into a selection. A tensor is read as
 * (outer, axis, inner), where `axis` may be several axes, and a row is one inner. Threads split the rows
 * written. */
#include <inttypes.h>

#include "core/error.h"
#include "engine/cpu.h"
#include "engine/elementwise.h"

enum {
    LISTED = 1024, /* rows at a time */
    FEW_ROWS = 128,
    LONG_ROW = 512 /* bytes; from here on a row is worth a call of its own, and streaming */
};

typedef struct factors {
    char *data;
    osm_view outer, axis, inner;
} factors;

typedef struct rows_job {
    const osm_kernels *kernels;
    factors src, dst;
    int64_t row_bytes; /* 0 unless rows are short, and flat on both sides */
    bool joins_outers; /* each outer has a few short rows, which one list can run on through */
    const osm_selection *selection;
    const osm_view *indices, *fill;
} rows_job;

static void factor(const osm_view *view, int first, int axes, factors *f) {
    f->data = view->data;
    osm_view_part(&f->outer, view, 0, first);
    osm_view_part(&f->axis, view, first, first + axes);
    osm_view_part(&f->inner, view, first + axes, view->rank);
    osm_views_merge((osm_view *const[]){&f->outer}, 1);
    osm_views_merge((osm_view *const[]){&f->axis}, 1);
}

static void open_job(rows_job *job, const osm_context *context, const osm_view *src, int src_axes,
                     const osm_view *dst, int dst_axes, int first) {
    job->kernels = osm_context_kernels(context);
    factor(src, first, src_axes, &job->src);
    factor(dst, first, dst_axes, &job->dst);
    osm_views_follow_first((osm_view *const[]){&job->dst.inner, &job->src.inner}, 2);
    job->src.data = job->src.inner.data;
    job->dst.data = job->dst.inner.data;
    job->dst.inner.streams = osm_is_worth_streaming(dst);
    const int64_t bytes = job->dst.inner.count * dst->width;
    job->row_bytes =
        osm_view_is_flat(&job->src.inner) && osm_view_is_flat(&job->dst.inner) && bytes < LONG_ROW ? bytes
                                                                                                   : 0;
    const factors *to = &job->dst;
    job->joins_outers = job->row_bytes > 0 && to->axis.count <= FEW_ROWS && to->outer.count > 1 &&
                        job->src.outer.rank == 1 && to->outer.rank == 1 && to->axis.rank == 1 &&
                        (to->axis.count == 1 || to->outer.strides[0] == to->axis.count * to->axis.strides[0]);
    if (job->joins_outers && to->axis.count == 1)
        job->dst.axis.strides[0] = to->outer.strides[0];
}

static void run_job(const osm_context *context, rows_job *job, osm_chunk_fn *run) {
    const int64_t cost = osm_min(2 * job->dst.inner.count * job->dst.inner.width + 8, 1 << 20);
    const osm_split split = osm_split_work(context, job->dst.outer.count * job->dst.axis.count, cost,
                                           job->row_bytes > 0 ? 64 : 1);
    osm_run_chunks(context, &split, run, job);
}

/* Short rows that follow each other in a large output are collected first, and then streamed. */
static void move_short_rows(const rows_job *job, osm_row_list list) {
    if (!job->dst.inner.streams || list.dst_step != job->row_bytes) {
        job->kernels->take_rows(&list);
        return;
    }
    osm_block staged;
    char *dst = list.dst;
    for (size_t left = list.count; left > 0; left -= list.count, list.indices += list.count) {
        list.count = (size_t)osm_min((int64_t)left, OSM_BLOCK_BYTES / job->row_bytes);
        list.dst = staged.bytes;
        job->kernels->take_rows(&list);
        const int64_t bytes = (int64_t)list.count * job->row_bytes;
        job->kernels->copy[OSM_COPY_STREAM](
            &(osm_box){1, 1, bytes, staged.bytes, dst, .from.column = 1, .to.column = 1}, 1);
        dst += bytes;
    }
}

/* Writes rows [row, row + list.count) from the start of an outer. Only the list's source side is filled in.
 */
static void move_listed(const rows_job *job, osm_row_list list, int64_t outer, int64_t row) {
    const osm_view *axis = &job->dst.axis;
    const int64_t run = axis->shape[axis->rank - 1], end = row + (int64_t)list.count;
    list.bytes = (size_t)job->row_bytes;
    list.dst_step = axis->strides[axis->rank - 1];
    for (; row < end; row += (int64_t)list.count, list.indices += list.count) {
        list.count = (size_t)(axis->rank == 1 ? end - row : osm_min(end - row, run - row % run));
        list.dst = job->dst.data + osm_view_offset(&job->dst.outer, outer) + osm_view_offset(axis, row);
        if (job->row_bytes > 0) {
            move_short_rows(job, list);
            continue;
        }
        osm_view from = job->src.inner, to = job->dst.inner;
        for (size_t i = 0; i < list.count; i++) {
            const uint64_t index = (uint64_t)((const volatile int64_t *)list.indices)[i];
            from.data = (char *)list.src + (int64_t)(index < list.last ? index : list.last) * list.src_step;
            to.data = list.dst + (int64_t)i * list.dst_step;
            osm_copy_range(job->kernels, &from, &to, 0, to.count);
        }
    }
}

/* The source rows of the output rows [first, first + count). */
typedef struct listing {
    int64_t first, count, next_word;
    const int64_t *indices;
    int64_t own[2 * LISTED];
} listing;

static void list_indices(const rows_job *job, int64_t row, listing *l) {
    l->first = row;
    l->count = job->indices->count - row;
    l->indices = (const int64_t *)job->indices->data + row;
    if (job->indices->dtype == OSM_INT64 && osm_view_is_flat(job->indices))
        return;
    osm_block gathered;
    l->count = osm_min(l->count, LISTED);
    l->indices = l->own;
    osm_gather(job->kernels, job->indices, row, l->count, gathered.bytes);
    osm_convert(job->kernels, l->count, gathered.bytes, job->indices->dtype, (char *)l->own, OSM_INT64);
}

/* Lists about LISTED rows, or those up to `end`. */
static void list_selected(const rows_job *job, int64_t row, int64_t end, listing *l) {
    const osm_selection *selection = job->selection;
    if (l->count > 0 && row == l->first + l->count)
        l->first = row;
    else
        l->next_word = osm_word_with_entry(job->kernels, selection, row, &l->first);
    for (l->count = 0; l->count < osm_min(LISTED, end - l->first); l->next_word += LISTED / 64) {
        const int64_t begin = 64 * l->next_word;
        l->count += (int64_t)job->kernels->positions[OSM_X64](
            (size_t)osm_min(LISTED, selection->split.total - begin), selection->bits + l->next_word, begin,
            l->own + l->count, LISTED);
    }
    for (int64_t i = 0; i < l->count && job->src.axis.rank > 1; i++)
        l->own[i] = osm_view_offset(&job->src.axis, l->own[i]);
    l->indices = l->own;
}

/* The source side of the rows from `row` on, in the first outer. It may stop short of `end`. */
static osm_row_list list_rows(const rows_job *job, int64_t row, int64_t end, listing *l) {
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
static void take_by_outers(const rows_job *job, const osm_chunk *chunk, listing *l) {
    const int64_t rows = job->dst.axis.count;
    int64_t outer = chunk->begin / rows, row = chunk->begin % rows;
    for (int64_t left = chunk->end - chunk->begin; left > 0; row = 0) {
        const int64_t end = osm_min(rows, row + left);
        const int64_t outers = job->selection && row == 0 ? osm_max(left / rows, 1) : 1;
        left -= outers * (end - row);
        while (row < end) {
            osm_row_list list = list_rows(job, row, end, l);
            for (int64_t each = outer; each < outer + outers; each++) {
                list.src = job->src.data + osm_view_offset(&job->src.outer, each);
                move_listed(job, list, each, row);
            }
            row += (int64_t)list.count;
        }
        outer += outers;
    }
}

/* One list of offsets covers as many outers as fit, and serves again for the next ones. */
static void take_across_outers(const rows_job *job, const osm_chunk *chunk, listing *l) {
    const int64_t rows = job->dst.axis.count, step = job->src.outer.strides[0];
    const int64_t outers = osm_min(LISTED / rows, job->dst.outer.count);
    const osm_row_list one = list_rows(job, 0, rows, l);
    for (int64_t i = 0; i < rows; i++) {
        const uint64_t index = (uint64_t)((const volatile int64_t *)one.indices)[i];
        for (int64_t each = 0; each < outers; each++)
            l->own[each * rows + i] =
                (int64_t)(index < one.last ? index : one.last) * one.src_step + each * step;
    }
    int64_t outer = chunk->begin / rows, row = chunk->begin % rows;
    for (int64_t done = chunk->begin, n; done < chunk->end; done += n, outer += outers, row = 0) {
        n = osm_min(outers * rows - row, chunk->end - done);
        move_listed(job, (osm_row_list){(size_t)n, l->own + row, UINT64_MAX, job->src.data + outer * step, 1},
                    outer, row);
    }
}

static void take_chunk(void *job_pointer, const osm_chunk *chunk) {
    const rows_job *job = job_pointer;
    listing l;
    l.first = l.count = 0;
    (job->joins_outers ? take_across_outers : take_by_outers)(job, chunk, &l);
    osm_finish_streaming();
}

osm_status osm_cpu_take(const osm_context *context, osm_view *src, int axis, osm_view *indices,
                        osm_view *dst) {
    if (dst->count == 0)
        return OSM_OK;
    osm_views_merge(&indices, 1);
    rows_job job = {.indices = indices};
    open_job(&job, context, src, 1, dst, 1, axis);
    run_job(context, &job, take_chunk);
    return OSM_OK;
}

osm_status osm_cpu_check_indices(const osm_context *context, osm_view *indices, int64_t size) {
    const uint64_t greatest = indices->dtype == OSM_INT32 ? INT32_MAX : INT64_MAX;
    const osm_predicate outside = {
        size > 0, {0, size > 0 ? (uint64_t)osm_min(size - 1, (int64_t)greatest) : 2 * greatest + 1}};
    osm_selection selection;
    OSM_TRY(osm_cpu_scan(context, NULL, indices, &outside, 0, &selection));
    for (int64_t i = 0; selection.count > 0 && i < indices->count; i++) {
        int64_t index = 0;
        osm_context_kernels(context)->convert(1, indices->data + osm_view_offset(indices, i), indices->dtype,
                                              &index, OSM_INT64);
        if (index < 0 || index >= size)
            return OSM_FAIL(OSM_ERR_INDEX,
                            "index[%" PRId64 "] is %" PRId64 "; expected one within the size %" PRId64
                            ", from 0",
                            i, index, size);
    }
    return OSM_OK;
}

/* Rows as wide as some element, one after the other, can go through the kernels for elements. */
static bool view_as_elements(const rows_job *job, const factors *f, osm_view *view) {
    const int64_t bytes = job->row_bytes;
    *view = (osm_view){
        f->data,           .width = (int)bytes, .rank = 1, .count = f->axis.count, .shape = {f->axis.count},
        .strides = {bytes}};
    return bytes > 0 && bytes <= OSM_MAX_WIDTH && (bytes & (bytes - 1)) == 0 && f->outer.count == 1 &&
           f->axis.rank == 1 && (f->axis.strides[0] == bytes || f->axis.count <= 1);
}

osm_status osm_cpu_emit_rows(const osm_context *context, const osm_selection *selection, osm_view *src,
                             int first, int axes, osm_view *dst) {
    if (dst->count == 0)
        return OSM_OK;
    rows_job job = {.selection = selection};
    osm_view from, to;
    open_job(&job, context, src, axes, dst, 1, first);
    if (view_as_elements(&job, &job.src, &from) && view_as_elements(&job, &job.dst, &to))
        return osm_cpu_emit(context, selection, &from, &to, NULL);
    run_job(context, &job, take_chunk);
    return OSM_OK;
}

/* A row that is not selected is listed by its distance to one that holds the fill value. */
static int64_t spread_short_rows(const rows_job *job, const char *filled, int64_t outer, int64_t row,
                                 int64_t n, int64_t entry) {
    const char *src = job->src.data + osm_view_offset(&job->src.outer, outer);
    const int64_t step = job->src.axis.strides[0], to_filled = (int64_t)((uintptr_t)filled - (uintptr_t)src);
    const int64_t rows = job->dst.axis.count;
    int64_t offsets[LISTED];
    for (int64_t i = 0, at = row, start = 0; i < n; at = 0, start += job->src.outer.strides[0]) {
        for (const int64_t end = osm_min(n, i + rows - at); i < end; i++, at++) {
            const int64_t bit = (int64_t)(job->selection->bits[(uint64_t)at / 64] >> (uint64_t)at % 64 & 1);
            offsets[i] = ((start + entry * step) & -bit) | (to_filled & (bit - 1));
            entry += bit;
        }
        entry = at == rows ? 0 : entry;
    }
    move_listed(job, (osm_row_list){(size_t)n, offsets, UINT64_MAX, src, 1}, outer, row);
    return entry;
}

static int64_t spread_long_rows(const rows_job *job, const char *filled, int64_t outer, int64_t row,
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
    const rows_job *job = job_pointer;
    const int64_t rows = job->dst.axis.count;
    osm_block filled;
    osm_fill_block(job->kernels, job->fill, &filled);
    int64_t outer = chunk->begin / rows, row = chunk->begin % rows,
            entry = osm_selected_before(job->kernels, job->selection, row);
    for (int64_t done = chunk->begin, n; done < chunk->end; done += n) {
        n = osm_min(job->joins_outers ? LISTED : osm_min(LISTED, rows - row), chunk->end - done);
        entry = (job->row_bytes > 0 ? spread_short_rows : spread_long_rows)(job, filled.bytes, outer, row, n,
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
    rows_job job = {.selection = selection, .fill = fill};
    osm_view from, to, others;
    open_job(&job, context, packed, 1, dst, axes, first);
    if (view_as_elements(&job, &job.src, &from) && view_as_elements(&job, &job.dst, &to)) {
        osm_block filled;
        osm_fill_block(job.kernels, fill, &filled);
        osm_view_constant(&others, filled.bytes, &to);
        return osm_cpu_expand(context, selection, &from, &others, &to);
    }
    run_job(context, &job, spread_chunk);
    return OSM_OK;
}
