/* The compact engine's second step. From the selection's counts each chunk knows its own part of the output,
 * so the threads need no coordination. */

#include <string.h>

#include "core/error.h"
#include "engine/cpu.h"
#include "engine/iterator.h"

typedef struct compress_job {
    const osm_kernels *kernels;
    const osm_selection *selection;
    osm_reader src;
    const osm_view *values, *positions;
} compress_job;

/* The entries [next, end) of an output that a chunk has yet to write. */
typedef struct sink {
    const osm_view *view;
    int64_t next, end;
} sink;

/* Positions [begin, begin + n), with the bits that select among them. With no src, they are their own
 * values. */
typedef struct span {
    int64_t begin, n;
    const uint64_t *bits;
    const char *src;
} span;

static int64_t pack(const osm_kernels *kernels, span from, int width, void *dst, int64_t room) {
    const int slot = osm_width_slot(width);
    return (
        int64_t)(from.src
                     ? kernels->compress[slot]((size_t)from.n, from.bits, from.src, dst, (size_t)room)
                     : kernels->positions[slot]((size_t)from.n, from.bits, from.begin, dst, (size_t)room));
}

bool osm_streams_packed(const osm_selection *selection, int64_t width) {
    return osm_is_worth_streaming_bytes((selection->split.total + selection->count) * width);
}

void osm_pack_flat(const osm_kernels *kernels, int64_t n, const uint64_t *bits, const char *src, int width,
                   char *dst, int64_t count, bool streams) {
    enum {
        STEP_BYTES = 4096,
        LINE = 64,
        SPARSE = 160 /* out of cache, a line costs three times as much alone as in a sequence */
    };
    osm_compress_fn *compress = kernels->compress[osm_width_slot(width)];
    if (!streams || count < n * width / SPARSE) {
        compress((size_t)n, bits, src, dst, (size_t)count);
        return;
    }
    _Alignas(LINE) char staged[2 * STEP_BYTES];
    const int64_t step = STEP_BYTES / width;
    for (int64_t done = 0, held = 0; done < n; done += step) {
        held += width * (int64_t)compress((size_t)osm_min(step, n - done), bits + done / 64,
                                          src + done * width, staged + held, (size_t)step);
        const bool is_last = done + step >= n;
        if (held < STEP_BYTES / 4 && !is_last)
            continue;
        const int64_t rest = is_last ? 0 : (int64_t)((uintptr_t)(dst + held) % LINE);
        if (held > 0)
            kernels->copy[OSM_COPY_STREAM](
                &(osm_box){1, 1, held - rest, staged, dst, .from.column = 1, .to.column = 1}, 1);
        memmove(staged, staged + held - rest, LINE);
        dst += held - rest;
        held = rest;
    }
}

/* Where to pack an output's next entries: straight into it if it is flat. Then `commit` them. */
static char *staging(const sink *out, osm_block *block) {
    return osm_view_is_flat(out->view) ? out->view->data + out->next * out->view->width : block->bytes;
}

static void commit(const osm_kernels *kernels, sink *out, const char *staged, int64_t n) {
    if (!osm_view_is_flat(out->view))
        osm_scatter_range(kernels, staged, out->view, out->next, n);
    out->next += n;
}

static int64_t most_staged(const sink *out) {
    return osm_view_is_flat(out->view) ? INT64_MAX : OSM_BLOCK_BYTES / out->view->width;
}

static void compress_span(const osm_kernels *kernels, span from, sink *out) {
    const int width = out->view->width;
    osm_block block;
    for (int64_t done = 0, n; done < from.n && out->next < out->end; done += n) {
        n = osm_min(most_staged(out), from.n - done);
        const span part = {from.begin + done, n, from.bits + done / 64,
                           from.src ? from.src + done * width : NULL};
        char *staged = staging(out, &block);
        commit(kernels, out, staged,
               pack(kernels, part, width, staged, osm_min(most_staged(out), out->end - out->next)));
    }
}

static void compress_by_spans(const compress_job *job, const osm_chunk *chunk, sink *out) {
    osm_block block;
    for (int64_t begin = chunk->begin, n; out->next < out->end; begin += n) {
        const char *src = osm_read(&job->src, chunk->worker, begin, chunk->end, &n, &block);
        compress_span(job->kernels, (span){begin, n, job->selection->bits + begin / 64, src}, out);
    }
}

static void compress_at(const osm_kernels *kernels, const osm_view *src, int64_t base, const int32_t *offsets,
                        int64_t count, sink *out) {
    osm_block block;
    for (int64_t done = 0, n; done < count; done += n) {
        char *staged = staging(out, &block);
        n = osm_min(most_staged(out), count - done);
        osm_gather_at(src, base, offsets + done, n, staged);
        commit(kernels, out, staged, n);
    }
}

/* Fetches only the selected elements, where gathering them all would cost more. */
static void compress_one_by_one(const compress_job *job, const osm_chunk *chunk, sink *out) {
    int32_t offsets[OSM_MAX_LISTED];
    for (int64_t begin = chunk->begin; out->next < out->end; begin += OSM_MAX_LISTED) {
        const span batch = {0, osm_min(OSM_MAX_LISTED, chunk->end - begin),
                            job->selection->bits + begin / 64};
        const int64_t found = pack(job->kernels, batch, sizeof *offsets, offsets,
                                   osm_min(OSM_MAX_LISTED, out->end - out->next));
        compress_at(job->kernels, job->src.view, begin, offsets, found, out);
    }
}

static bool is_sparse_for(const osm_view *src, int64_t selected, int64_t positions) {
    const int64_t step = src->strides[src->rank - 1];
    return step != src->width && step != 0 && selected < positions / 64 * src->width;
}

static void compress_flat(const compress_job *job, const osm_chunk *chunk, const sink *out) {
    const int width = out->view->width;
    const bool streams = osm_streams_packed(job->selection, width);
    if (out->next < out->end)
        osm_pack_flat(job->kernels, chunk->end - chunk->begin, job->selection->bits + chunk->begin / 64,
                      job->src.view->data + chunk->begin * width, width, out->view->data + out->next * width,
                      out->end - out->next, streams);
    if (streams)
        osm_finish_streaming();
}

static void compress_chunk(void *job_pointer, const osm_chunk *chunk) {
    const compress_job *job = job_pointer;
    const int64_t *before = job->selection->before + chunk->index, n = chunk->end - chunk->begin;
    sink values = {job->values, before[0], before[1]}, positions = {job->positions, before[0], before[1]};
    if (job->values && is_sparse_for(job->src.view, before[1] - before[0], n))
        compress_one_by_one(job, chunk, &values);
    else if (job->values && osm_view_is_flat(job->src.view) && osm_view_is_flat(job->values))
        compress_flat(job, chunk, &values);
    else if (job->values)
        compress_by_spans(job, chunk, &values);

    if (job->positions)
        compress_span(job->kernels, (span){chunk->begin, n, job->selection->bits + chunk->begin / 64},
                      &positions);
}

osm_status osm_cpu_compress(const osm_context *context, const osm_selection *selection, osm_view *src,
                            osm_view *values, osm_view *positions) {
    if (selection->count == 0)
        return OSM_OK;
    const osm_kernels *kernels = osm_context_kernels(context);
    if (selection->split.chunks == 1 && (!values || (osm_view_is_flat(src) && osm_view_is_flat(values))) &&
        (!positions || osm_view_is_flat(positions))) {
        /* Most of a small call's time would go to the layers below. */
        if (values)
            pack(kernels, (span){0, src->count, selection->bits, src->data}, src->width, values->data,
                 selection->count);
        if (positions)
            pack(kernels, (span){0, src->count, selection->bits}, positions->width, positions->data,
                 selection->count);
        return OSM_OK;
    }
    compress_job job = {.kernels = kernels, .selection = selection, .values = values, .positions = positions};
    const osm_split split =
        osm_with_cost(&selection->split, 1 + (values ? src->width * (osm_view_is_flat(src) ? 1 : 4) : 0) +
                                             (positions ? positions->width : 0));
    if (values)
        OSM_TRY(osm_reader_open(&job.src, context, job.kernels, src, &split));
    osm_run_chunks(context, &split, compress_chunk, &job);
    osm_reader_close(&job.src, context);
    return OSM_OK;
}

osm_status osm_cpu_select_into(const osm_context *context, osm_view *src, osm_view *mask,
                               const osm_predicate *predicate, const osm_buffers *buffers) {
    osm_view *values = buffers->values, *positions = buffers->positions;
    osm_selection selection;
    OSM_TRY(osm_cpu_build_selection(context, NULL, mask, predicate, src->width, &selection));
    const int64_t selected = selection.count;
    osm_status status =
        osm_cpu_truncate(context, &selection,
                         osm_min(values ? values->count : selected, positions ? positions->count : selected));
    if (src->count > 0)
        osm_views_merge(&src, 1);
    if (values && values->count > 0)
        osm_views_merge(&values, 1);
    if (status == OSM_OK)
        status = osm_cpu_compress(context, &selection, src, values, positions);
    osm_cpu_release(context, &selection);
    OSM_TRY(status);
    if (values && buffers->padding)
        osm_cpu_fill_from(context, buffers->padding, values, selection.count);
    return buffers->count ? osm_cpu_store_count(context, selected, buffers->count) : OSM_OK;
}
