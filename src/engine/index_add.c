/* Adding listed entries into the whole. A thread owns a tile of it and adds its terms in the order of the
 * list, so sums are the same bits whatever the threads. */
#include "core/error.h"
#include "engine/convert.h"
#include "engine/cpu.h"

enum {
    TERMS = 256 /* read at a time */
};

typedef struct add_job {
    const osm_kernels *kernels;
    const osm_view *src, *indices, *dst;
    int64_t size, inner; /* of dst's axis, and of all after it */
    osm_dtype sum_dtype;
    char *scratch; /* a tile for each worker, or NULL if dst itself takes the sums */
    int64_t tile;
} add_job;

/* The terms at positions [begin, end), in the sums' dtype. */
typedef struct window {
    int64_t begin, end;
    _Alignas(64) char terms[TERMS * OSM_MAX_WIDTH];
} window;

OSM_INLINE void add_row(const add_job *job, window *w, int64_t position, int64_t count, char *sums) {
    const int64_t width = osm_width(job->sum_dtype);
    for (int64_t n; count > 0; count -= n, position += n, sums += n * width) {
        if (position < w->begin || position >= w->end) {
            w->begin = position;
            w->end = osm_min(position + TERMS, job->src->count);
            osm_gather_converting(job->kernels, job->src, position, w->end - position, w->terms,
                                  job->sum_dtype);
        }
        n = osm_min(count, w->end - position);
        const char *terms = w->terms + (position - w->begin) * width;
        if (n == 1 && job->sum_dtype == OSM_FP32) /* not worth a call */
            osm_store_from_fp32(sums, osm_load_as_fp32(sums, OSM_FP32) + osm_load_as_fp32(terms, OSM_FP32),
                                OSM_FP32);
        else
            job->kernels->apply((size_t)n, (const char *[OSM_MAX_OPERANDS]){sums, terms}, sums,
                                OSM_FUNCTION_ADD, job->sum_dtype);
    }
}

static void add_into_tile(const add_job *job, int64_t begin, int64_t end, char *sums) {
    const int64_t width = osm_width(job->sum_dtype), rows = job->indices->count,
                  plane = job->size * job->inner;
    window w;
    int64_t indices[TERMS];
    w.begin = w.end = 0;
    memset(sums, 0, (size_t)((end - begin) * width));
    for (int64_t outer = begin / plane; outer * plane < end; outer++) {
        for (int64_t row = 0; row < rows; row += TERMS) {
            const int64_t n = osm_min(TERMS, rows - row);
            osm_gather_converting(job->kernels, job->indices, row, n, indices, OSM_INT64);
            for (int64_t i = 0; i < n; i++) {
                const int64_t start =
                    outer * plane + osm_min(osm_max(indices[i], 0), job->size - 1) * job->inner;
                const int64_t from = osm_max(start, begin), to = osm_min(start + job->inner, end);
                if (from < to)
                    add_row(job, &w, (outer * rows + row + i) * job->inner + from - start, to - from,
                            sums + (from - begin) * width);
            }
        }
    }
}

static void add_chunk(void *job_pointer, const osm_chunk *chunk) {
    const add_job *job = job_pointer;
    if (!job->scratch) {
        add_into_tile(job, chunk->begin, chunk->end, job->dst->data + chunk->begin * job->dst->width);
        return;
    }
    char *sums = job->scratch + chunk->worker * job->tile * osm_width(job->sum_dtype);
    for (int64_t begin = chunk->begin; begin < chunk->end; begin += job->tile) {
        const int64_t end = osm_min(begin + job->tile, chunk->end);
        add_into_tile(job, begin, end, sums);
        osm_scatter_converting(job->kernels, sums, job->sum_dtype, job->dst, begin, end - begin);
    }
}

osm_status osm_add_indexed(const osm_context *context, const osm_indexing *indexing) {
    enum {
        WORKER_BYTES = 960 << 10
    };
    osm_view *src = indexing->listed, *dst = indexing->whole;
    const int axis = indexing->axis;
    if (dst->count == 0)
        return OSM_OK;
    add_job job = {osm_context_kernels(context),
                   src,
                   indexing->indices,
                   dst,
                   dst->shape[axis],
                   osm_element_count(dst->rank - axis - 1, dst->shape + axis + 1),
                   osm_resolve(OSM_FACTOR, dst->dtype)};
    osm_views_merge(&dst, 1);
    if (src->count > 0)
        osm_views_merge(&src, 1);
    /* Each tile reads every index, so tiles are as few as the threads and the scratch memory allow. */
    const osm_split split =
        osm_split_evenly(context, dst->count, 16 * ((double)src->count + (double)dst->count));
    osm_scratch scratch = {0};
    if (job.sum_dtype != dst->dtype || !osm_view_is_flat(dst)) {
        job.tile =
            osm_min(split.chunk_size, (WORKER_BYTES + split.chunk_size / 8) / osm_width(job.sum_dtype));
        OSM_TRY(osm_scratch_acquire(context, (size_t)(split.workers * job.tile * osm_width(job.sum_dtype)),
                                    &scratch));
        job.scratch = scratch.memory;
    }
    osm_run_chunks(context, &split, add_chunk, &job);
    osm_scratch_release(context, &scratch);
    return OSM_OK;
}
