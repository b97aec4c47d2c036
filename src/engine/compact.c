/* The compact engine. Scanning turns the mask into bits and counts them per chunk; from those counts each
 * chunk knows its own part of the output, so emitting needs no coordination. */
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
        n = osm_min(job->mask.span, chunk->end - begin);
        passed += mark_span(job, osm_read(&job->mask, chunk->worker, begin, n, &block), begin, n);
    }
    job->selection->before[chunk->index + 1] = passed;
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

osm_status osm_cpu_scan(const osm_context *context, osm_view *mask, const osm_predicate *predicate,
                        int output_width, osm_selection *selection) {
    selection->count = selection->before[0] = 0;
    selection->bits = NULL;
    selection->scratch.memory = NULL;
    if (mask->count == 0)
        return OSM_OK;
    osm_views_merge(&mask, 1);
    selection->split =
        osm_split_work(context, mask->count, mask->width + output_width, osm_read_granule(mask));
    if (output_width > 0)
        OSM_TRY(find_room_for_bits(context, selection));

    const osm_kernels *kernels = osm_context_kernels(context);
    scan_job job = {.mark = kernels->mark[mask->dtype], .predicate = predicate, .selection = selection};
    const osm_status status = osm_reader_open(&job.mask, context, kernels, mask, &selection->split);
    if (status != OSM_OK) {
        osm_cpu_release(context, selection);
        return status;
    }
    osm_run_chunks(context, &selection->split, scan_chunk, &job);
    osm_reader_close(&job.mask, context);
    for (int chunk = 0; chunk < selection->split.chunks; chunk++)
        selection->before[chunk + 1] += selection->before[chunk];
    selection->count = selection->before[selection->split.chunks];
    return OSM_OK;
}

void osm_cpu_release(const osm_context *context, osm_selection *selection) {
    osm_scratch_release(context, &selection->scratch);
}

typedef struct emit_job {
    const osm_kernels *kernels;
    const osm_selection *selection;
    osm_reader src;
    const osm_view *values, *positions;
} emit_job;

/* The entries [next, end) of an output that a chunk has yet to write. */
typedef struct sink {
    const osm_view *view;
    int64_t next, end;
} sink;

/* Packs the selected ones among positions [begin, begin + n): their elements in src, or with a NULL src, the
 * positions themselves. */
static int64_t pack(const emit_job *job, const char *src, int64_t begin, int64_t n, int width, char *dst,
                    int64_t room) {
    const uint64_t *bits = job->selection->bits + begin / 64;
    const int slot = osm_width_slot(width);
    return (int64_t)(src ? job->kernels->compress[slot]((size_t)n, bits, src, dst, (size_t)room)
                         : job->kernels->positions[slot]((size_t)n, bits, begin, dst, (size_t)room));
}

static void emit_span(const emit_job *job, const char *src, int64_t begin, int64_t n, sink *out) {
    const int width = out->view->width;
    if (osm_view_is_flat(out->view)) {
        out->next +=
            pack(job, src, begin, n, width, out->view->data + out->next * width, out->end - out->next);
        return;
    }
    osm_block packed;
    const int64_t most = OSM_BLOCK_BYTES / width;
    for (int64_t done = 0; done < n && out->next < out->end; done += most) {
        const int64_t written = pack(job, src ? src + done * width : NULL, begin + done,
                                     osm_min(most, n - done), width, packed.bytes, most);
        osm_scatter(job->kernels, packed.bytes, out->view, out->next, written);
        out->next += written;
    }
}

static bool none_selected(const osm_selection *selection, int64_t begin, int64_t n) {
    for (int64_t word = begin / 64; word * 64 < begin + n; word++)
        if (selection->bits[word] != 0)
            return false;
    return true;
}

static void emit_chunk(void *job_pointer, const osm_chunk *chunk) {
    const emit_job *job = job_pointer;
    const int64_t *before = job->selection->before + chunk->index;
    sink values = {job->values, before[0], before[1]};
    osm_block block;
    for (int64_t begin = chunk->begin, n; job->values && values.next < values.end; begin += n) {
        n = osm_min(job->src.span, chunk->end - begin);
        if (!none_selected(job->selection, begin, n))
            emit_span(job, osm_read(&job->src, chunk->worker, begin, n, &block), begin, n, &values);
    }
    if (job->positions)
        emit_span(job, NULL, chunk->begin, chunk->end - chunk->begin,
                  &(sink){job->positions, before[0], before[1]});
}

osm_status osm_cpu_emit(const osm_context *context, const osm_selection *selection, osm_view *src,
                        osm_view *values, osm_view *positions) {
    if (selection->count == 0)
        return OSM_OK;
    emit_job job = {.kernels = osm_context_kernels(context),
                    .selection = selection,
                    .values = values,
                    .positions = positions};
    if (values) {
        osm_views_merge(&src, 1);
        OSM_TRY(osm_reader_open(&job.src, context, job.kernels, src, &selection->split));
    }
    osm_run_chunks(context, &selection->split, emit_chunk, &job);
    osm_reader_close(&job.src, context);
    return OSM_OK;
}

osm_status osm_cpu_store_count(const osm_context *context, int64_t count, const osm_tensor *tensor) {
    (void)context;
    if (tensor->dtype == OSM_INT32)
        memcpy(tensor->data, &(int32_t){(int32_t)count}, sizeof(int32_t));
    else
        memcpy(tensor->data, &count, sizeof count);
    return OSM_OK;
}
