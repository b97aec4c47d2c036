/* Reading a line's elements as keys. */
#include "core/error.h"
#include "engine/order.h"

osm_split osm_share_out(const osm_team *team, int64_t total, int64_t cost, int most) {
    if (team->is_alone || total <= OSM_KEY_STEP)
        return (osm_split){total, total, total > 0, 1};
    osm_split split = osm_split_evenly(team->context, total, (double)total * (double)cost);
    split.chunk_size = osm_ceil_div(osm_ceil_div(total, osm_min(split.workers, most)), 64) * 64;
    split.workers = split.chunks = (int)osm_ceil_div(total, split.chunk_size);
    return split;
}

osm_packing osm_packing_for(osm_packing keys, osm_key_range range, int index_bits, int width) {
    keys.width = width;
    keys.index_bits = index_bits;
    keys.least = range.low;
    keys.dropped = (int)osm_max(osm_bit_width(range.high - range.low) + index_bits - 8 * width, 0);
    return keys;
}

static void copy_elements(const osm_kernels *kernels, int64_t n, const char *src, int64_t src_step, char *dst,
                          int64_t dst_step, int width) {
    osm_copy_plane(kernels, (osm_box){1, 1, n, src, dst, .from.column = src_step, .to.column = dst_step},
                   width);
}

const char *osm_read_line(const osm_kernels *kernels, const osm_line *line, int64_t begin, int64_t n,
                          osm_block *space) {
    const int width = osm_width(line->dtype);
    if (line->step == width)
        return line->data + begin * width;
    copy_elements(kernels, n, line->data + begin * line->step, line->step, space->bytes, width, width);
    return space->bytes;
}

void osm_write_line(const osm_kernels *kernels, const void *packed, const osm_line *line, int64_t begin,
                    int64_t n) {
    const int width = osm_width(line->dtype);
    copy_elements(kernels, n, packed, width, (char *)line->data + begin * line->step, line->step, width);
}

/* A packed line is taken at once. */
static int64_t step_along(const osm_line *line, int64_t left) {
    return line->step == osm_width(line->dtype) ? left : osm_min(left, OSM_KEY_STEP);
}

void osm_pack_line(const osm_kernels *kernels, const osm_line *line, const osm_packing *packing,
                   int64_t begin, int64_t n, char *words) {
    osm_block space;
    for (int64_t done = 0, count; done < n; done += count) {
        count = step_along(line, n - done);
        kernels->order->pack((size_t)count, osm_read_line(kernels, line, begin + done, count, &space),
                             packing, (uint64_t)(begin + done), words + done * packing->width);
    }
}

enum {
    MOST_MEASURERS = 64
};

typedef struct measure_job {
    const osm_kernels *kernels;
    const osm_line *line;
    osm_packing keys;
    osm_key_range *ranges; /* for each chunk */
} measure_job;

static void measure_chunk(void *job_pointer, const osm_chunk *chunk) {
    const measure_job *job = job_pointer;
    osm_key_range range = {UINT64_MAX, 0};
    osm_block space;
    for (int64_t begin = chunk->begin, n; begin < chunk->end; begin += n) {
        n = step_along(job->line, chunk->end - begin);
        job->kernels->order->measure((size_t)n, osm_read_line(job->kernels, job->line, begin, n, &space),
                                     &job->keys, &range);
    }
    job->ranges[chunk->index] = range;
}

osm_key_range osm_measure_line(const osm_team *team, const osm_line *line, bool descending) {
    osm_key_range ranges[MOST_MEASURERS], all = {UINT64_MAX, 0};
    const osm_split split = osm_share_out(team, line->length, osm_width(line->dtype), MOST_MEASURERS);
    osm_run_chunks(team->context, &split, measure_chunk,
                   &(measure_job){team->kernels, line, osm_bare_keys(line->dtype, descending), ranges});
    for (int i = 0; i < split.chunks; i++)
        osm_widen_range(&all, ranges[i]);
    return all;
}

/* One from each of `count` stretches, at a place that varies so that periodic data are no exception. */
void osm_sample_line(const osm_kernels *kernels, const osm_line *line, bool descending, int64_t count,
                     osm_block *keys) {
    const osm_packing bare = osm_bare_keys(line->dtype, descending);
    const int64_t stretch = line->length / count, width = osm_width(line->dtype);
    const uint64_t spread = (uint64_t)osm_min(stretch, UINT32_MAX);
    int64_t places[OSM_KEY_STEP];
    osm_block elements;
    for (int64_t i = 0; i < count; i++)
        places[i] = i * stretch + (int64_t)((osm_hash((uint64_t)i) >> 32) * spread >> 32);
    kernels->take_rows(&(osm_row_list){(size_t)count, places, (uint64_t)line->length - 1, line->data,
                                       line->step, elements.bytes, width, (size_t)width});
    kernels->order->pack((size_t)count, elements.bytes, &bare, 0, keys->bytes);
    kernels->order->sort(1, (size_t)count, keys->bytes, bare.width, &(osm_wanted){0, (size_t)count});
}

osm_status osm_make_room(const osm_team *team, osm_room *room, int64_t bytes) {
    if (!room->memory) {
        OSM_TRY(osm_scratch_acquire(team->context, (size_t)bytes, &room->scratch));
        room->memory = room->scratch.memory;
    }
    return OSM_OK;
}
