#include "engine/elementwise.h"

#include <string.h>

#include "core/error.h"

typedef struct walk_job {
    const osm_walk *walk;
    osm_reader readers[OSM_MAX_WALKED];
} walk_job;

static void walk_chunk(void *job_pointer, const osm_chunk *chunk) {
    const walk_job *job = job_pointer;
    const osm_walk *walk = job->walk;
    const bool is_direct = osm_view_is_flat(walk->dst) && (walk->streams_itself || !walk->dst->streams);
    const int input_count = walk->input_count;
    osm_cursor cursors[OSM_MAX_WALKED];
    osm_block staged;
    for (int i = 0; i < input_count; i++)
        osm_cursor_start(&cursors[i], &job->readers[i], chunk);
    for (int64_t begin = chunk->begin, n; begin < chunk->end; begin += n) {
        const char *inputs[OSM_MAX_WALKED];
        n = is_direct ? walk->most : osm_min(walk->most, OSM_BLOCK_BYTES / walk->dst->width);
        for (int i = 0; i < input_count; i++)
            inputs[i] = osm_cursor_read(&cursors[i], begin, &n);
        walk->compute(walk, n, inputs, is_direct ? walk->dst->data + begin * walk->dst->width : staged.bytes);
        if (!is_direct)
            osm_scatter(walk->kernels, staged.bytes, walk->dst, begin, n);
    }
    if (walk->dst->streams)
        osm_finish_streaming();
}

osm_status osm_walk_elements(const osm_context *context, const osm_walk *walk) {
    osm_view *dst = walk->dst, *views[1 + OSM_MAX_WALKED] = {dst};
    if (dst->count == 0)
        return OSM_OK;
    dst->streams = osm_is_worth_streaming(dst);
    for (int i = 0; i < walk->input_count; i++) {
        views[1 + i] = walk->inputs[i];
        dst->streams &= dst->data != walk->inputs[i]->data; /* in place, the lines have been read anyway */
    }
    osm_views_follow_first(views, 1 + walk->input_count);
    for (int i = 0; i <= walk->input_count && views[i]->rank > 1; i++)
        osm_views_merge(&views[i], 1);
    int widest = 0; /* scratch memory allows only one to be read many rows at a time */
    for (int i = 1; i < walk->input_count; i++)
        widest = osm_read_granule(walk->inputs[i]) > osm_read_granule(walk->inputs[widest]) ? i : widest;
    const osm_split split =
        osm_split_work(context, dst->count, walk->cost, osm_read_granule(walk->inputs[widest]));
    walk_job job;
    job.walk = walk;
    for (int i = 0; i < walk->input_count; i++)
        OSM_TRY(osm_reader_open(&job.readers[i], context, walk->kernels, walk->inputs[i],
                                i == widest ? &split : NULL));
    osm_run_chunks(context, &split, walk_chunk, &job);
    osm_reader_close(&job.readers[widest], context);
    return OSM_OK;
}

static void copy_parts(const osm_kernels *kernels, int64_t n, const char *src, int64_t from_step, char *dst,
                       int64_t to_step, int width) {
    kernels->copy[OSM_COPY_ANY](&(osm_box){1, 1, n, src, dst, .from.column = from_step, .to.column = to_step},
                                width);
}

void osm_convert(const osm_kernels *kernels, int64_t n, const char *src, osm_dtype from, char *dst,
                 osm_dtype to) {
    enum {
        STEP = OSM_BLOCK_BYTES / OSM_MAX_WIDTH
    };
    const osm_dtype from_part = osm_part_dtype(from), to_part = osm_part_dtype(to);
    if ((from == from_part) == (to == to_part)) {
        kernels->convert((size_t)(from == from_part ? n : 2 * n), src, from_part, dst, to_part);
        return;
    }
    const int64_t from_width = osm_width(from), to_width = osm_width(to);
    osm_block parts;
    for (int64_t count; n > 0; n -= count, src += count * from_width, dst += count * to_width) {
        count = osm_min(n, STEP);
        if (to == OSM_BOOL) {
            kernels->convert((size_t)(2 * count), src, from_part, parts.bytes, OSM_BOOL);
            kernels->convert((size_t)count, parts.bytes, OSM_UINT16, dst, OSM_BOOL);
        } else if (to == to_part) {
            copy_parts(kernels, count, src, from_width, parts.bytes, from_width / 2, osm_width(from_part));
            kernels->convert((size_t)count, parts.bytes, from_part, dst, to);
        } else {
            kernels->convert((size_t)count, src, from, parts.bytes, to_part);
            memset(dst, 0, (size_t)(count * to_width));
            copy_parts(kernels, count, parts.bytes, to_width / 2, dst, to_width, osm_width(to_part));
        }
    }
}
