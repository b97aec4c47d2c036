/* The copy engine: orders the axes for the caches, and splits the positions among threads. */
#include "engine/cpu.h"
#include "engine/iterator.h"

typedef struct copy_job {
    const osm_kernels *kernels;
    const osm_view *src, *dst;
    int64_t first; /* of the positions to fill */
} copy_job;

static void copy_chunk(void *job_pointer, const osm_chunk *chunk) {
    const copy_job *job = job_pointer;
    osm_copy_range(job->kernels, job->src, job->dst, chunk->begin, chunk->end - chunk->begin);
    if (job->dst->streams)
        osm_finish_streaming();
}

/* Stores the same block over and over, which can be streamed as a splat cannot. */
static void fill_chunk(void *job_pointer, const osm_chunk *chunk) {
    const copy_job *job = job_pointer;
    const int64_t most = OSM_BLOCK_BYTES / job->dst->width;
    osm_block block;
    osm_fill_block(job->kernels, job->src, &block);
    for (int64_t begin = chunk->begin; begin < chunk->end; begin += most)
        osm_scatter_range(job->kernels, block.bytes, job->dst, job->first + begin,
                          osm_min(most, chunk->end - begin));
    osm_finish_streaming();
}

void osm_cpu_fill_from(const osm_context *context, const osm_view *constant, osm_view *dst, int64_t first) {
    dst->streams = osm_is_worth_streaming(dst);
    const osm_split split = osm_split_work(context, dst->count - first, dst->width, 64);
    osm_run_chunks(context, &split, fill_chunk,
                   &(copy_job){osm_context_kernels(context), constant, dst, first});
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
    if (dst->streams && src->is_constant) {
        osm_cpu_fill_from(context, src, dst, 0);
        return OSM_OK;
    }
    int64_t granule = 64;
    if (pair_fast_axes(src, dst)) {
        if (osm_transposes_in_tiles(dst))
            return osm_transpose_in_tiles(context, src, dst);
        const int64_t rows = dst->shape[dst->rank - 2];
        granule = dst->shape[dst->rank - 1] *
                  (rows <= 16 * TILE_ROWS && dst->rank > 2 ? rows : osm_min(rows, TILE_ROWS));
    }
    const osm_split split = osm_split_work(context, dst->count, 2 * dst->width, granule);
    osm_run_chunks(context, &split, copy_chunk, &(copy_job){osm_context_kernels(context), src, dst});
    return OSM_OK;
}
