#include "engine/rows.h"

enum {
    FEW_ROWS = 128,
    MOST_PIECES = 32
};

/* One side of a move, and its axes that are outer, inner or neither. */
typedef struct side {
    const osm_view *view;
    int first, axes;
} side;

/* The axis that is number `other` of those that are not listed. */
static int other_axis(side s, int other) {
    return other < s.first ? other : other + s.axes;
}

/* 1 if that axis has shorter steps than the listed ones, -1 if it has not, and 0 if either has none. */
static int nearness(side s, int other) {
    const int64_t step = osm_magnitude(s.view->strides[other_axis(s, other)]);
    int64_t least = INT64_MAX;
    for (int axis = s.first; axis < s.first + s.axes; axis++)
        least = s.view->strides[axis] == 0 ? least : osm_min(least, osm_magnitude(s.view->strides[axis]));
    return step == 0 || least == INT64_MAX ? 0 : step < least ? 1 : -1;
}

static void factor(side s, unsigned inner, osm_factors *f) {
    osm_view_part(&f->outer, s.view, 0, 0);
    osm_view_part(&f->inner, s.view, 0, 0);
    osm_view_part(&f->axis, s.view, s.first, s.first + s.axes);
    osm_views_merge((osm_view *const[]){&f->axis}, 1);
    for (int other = 0; other < s.view->rank - s.axes; other++) {
        osm_view *part = inner >> other & 1 ? &f->inner : &f->outer;
        part->count *= part->shape[part->rank] = s.view->shape[other_axis(s, other)];
        part->strides[part->rank++] = s.view->strides[other_axis(s, other)];
    }
}

/* Where the two sides disagree on an axis, it keeps its logical place. */
static void factor_both(osm_rows *job, side src, side dst) {
    unsigned inner = 0;
    for (int other = 0; other < dst.view->rank - dst.axes; other++) {
        const int votes = nearness(src, other) + nearness(dst, other);
        inner |= (unsigned)(votes != 0 ? votes > 0 : other >= dst.first) << other;
    }
    factor(src, inner, &job->src);
    factor(dst, inner, &job->dst);
    osm_views_follow_first((osm_view *const[]){&job->dst.outer, &job->src.outer}, 2);
    osm_views_follow_first((osm_view *const[]){&job->dst.inner, &job->src.inner}, 2);
    job->src.data = job->src.outer.data + (job->src.inner.data - src.view->data);
    job->dst.data = job->dst.outer.data + (job->dst.inner.data - dst.view->data);
}

void osm_open_rows(osm_rows *job, const osm_context *context, const osm_view *src, int src_axes,
                   const osm_view *dst, int dst_axes, int first) {
    job->kernels = osm_context_kernels(context);
    factor_both(job, (side){src, first, src_axes}, (side){dst, first, dst_axes});
    job->dst.inner.streams = osm_is_worth_streaming(dst);
    const int64_t columns = job->dst.inner.count;
    const bool is_flat = osm_view_is_flat(&job->src.inner) && osm_view_is_flat(&job->dst.inner);
    const bool splits =
        !is_flat && job->dst.inner.rank == 1 && columns <= osm_min(MOST_PIECES, job->dst.axis.count / 2);
    job->pieces = splits ? columns : 1;
    job->piece_bytes = splits ? dst->width : is_flat && columns * dst->width < OSM_LONG_ROW ? columns * dst->width : 0;
    const osm_factors *to = &job->dst;
    job->joins_outers = job->piece_bytes > 0 && !splits && to->axis.count <= FEW_ROWS && to->outer.count > 1 &&
                        to->outer.rank == 1 && to->axis.rank == 1 &&
                        (to->axis.count == 1 || to->outer.strides[0] == to->axis.count * to->axis.strides[0]);
    if (job->joins_outers && to->axis.count == 1)
        job->dst.axis.strides[0] = to->outer.strides[0];
}

void osm_run_rows(const osm_context *context, osm_rows *job, osm_chunk_fn *run) {
    const int64_t cost = osm_min(2 * job->dst.inner.count * job->dst.inner.width + 8, 1 << 20);
    const osm_split split = osm_split_work(context, job->dst.outer.count * job->dst.axis.count, cost,
                                           job->piece_bytes > 0 ? 64 : 1);
    osm_run_chunks(context, &split, run, job);
}

/* Short rows that follow each other in a large output are collected first, and then streamed. */
static void move_short_rows(const osm_rows *job, osm_row_list list) {
    if (!job->dst.inner.streams || list.dst_step != job->piece_bytes) {
        job->kernels->take_rows(&list);
        return;
    }
    osm_block staged;
    char *dst = list.dst;
    for (size_t left = list.count; left > 0; left -= list.count, list.indices += list.count) {
        list.count = (size_t)osm_min((int64_t)left, OSM_BLOCK_BYTES / job->piece_bytes);
        list.dst = staged.bytes;
        job->kernels->take_rows(&list);
        const int64_t bytes = (int64_t)list.count * job->piece_bytes;
        job->kernels->copy[OSM_COPY_STREAM](
            &(osm_box){1, 1, bytes, staged.bytes, dst, .from.column = 1, .to.column = 1}, 1);
        dst += bytes;
    }
}

void osm_move_listed(const osm_rows *job, osm_row_list list, int64_t outer, int64_t row, int64_t piece) {
    const osm_view *axis = &job->dst.axis;
    const int64_t run = axis->shape[axis->rank - 1], end = row + (int64_t)list.count;
    list.bytes = (size_t)job->piece_bytes;
    list.dst_step = axis->strides[axis->rank - 1];
    for (; row < end; row += (int64_t)list.count, list.indices += list.count) {
        list.count = (size_t)(axis->rank == 1 ? end - row : osm_min(end - row, run - row % run));
        list.dst = job->dst.data + osm_view_offset(&job->dst.outer, outer) + osm_view_offset(axis, row) + piece * job->dst.inner.strides[0];
        if (job->piece_bytes > 0) {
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
    const int64_t bytes = job->piece_bytes;
    *view = (osm_view){
        f->data,           .width = (int)bytes, .rank = 1, .count = f->axis.count, .shape = {f->axis.count},
        .strides = {bytes}};
    return job->pieces == 1 && bytes > 0 && bytes <= OSM_MAX_WIDTH && (bytes & (bytes - 1)) == 0 && f->outer.count == 1 &&
           f->axis.rank == 1 && (f->axis.strides[0] == bytes || f->axis.count <= 1);
}
