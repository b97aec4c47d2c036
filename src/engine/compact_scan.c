/* The compact engine's first step: the mask becomes bits, counted per chunk. */
#include <string.h>

#include "core/error.h"
#include "engine/cpu.h"
#include "engine/iterator.h"

typedef struct scan_job {
    osm_mark_fn *mark;
    const osm_predicate *predicate;
    osm_reader mask;
    osm_selection *selection;
} scan_job;

static int64_t mark_span(const scan_job *job, const char *mask, int64_t begin, int64_t n) {
    if (job->selection->bits)
        return (int64_t)job->mark((size_t)n, mask, job->predicate, job->selection->bits + begin / 64);
    uint64_t discarded[256];
    const int64_t most = 64 * OSM_LENGTH(discarded);
    size_t passed = 0;
    for (int64_t done = 0; done < n; done += most)
        passed += job->mark((size_t)osm_min(most, n - done), mask + done * job->mask.view->width,
                            job->predicate, discarded);
    return (int64_t)passed;
}

static void scan_chunk(void *job_pointer, const osm_chunk *chunk) {
    const scan_job *job = job_pointer;
    osm_block block;
    int64_t passed = 0;
    for (int64_t begin = chunk->begin, n; begin < chunk->end; begin += n) {
        const char *mask = osm_read(&job->mask, chunk->worker, begin, chunk->end, &n, &block);
        passed += mark_span(job, mask, begin, n);
    }
    job->selection->before[chunk->index + 1] = passed * job->selection->run;
}

static osm_status find_room_for_bits(const osm_context *context, osm_selection *selection) {
    const size_t bytes = (size_t)osm_ceil_div(selection->split.total, 64) * sizeof(uint64_t);
    selection->bits = selection->small_bits;
    if (bytes > sizeof selection->small_bits) {
        OSM_TRY(osm_scratch_acquire(context, bytes, &selection->scratch));
        selection->bits = selection->scratch.memory;
    }
    return OSM_OK;
}

/* A mask that is constant along its last axis selects whole rows, and needs only a bit for each. Drops that
 * axis and returns its length, unless rows are too short to copy one by one, or too few to share among
 * threads. */
static int64_t take_run(osm_view *mask) {
    enum {
        MIN_RUN = 64,
        MIN_ROWS = 128
    };
    const int64_t run = mask->shape[mask->rank - 1];
    if (mask->strides[mask->rank - 1] != 0 || run < MIN_RUN || mask->count / run < MIN_ROWS)
        return 1;
    mask->rank--;
    mask->count /= run;
    return run;
}

/* A sparse mask that is the same for every row needs scanning only once. False if the mask is not like that.
 */
static bool scan_first_row(const osm_context *context, const osm_view *mask, const osm_predicate *predicate,
                           osm_selection *selection) {
    enum {
        SHORTEST = 64,
        LONGEST = 8 * sizeof selection->small_bits,
        ROW_COST = 16,
        ELEMENT_COST = 32
    };
    if (mask->rank != 2 || mask->strides[0] != 0 || mask->strides[1] != mask->width ||
        mask->shape[1] < SHORTEST || mask->shape[1] > LONGEST)
        return false;
    const int64_t rows = mask->shape[0], period = mask->shape[1];
    const int64_t per_row = (int64_t)osm_context_kernels(context)->mark[mask->dtype](
        (size_t)period, mask->data, predicate, selection->small_bits);
    if (per_row > OSM_MAX_LISTED || per_row > period / 16)
        return false;
    selection->bits = selection->small_bits;
    selection->period = period;
    selection->count = rows * per_row;
    selection->split = osm_split_work(context, rows, ROW_COST + ELEMENT_COST * per_row, 1);
    for (int chunk = 1; chunk <= selection->split.chunks; chunk++)
        selection->before[chunk] = osm_min(chunk * selection->split.chunk_size, rows) * per_row;
    return true;
}

osm_status osm_cpu_scan(const osm_context *context, osm_view *src, osm_view *mask,
                        const osm_predicate *predicate, int output_width, osm_selection *selection) {
    selection->count = selection->before[0] = 0;
    selection->bits = NULL;
    selection->scratch.memory = NULL;
    if (mask->count == 0)
        return OSM_OK;
    osm_views_merge(&mask, 1);
    if (src)
        osm_views_merge(&src, 1);
    selection->run = src ? take_run(mask) : 1;
    selection->period = 0;
    if (src && selection->run == 1 && scan_first_row(context, mask, predicate, selection))
        return OSM_OK;
    const int64_t granule =
        osm_max(osm_read_granule(mask), src && selection->run == 1 ? osm_read_granule(src) : 0);
    selection->split = osm_split_work(context, mask->count,
                                      mask->width + output_width * osm_min(selection->run, 1 << 20), granule);
    if (output_width > 0)
        OSM_TRY(find_room_for_bits(context, selection));

    const osm_kernels *kernels = osm_context_kernels(context);
    if (selection->split.chunks == 1 && selection->bits && osm_view_is_flat(mask)) {
        /* Most of a small call's time would go to the layers below. */
        const size_t passed =
            kernels->mark[mask->dtype]((size_t)mask->count, mask->data, predicate, selection->bits);
        selection->count = selection->before[1] = (int64_t)passed * selection->run;
        return OSM_OK;
    }
    scan_job job = {.mark = kernels->mark[mask->dtype], .predicate = predicate, .selection = selection};
    const osm_status status = osm_reader_open(&job.mask, context, kernels, mask, &selection->split);
    if (status != OSM_OK) {
        osm_cpu_release(context, selection);
        return status;
    }
    const osm_split split = osm_with_cost(&selection->split, mask->width);
    osm_run_chunks(context, &split, scan_chunk, &job);
    osm_reader_close(&job.mask, context);
    for (int chunk = 0; chunk < selection->split.chunks; chunk++)
        selection->before[chunk + 1] += selection->before[chunk];
    selection->count = selection->before[selection->split.chunks];
    return OSM_OK;
}

void osm_cpu_release(const osm_context *context, osm_selection *selection) {
    osm_scratch_release(context, &selection->scratch);
}

osm_status osm_cpu_store_count(const osm_context *context, int64_t count, const osm_tensor *tensor) {
    (void)context;
    if (tensor->dtype == OSM_INT32)
        memcpy(tensor->data, &(int32_t){(int32_t)count}, sizeof(int32_t));
    else
        memcpy(tensor->data, &count, sizeof count);
    return OSM_OK;
}
