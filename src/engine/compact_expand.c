/* Compaction in reverse: packed elements go to the selected positions. */
#include "core/error.h"
#include "engine/cpu.h"
#include "engine/iterator.h"

typedef struct expand_job {
    const osm_selection *selection;
    const osm_view *packed, *dst;
    osm_reader fallback;
} expand_job;

static void expand_chunk(void *job_pointer, const osm_chunk *chunk) {
    const expand_job *job = job_pointer;
    const osm_kernels *kernels = job->fallback.kernels;
    const osm_view *dst = job->dst;
    const bool is_direct = osm_view_is_flat(dst) && !dst->streams;
    const int64_t end = job->selection->before[chunk->index + 1];
    osm_cursor fallback;
    osm_block gathered, staged;
    osm_cursor_start(&fallback, &job->fallback, chunk);
    for (int64_t begin = chunk->begin, next = job->selection->before[chunk->index], n; begin < chunk->end;
         begin += n) {
        n = OSM_BLOCK_BYTES / dst->width;
        const char *others = osm_cursor_read(&fallback, begin, &n), *packed = gathered.bytes;
        const uint64_t *bits = job->selection->bits + begin / 64;
        int64_t available = end - next;
        if (available > 0 && osm_view_is_flat(job->packed)) {
            packed = job->packed->data + next * dst->width;
        } else if (available > 0) {
            available = (int64_t)kernels->count_bits((size_t)n, bits);
            osm_gather_range(kernels, job->packed, next, available, gathered.bytes);
        }
        next += (int64_t)kernels->expand[osm_width_slot(dst->width)](
            (size_t)n, bits, packed, (size_t)available, others,
            is_direct ? dst->data + begin * dst->width : staged.bytes);
        if (!is_direct)
            osm_scatter_range(kernels, staged.bytes, dst, begin, n);
    }
    if (dst->streams)
        osm_finish_streaming();
}

/* For a dst that is its own fallback. */
static void store_chunk(void *job_pointer, const osm_chunk *chunk) {
    const expand_job *job = job_pointer;
    const osm_kernels *kernels = job->fallback.kernels;
    const osm_view *dst = job->dst;
    const int64_t end = job->selection->before[chunk->index + 1];
    osm_block gathered;
    for (int64_t begin = chunk->begin, next = job->selection->before[chunk->index], n; next < end;
         begin += n) {
        const uint64_t *bits = job->selection->bits + begin / 64;
        const char *packed = gathered.bytes;
        n = chunk->end - begin;
        if (osm_view_is_flat(job->packed)) {
            packed = job->packed->data + next * dst->width;
        } else {
            n = osm_min(n, OSM_BLOCK_BYTES / dst->width);
            osm_gather_range(kernels, job->packed, next, (int64_t)kernels->count_bits((size_t)n, bits),
                             gathered.bytes);
        }
        next += osm_scatter_selected(kernels, bits, packed, true, dst, begin, n);
    }
}

osm_status osm_cpu_expand(const osm_context *context, const osm_selection *selection, osm_view *packed,
                          osm_view *fallback, osm_view *dst) {
    if (dst->count == 0)
        return OSM_OK;
    if (packed->count > 0)
        osm_views_merge(&packed, 1);
    osm_views_merge(&fallback, 1);
    osm_views_merge(&dst, 1);
    const bool is_in_place = dst->data == fallback->data;
    dst->streams = osm_is_worth_streaming(dst) && !is_in_place;
    expand_job job = {selection, packed, dst};
    OSM_TRY(osm_reader_open(&job.fallback, context, osm_context_kernels(context), fallback,
                            is_in_place ? NULL : &selection->split));
    osm_run_chunks(context, &selection->split, is_in_place ? store_chunk : expand_chunk, &job);
    osm_reader_close(&job.fallback, context);
    return OSM_OK;
}
