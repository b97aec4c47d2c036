#include "engine/rows.h"

enum {
    FEW_ROWS = 128,
    LONG_ROW = 512 /* bytes; from here on a row is worth a call of its own, and streaming */
};

static void factor(const osm_view *view, int first, int axes, osm_factors *f) {
    f->data = view->data;
    osm_view_part(&f->outer, view, 0, first);
    osm_view_part(&f->axis, view, first, first + axes);
    osm_view_part(&f->inner, view, first + axes, view->rank);
    osm_views_merge((osm_view *const[]){&f->outer}, 1);
    osm_views_merge((osm_view *const[]){&f->axis}, 1);
}

void osm_open_rows(osm_rows *job, const osm_context *context, const osm_view *src, int src_axes,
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
    const osm_factors *to = &job->dst;
    job->joins_outers = job->row_bytes > 0 && to->axis.count <= FEW_ROWS && to->outer.count > 1 &&
                        job->src.outer.rank == 1 && to->outer.rank == 1 && to->axis.rank == 1 &&
                        (to->axis.count == 1 || to->outer.strides[0] == to->axis.count * to->axis.strides[0]);
    if (job->joins_outers && to->axis.count == 1)
        job->dst.axis.strides[0] = to->outer.strides[0];
}

void osm_run_rows(const osm_context *context, osm_rows *job, osm_chunk_fn *run) {
    const int64_t cost = osm_min(2 * job->dst.inner.count * job->dst.inner.width + 8, 1 << 20);
    const osm_split split = osm_split_work(context, job->dst.outer.count * job->dst.axis.count, cost,
                                           job->row_bytes > 0 ? 64 : 1);
    osm_run_chunks(context, &split, run, job);
}

/* Short rows that follow each other in a large output are collected first, and then streamed. */
static void move_short_rows(const osm_rows *job, osm_row_list list) {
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

void osm_move_listed(const osm_rows *job, osm_row_list list, int64_t outer, int64_t row) {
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

bool osm_rows_as_elements(const osm_rows *job, const osm_factors *f, osm_view *view) {
    const int64_t bytes = job->row_bytes;
    *view = (osm_view){
        f->data,           .width = (int)bytes, .rank = 1, .count = f->axis.count, .shape = {f->axis.count},
        .strides = {bytes}};
    return bytes > 0 && bytes <= OSM_MAX_WIDTH && (bytes & (bytes - 1)) == 0 && f->outer.count == 1 &&
           f->axis.rank == 1 && (f->axis.strides[0] == bytes || f->axis.count <= 1);
}
