/* The map engine. Flat operands go straight through the kernel; others pass block by block through gathering,
 * the kernel, conversion and scattering. */
#include "core/error.h"
#include "engine/cpu.h"
#include "engine/iterator.h"

typedef struct map_job {
    const osm_kernels *kernels;
    osm_map_fn *function;
    osm_dtype result;
    osm_reader src;
    const osm_view *dst;
} map_job;

static int64_t parts_of(osm_dtype dtype) {
    return osm_dtype_in(dtype, OSM_SET_COMPLEX) ? 2 : 1;
}

/* Converts a block of floating elements in place. fp64 holds them all exactly, so there is one rounding. */
static void convert(const osm_kernels *kernels, int64_t n, osm_dtype from, osm_dtype to, osm_block *block) {
    double wide[OSM_BLOCK_BYTES / sizeof(double)];
    kernels->map[OSM_FUNCTION_TO_FP64][osm_part_dtype(from)]((size_t)(n * parts_of(from)), block->bytes, wide,
                                                             false);
    for (int64_t i = n - 1; parts_of(to) > parts_of(from) && i >= 0; i--) {
        wide[2 * i] = wide[i];
        wide[2 * i + 1] = 0;
    }
    kernels->map[OSM_FUNCTION_FROM_FP64][osm_part_dtype(to)]((size_t)(n * parts_of(to)), wide, block->bytes,
                                                             false);
}

static void map_span(const map_job *job, const char *src, int64_t begin, int64_t end) {
    const osm_view *dst = job->dst;
    if (dst->dtype == job->result && osm_view_is_flat(dst)) {
        job->function((size_t)(end - begin), src, dst->data + begin * dst->width, dst->streams);
        return;
    }
    const int64_t most = OSM_BLOCK_BYTES / OSM_MAX_WIDTH;
    osm_block results;
    for (int64_t n; begin < end; begin += n, src += n * job->src.view->width) {
        n = osm_min(most, end - begin);
        job->function((size_t)n, src, results.bytes, false);
        if (dst->dtype != job->result)
            convert(job->kernels, n, job->result, dst->dtype, &results);
        osm_scatter(job->kernels, results.bytes, dst, begin, n);
    }
}

static void map_chunk(void *job_pointer, const osm_chunk *chunk) {
    const map_job *job = job_pointer;
    osm_block block;
    for (int64_t begin = chunk->begin, n; begin < chunk->end; begin += n) {
        const char *src = osm_read(&job->src, chunk->worker, begin, chunk->end, &n, &block);
        map_span(job, src, begin, begin + n);
    }
    if (job->dst->streams)
        osm_finish_streaming();
}

osm_status osm_cpu_map(const osm_context *context, osm_function function, osm_dtype result, osm_view *src,
                       osm_view *dst) {
    if (dst->count == 0)
        return OSM_OK;
    osm_views_follow_first((osm_view *const[]){dst, src}, 2);
    if (dst->rank > 1) {
        osm_views_merge(&dst, 1);
        osm_views_merge(&src, 1);
    }
    /* In place, the lines have been read anyway. */
    dst->streams = osm_is_worth_streaming(dst) && dst->data != src->data;
    const osm_kernels *kernels = osm_context_kernels(context);
    map_job job = {
        .kernels = kernels, .function = kernels->map[function][src->dtype], .result = result, .dst = dst};
    /* A root takes about as long as moving four times its bytes. */
    const osm_split split =
        osm_split_work(context, dst->count, 4 * (int)osm_max(osm_width(result), 4), osm_read_granule(src));
    OSM_TRY(osm_reader_open(&job.src, context, kernels, src, &split));
    osm_run_chunks(context, &split, map_chunk, &job);
    osm_reader_close(&job.src, context);
    return OSM_OK;
}
