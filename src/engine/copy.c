/* The copy engine: orders the axes for the caches, and splits the positions among threads. */
#include "engine/cpu.h"
#include "engine/iterator.h"

typedef struct copy_job {
    const osm_kernels *kernels;
    const osm_view *src, *dst;
} copy_job;

static void copy_chunk(void *job_pointer, const osm_chunk *chunk) {
    const copy_job *job = job_pointer;
    osm_copy_range(job->kernels, job->src, job->dst, chunk->begin, chunk->end - chunk->begin);
    if (job->dst->streams)
        osm_finish_streaming();
}

/* If src runs through memory along another axis than dst's last, makes it the one before, so that the last
 * two are a transposition. Tells whether it did. */
static bool pair_fast_axes(osm_view *src, osm_view *dst) {
    const int last = src->rank - 1;
    if (src->strides[last] == src->width || src->strides[last] == 0)
        return false;
    for (int axis = last - 1; axis >= 0; axis--) {
        if (src->strides[axis] != src->width)
            continue;
        for (; axis < last - 1; axis++) {
            osm_view_swap_axes(src, axis, axis + 1);
            osm_view_swap_axes(dst, axis, axis + 1);
        }
        return true;
    }
    return false;
}

osm_status osm_cpu_copy(const osm_context *context, osm_view *src, osm_view *dst) {
    enum {
        TILE_ROWS = 64
    };
    if (dst->count == 0)
        return OSM_OK;
    osm_views_follow_first((osm_view *const[]){dst, src}, 2);
    dst->streams = osm_is_worth_streaming(dst);
    int64_t granule = 64;
    if (pair_fast_axes(src, dst)) {
        const int64_t rows = dst->shape[dst->rank - 2];
        granule = dst->shape[dst->rank - 1] *
                  (rows <= 16 * TILE_ROWS && dst->rank > 2 ? rows : osm_min(rows, TILE_ROWS));
    }
    const osm_split split = osm_split_work(context, dst->count, 2 * dst->width, granule);
    osm_run_chunks(context, &split, copy_chunk, &(copy_job){osm_context_kernels(context), src, dst});
    return OSM_OK;
}
