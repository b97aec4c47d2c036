/* The compact engine's first step: the mask becomes bits, counted per chunk. */
#include <string.h>

#include "core/error.h"
#include "engine/cpu.h"
#include "engine/iterator.h"

typedef struct selection_job {
    osm_compare_to_bits_fn *compare_to_bits;
    const osm_predicate *predicate;
    osm_reader mask;
    osm_selection *selection;
} selection_job;

static int64_t compare_span(const selection_job *job, const char *mask, int64_t begin, int64_t n) {
    if (job->selection->bits)
        return (int64_t)job->compare_to_bits((size_t)n, mask, job->predicate,
                                             job->selection->bits + begin / 64);
    uint64_t discarded[256];
    const int64_t most = 64 * OSM_LENGTH(discarded);
    size_t passed = 0;
    for (int64_t done = 0; done < n; done += most)
        passed += job->compare_to_bits((size_t)osm_min(most, n - done), mask + done * job->mask.view->width,
                                       job->predicate, discarded);
    return (int64_t)passed;
}

static void compare_chunk(void *job_pointer, const osm_chunk *chunk) {
    const selection_job *job = job_pointer;
    osm_block block;
    int64_t passed = 0;
    for (int64_t begin = chunk->begin, n; begin < chunk->end; begin += n) {
        const char *mask = osm_read(&job->mask, chunk->worker, begin, chunk->end, &n, &block);
        passed += compare_span(job, mask, begin, n);
    }
    job->selection->before[chunk->index + 1] = passed;
}

/* Whether the mask is all of a subset, in its own order. */
static bool is_ready(const osm_view *mask) {
    return mask->data == (const char *)mask->selection && mask->rank == 1 && mask->strides[0] == 1 &&
           mask->count == mask->selection->split.total;
}

static void borrow(const osm_context *context, const osm_selection *ready, osm_selection *selection) {
    selection->count = ready->count;
    selection->split = ready->split;
    selection->split.workers = (int)osm_min(ready->split.workers, osm_context_threads(context));
    selection->bits = ready->bits;
    selection->is_borrowed = true;
    memcpy(selection->before, ready->before, (size_t)(ready->split.chunks + 1) * sizeof *ready->before);
}

osm_status osm_cpu_build_selection(const osm_context *context, osm_view *src, osm_view *mask,
                                   const osm_predicate *predicate, int output_width,
                                   osm_selection *selection) {
    selection->count = selection->before[0] = 0;
    selection->bits = NULL;
    selection->is_borrowed = false;
    selection->scratch.memory = NULL;
    if (mask->count == 0)
        return OSM_OK;
    osm_views_merge(&mask, 1);
    if (src)
        osm_views_merge(&src, 1);
    if (mask->selection && predicate->negate && is_ready(mask)) {
        borrow(context, mask->selection, selection);
        return OSM_OK;
    }
    const int64_t granule = osm_max(osm_read_granule(mask), src ? osm_read_granule(src) : 0);
    selection->split = osm_split_work(context, mask->count, mask->width + output_width, granule);
    if (output_width > 0)
        OSM_TRY(osm_find_room_for_bits(context, selection));

    const osm_kernels *kernels = osm_context_kernels(context);
    if (selection->split.chunks == 1 && selection->bits && osm_view_is_flat(mask)) {
        /* Most of a small call's time would go to the layers below. */
        const size_t passed = kernels->compare_to_bits[mask->dtype]((size_t)mask->count, mask->data,
                                                                    predicate, selection->bits);
        selection->count = selection->before[1] = (int64_t)passed;
        return OSM_OK;
    }
    selection_job job = {.compare_to_bits = kernels->compare_to_bits[mask->dtype],
                         .predicate = predicate,
                         .selection = selection};
    const osm_status status = osm_reader_open(&job.mask, context, kernels, mask, &selection->split);
    if (status != OSM_OK) {
        osm_cpu_release(context, selection);
        return status;
    }
    const osm_split split = osm_with_cost(&selection->split, mask->width);
    osm_run_chunks(context, &split, compare_chunk, &job);
    osm_reader_close(&job.mask, context);
    osm_total_selection(selection);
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
