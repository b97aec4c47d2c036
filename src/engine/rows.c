#include "engine/rows.h"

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
}

static bool as_elements(const osm_factors *f, osm_view *view) {
    const int64_t bytes = f->inner.count * f->inner.width;
    if (!osm_view_is_flat(&f->inner) || bytes > OSM_MAX_WIDTH || (bytes & (bytes - 1)) != 0)
        return false;
    *view = (osm_view){
        f->data,           .width = (int)bytes, .rank = 1, .count = f->axis.count, .shape = {f->axis.count},
        .strides = {bytes}};
    return f->axis.rank == 1 && (f->axis.strides[0] == bytes || f->axis.count <= 1);
}

bool osm_rows_as_elements(const osm_rows *job, osm_view *src, osm_view *dst) {
    return as_elements(&job->src, src) && as_elements(&job->dst, dst);
}
