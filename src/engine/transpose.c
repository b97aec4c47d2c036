/* Large transpositions. Written directly, each line of the output would first be read, and rows a power of
 * two apart would evict each other. So a tile is turned over into scratch memory that stays in the
 * second-level cache, and its rows are streamed from there. */
#include "core/error.h"
#include "engine/cpu.h"

enum {
    LINE_BYTES = 64,
    WRITTEN_BYTES = 1024, /* of each row of a tile */
    TILE_ROWS = 256,
    PITCH = WRITTEN_BYTES + LINE_BYTES
};

typedef struct transpose_job {
    const osm_kernels *kernels;
    osm_view src_planes, dst_planes;
    osm_box plane;
    int64_t lead; /* columns that the first tile lacks, so that the others start on a line */
    int64_t down, across;
    char *scratch;
} transpose_job;

static void transpose_chunk(void *job_pointer, const osm_chunk *chunk) {
    const transpose_job *job = job_pointer;
    const osm_box *plane = &job->plane;
    const int width = job->dst_planes.width;
    const int64_t tile_columns = WRITTEN_BYTES / width;
    char *tile = job->scratch + (size_t)chunk->worker * TILE_ROWS * PITCH;
    for (int64_t index = chunk->begin; index < chunk->end; index++) {
        const int64_t number = index / (job->across * job->down), row = index % job->down * TILE_ROWS;
        const int64_t left = index / job->down % job->across * tile_columns - job->lead,
                      column = osm_max(left, 0);
        const int64_t rows = osm_min(TILE_ROWS, plane->rows - row),
                      columns = osm_min(left + tile_columns, plane->columns) - column;
        const char *src = plane->src + osm_view_offset(&job->src_planes, number) + row * width +
                          column * plane->from.column;
        char *dst =
            plane->dst + osm_view_offset(&job->dst_planes, number) + row * plane->to.row + column * width;
        const osm_steps staged = {0, PITCH, width};
        job->kernels->copy[OSM_COPY_TRANSPOSE](&(osm_box){1, rows, columns, src, tile, plane->from, staged},
                                               width);
        job->kernels->copy[OSM_COPY_STREAM](&(osm_box){1, rows, columns, tile, dst, staged, plane->to},
                                            width);
    }
    osm_finish_streaming();
}

bool osm_transposes_in_tiles(const osm_view *dst) {
    const int last = dst->rank - 1;
    return dst->streams && dst->strides[last] == dst->width &&
           dst->shape[last] * dst->width >= WRITTEN_BYTES && dst->shape[last - 1] >= LINE_BYTES;
}

osm_status osm_transpose_in_tiles(const osm_context *context, const osm_view *src, const osm_view *dst) {
    const int last = dst->rank - 1;
    transpose_job job = {osm_context_kernels(context), .plane = {1,
                                                                 dst->shape[last - 1],
                                                                 dst->shape[last],
                                                                 src->data,
                                                                 dst->data,
                                                                 {0, src->width, src->strides[last]},
                                                                 {0, dst->strides[last - 1], dst->width}}};
    osm_view_part(&job.src_planes, src, 0, last - 1);
    osm_view_part(&job.dst_planes, dst, 0, last - 1);
    osm_views_merge((osm_view *const[]){&job.src_planes, &job.dst_planes}, 2);
    job.lead = (int64_t)((uintptr_t)dst->data % LINE_BYTES) / dst->width;
    job.down = osm_ceil_div(job.plane.rows, TILE_ROWS);
    job.across = osm_ceil_div(job.lead + job.plane.columns, WRITTEN_BYTES / dst->width);
    const osm_split split = osm_split_work(context, job.dst_planes.count * job.down * job.across,
                                           2 * TILE_ROWS * WRITTEN_BYTES, 1);
    osm_scratch scratch;
    OSM_TRY(osm_scratch_acquire(context, (size_t)split.workers * TILE_ROWS * PITCH + LINE_BYTES, &scratch));
    job.scratch = (char *)scratch.memory + -(uintptr_t)scratch.memory % LINE_BYTES;
    osm_run_chunks(context, &split, transpose_chunk, &job);
    osm_scratch_release(context, &scratch);
    return OSM_OK;
}
