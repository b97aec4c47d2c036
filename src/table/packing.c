#include "table/packing.h"

#include "engine/bitmap.h"

enum {
    LISTED = 1024, /* entries at a time */
    MOST_QUEUED = 24,
    SLACK = 64 /* that lets the kernels pack a list to its end by whole words */
};

/* Rows of one part, within one chunk of the selection. Their bits start a word, and have nothing after
 * them. */
typedef struct segment {
    const osm_part *part;
    const uint64_t *bits;
    int64_t first, n;     /* in the part's buffers */
    int64_t entry, count; /* in its result's */
    size_t slot;          /* the same only for segments of the same part and chunk */
} segment;

typedef struct extent {
    int64_t next, end;
    int64_t longest; /* of the strings behind views */
} extent;

typedef struct job job;
typedef void segment_fn(const job *j, const segment *s);

struct job {
    osm_packing packing;
    segment_fn *run;
    int buffer;
    int64_t width;
    bool with_bytes, streams;
    extent *extents; /* for each slot, of the bytes or items behind its offsets */
};

struct osm_queue {
    int count, capacity;
    int64_t bytes; /* for each row, in all the jobs */
    job jobs[MOST_QUEUED];
    osm_part parts[]; /* a copy for each job */
};

static void run_chunk(void *job_pointer, const osm_chunk *chunk) {
    const job *j = job_pointer;
    const osm_packing *p = &j->packing;
    const int64_t *before = p->selection->before + chunk->index;
    size_t index = osm_find_by_row(p->parts, sizeof *p->parts, p->part_count, chunk->begin);
    for (int64_t row = chunk->begin, entry = before[0]; entry < before[1];) {
        while (row == p->parts[index].start + p->parts[index].length)
            index++;
        const osm_part *part = &p->parts[index];
        const int64_t left = osm_min(part->start + part->length, chunk->end) - row;
        segment s = {part,
                     p->selection->bits + row / 64,
                     part->first + row - part->start,
                     left,
                     entry - part->before,
                     before[1] - entry,
                     index + (size_t)chunk->index};
        uint64_t word = 0;
        if (row % 64 != 0 || row + left < chunk->end) {
            s.n = row % 64 == 0 && left >= 64 ? left / 64 * 64 : osm_min(left, 64 - row % 64);
            if (s.n < 64) {
                word = s.bits[0] >> row % 64 & UINT64_MAX >> (64 - s.n);
                s.bits = &word;
            }
            s.count = (int64_t)j->packing.kernels->count_bits((size_t)s.n, s.bits);
        }
        if (s.count > 0)
            j->run(j, &s);
        row += s.n;
        entry += s.count;
    }
    if (j->streams)
        osm_finish_streaming();
}

/* `cost` is in bytes for each row. */
static void run_on_threads(const osm_packing *packing, osm_chunk_fn *run, void *work, double cost) {
    const osm_split split = osm_with_cost(&packing->selection->split, cost);
    osm_run_chunks(packing->context, &split, run, work);
}

static void run_queued(void *queue_pointer, const osm_chunk *chunk) {
    osm_queue *queue = queue_pointer;
    for (int i = 0; i < queue->count; i++)
        run_chunk(&queue->jobs[i], chunk);
}

static void flush(const osm_packing *packing) {
    osm_queue *queue = packing->queue;
    for (int i = 0; i < queue->count; i++)
        queue->jobs[i].streams = osm_streams_packed(packing->selection, queue->bytes);
    if (queue->count > 0)
        run_on_threads(packing, run_queued, queue, (double)(queue->bytes + queue->count));
    queue->count = 0;
    queue->bytes = 0;
}

static void enqueue(const osm_packing *packing, segment_fn *run, int buffer, int64_t width) {
    osm_queue *queue = packing->queue;
    job *j = &queue->jobs[queue->count];
    *j = (job){*packing, run, buffer, width};
    j->packing.parts = memcpy(queue->parts + (size_t)queue->count * packing->part_count, packing->parts,
                              packing->part_count * sizeof *packing->parts);
    queue->bytes += width;
    if (++queue->count == queue->capacity)
        flush(packing);
}

osm_status osm_pack_all(osm_packing packing, osm_packing_fn *pack, const struct ArrowSchema *schema) {
    const size_t bytes = packing.part_count * sizeof *packing.parts;
    const int capacity = (int)osm_min(MOST_QUEUED, (int64_t)((256 << 10) / bytes) + 1);
    osm_scratch copies; /* and the queue, since each level of lists has one */
    OSM_TRY(osm_scratch_acquire(packing.context, sizeof(osm_queue) + (size_t)capacity * bytes, &copies));
    packing.queue = copies.memory;
    packing.queue->bytes = packing.queue->count = 0;
    packing.queue->capacity = capacity;
    const osm_status status = pack(&packing, schema);
    if (status == OSM_OK)
        flush(&packing);
    osm_scratch_release(packing.context, &copies);
    return status;
}

static const char *input(const segment *s, int buffer, int64_t width) {
    return (const char *)s->part->from->buffers[buffer] + s->first * width;
}

static char *output(const segment *s, int buffer, int64_t width) {
    return (char *)s->part->to->buffers[buffer] + s->entry * width;
}

static void pack_bits(const job *j, const segment *s) {
    uint64_t values[OSM_BLOCK_WORDS], packed[OSM_BLOCK_WORDS + 1];
    uint64_t *dst = (uint64_t *)s->part->to->buffers[j->buffer];
    int64_t zeros = 0;
    for (int64_t done = 0, entry = s->entry; dst && done < s->n; done += OSM_BLOCK_ROWS) {
        const int64_t n = osm_min(OSM_BLOCK_ROWS, s->n - done);
        osm_read_bits(s->part->from->buffers[j->buffer], s->first + done, n, values);
        const int64_t count =
            (int64_t)j->packing.kernels->compress_bits((size_t)n, s->bits + done / 64, values, packed);
        osm_merge_bits(packed, count, dst, entry);
        entry += count;
        zeros += count - (int64_t)j->packing.kernels->count_bits((size_t)count, packed);
    }
    if (j->buffer == 0)
        __atomic_fetch_add(&s->part->to->null_count, zeros, __ATOMIC_RELAXED);
}

static void pack_elements(const job *j, const segment *s) {
    osm_pack_flat(j->packing.kernels, s->n, s->bits, input(s, j->buffer, j->width), (int)j->width,
                  output(s, j->buffer, j->width), s->count, j->streams);
}

static void pack_rows(const job *j, const segment *s) {
    int64_t rows[LISTED];
    osm_row_list list = {0,          rows,
                         UINT64_MAX, input(s, j->buffer, j->width),
                         j->width,   output(s, j->buffer, j->width),
                         j->width,   (size_t)j->width};
    for (int64_t done = 0; done < s->n; done += LISTED, list.dst += list.count * list.bytes) {
        list.count = j->packing.kernels->positions[OSM_X64]((size_t)osm_min(LISTED, s->n - done),
                                                            s->bits + done / 64, done, rows, LISTED);
        j->packing.kernels->take_rows(&list);
    }
}

static osm_status add_bitmap(struct ArrowArray *result, int buffer) {
    const int64_t bytes = 8 * osm_words(result->length);
    OSM_TRY(osm_add_buffer(result, buffer, bytes));
    if (bytes > 0)
        memset((void *)result->buffers[buffer], 0, (size_t)bytes);
    return OSM_OK;
}

osm_status osm_pack_validity(const osm_packing *packing) {
    bool has_nulls = false;
    for (const osm_part *part = packing->parts; part < packing->parts + packing->part_count; part++) {
        if (part->to->length > 0 && osm_validity(part->from)) {
            OSM_TRY(add_bitmap(part->to, 0));
            has_nulls = true;
        }
    }
    if (has_nulls)
        enqueue(packing, pack_bits, 0, 0);
    return OSM_OK;
}

osm_status osm_pack_values(const osm_packing *packing, int buffer, int64_t width) {
    for (const osm_part *part = packing->parts; part < packing->parts + packing->part_count; part++)
        OSM_TRY(width < 0 ? add_bitmap(part->to, buffer)
                          : osm_add_buffer(part->to, buffer, part->to->length * width));
    if (width < 0)
        enqueue(packing, pack_bits, buffer, 0);
    else if (width > 0)
        enqueue(packing, width <= OSM_MAX_WIDTH && (width & (width - 1)) == 0 ? pack_elements : pack_rows,
                buffer, width);
    return OSM_OK;
}

/* Those of n offsets that the bits pick, as int64. Returns how many. */
static int64_t list_offsets(const job *j, int64_t n, const uint64_t *bits, const char *offsets,
                            int64_t *list) {
    int32_t narrow[LISTED + 1 + SLACK];
    const size_t count = j->packing.kernels->count_bits((size_t)n, bits);
    j->packing.kernels->compress[osm_width_slot((int)j->width)](
        (size_t)n, bits, offsets, j->width == 4 ? (void *)narrow : list,
        count < (size_t)n / 32 ? count : count + SLACK);
    if (j->width == 4)
        j->packing.kernels->convert(count, narrow, OSM_INT32, list, OSM_INT64);
    return (int64_t)count;
}

/* How many rows from `done` on are listed together. Few selected ones need a long reach, to have many cache
 * misses in flight. */
static int64_t reach(const job *j, const segment *s, int64_t done) {
    const int64_t most = osm_min(OSM_BLOCK_ROWS, s->n - done);
    const bool is_sparse = s->count < s->n / 16 &&
                           j->packing.kernels->count_bits((size_t)most, s->bits + done / 64) <= LISTED / 2;
    return is_sparse ? most : osm_min(LISTED, most);
}

/* Where each run of selected rows among the n from `done` begins and ends. Returns the number of runs. */
static int64_t list_edges(const job *j, const segment *s, int64_t done, int64_t n, int64_t *edges) {
    uint64_t changes[OSM_BLOCK_WORDS + 1], carry = 0;
    for (int64_t word = 0; word < osm_words(n + 1); word++) {
        const uint64_t set = word < osm_words(n) ? s->bits[done / 64 + word] : 0;
        changes[word] = set ^ (set << 1 | carry);
        carry = set >> 63;
    }
    return list_offsets(j, n + 1, changes, input(s, 1, j->width) + done * j->width, edges) / 2;
}

static void add_up_sizes(const job *j, const segment *s) {
    int64_t edges[LISTED + 1 + SLACK], total = 0;
    for (int64_t done = 0, n; done < s->n; done += n) {
        n = reach(j, s, done);
        const int64_t runs = list_edges(j, s, done, n, edges);
        for (int64_t run = 0; run < runs; run++)
            total += edges[2 * run + 1] - edges[2 * run]; // NOLINT: all are listed
    }
    j->extents[s->slot].end += total;
}

OSM_INLINE void store_offsets(int64_t count, const int64_t *begins, const int64_t *ends, int64_t *next,
                              char *dst, size_t width) {
    int64_t offset = *next;
    for (int64_t i = 0; i < count; i++) {
        offset += ends[i] - begins[i]; // NOLINT: all are listed
        osm_store_bits(dst + (size_t)i * width, (uint64_t)offset, width);
    }
    *next = offset;
}

static void pack_behind_offsets(const job *j, const segment *s) {
    int64_t begins[LISTED + 1 + SLACK], ends[LISTED + SLACK];
    const int64_t width = j->width;
    const char *offsets = input(s, 1, width);
    const size_t readable = osm_load_bits(offsets + s->n * width, (size_t)width);
    char *dst = output(s, 1, width) + width;
    extent at = j->extents[s->slot];
    for (int64_t done = 0, n, count; done < s->n; done += n, dst += count * width) {
        n = reach(j, s, done);
        if (j->with_bytes && at.next < at.end)
            j->packing.kernels->copy_runs(
                (size_t)list_edges(j, s, done, n, begins), begins, s->part->from->buffers[2], readable,
                (char *)s->part->to->buffers[2] + at.next, (size_t)(at.end - at.next));
        count = list_offsets(j, n, s->bits + done / 64, offsets + done * width, begins);
        list_offsets(j, n, s->bits + done / 64, offsets + (done + 1) * width, ends);
        if (width == 4)
            store_offsets(count, begins, ends, &at.next, dst, 4);
        else
            store_offsets(count, begins, ends, &at.next, dst, 8);
    }
    j->extents[s->slot] = at;
}

static void measure_view_bytes(const job *j, const segment *s) {
    pack_elements(j, s);
    extent *own = &j->extents[s->slot];
    char *view = output(s, 1, OSM_VIEW_BYTES);
    const void *valid = s->part->to->buffers[0];
    int64_t total = 0, longest = own->longest;
    for (int64_t i = 0; i < s->count; i++, view += OSM_VIEW_BYTES) {
        if (valid && !osm_bit(valid, s->entry + i)) /* a null's view may point anywhere */
            memset(view, 0, OSM_VIEW_BYTES);
        const int64_t length = (int64_t)osm_load_bits(view, 4);
        total += length > OSM_INLINE_BYTES ? length : 0;
        longest = osm_max(longest, length);
    }
    own->end += total;
    own->longest = longest;
}

static void copy_view_bytes(const job *j, const segment *s) {
    const char *const *from = (const char *const *)s->part->from->buffers + 2;
    char *view = output(s, 1, OSM_VIEW_BYTES), *to = (char *)s->part->to->buffers[2];
    extent at = j->extents[s->slot];
    for (int64_t i = 0; i < s->count && at.next < at.end; i++, view += OSM_VIEW_BYTES) {
        const size_t length = osm_load_bits(view, 4);
        if (length <= OSM_INLINE_BYTES)
            continue;
        memcpy(to + at.next, from[osm_load_bits(view + 8, 4)] + osm_load_bits(view + 12, 4), length);
        osm_store_bits(view + 8, (uint64_t)(at.next / OSM_VIEW_WINDOW), 4);
        osm_store_bits(view + 12, (uint64_t)(at.next % OSM_VIEW_WINDOW), 4);
        at.next += (int64_t)length;
    }
    j->extents[s->slot] = at;
}

/* Turns the slots' sizes into their places, and adds the buffers. */
static osm_status make_room(const job *j, int64_t *total) {
    const osm_packing *p = &j->packing;
    const int64_t chunk_size = p->selection->split.chunk_size;
    for (size_t index = 0; index < p->part_count; index++) {
        const osm_part *part = &p->parts[index];
        if (part->to->length == 0)
            continue;
        int64_t size = 0, longest = 0;
        for (int64_t chunk = part->start / chunk_size; chunk * chunk_size < part->start + part->length;
             chunk++) {
            extent *own = &j->extents[index + (size_t)chunk];
            own->next = size;
            size = own->end += size;
            longest = osm_max(longest, own->longest);
        }
        *total += size;
        if (j->width == OSM_VIEW_BYTES) {
            OSM_TRY(osm_add_view_buffers(part->to, size, longest));
            continue;
        }
        OSM_TRY(osm_add_buffer(part->to, 1, (part->to->length + 1) * j->width));
        memset((void *)part->to->buffers[1], 0, (size_t)j->width);
        if (j->with_bytes)
            OSM_TRY(osm_add_buffer(part->to, 2, size));
    }
    return OSM_OK;
}

/* For rows of varying size: the job measures each slot, and once there is room `fill` writes it. */
static osm_status pack_in_two_passes(job j, segment_fn *fill) {
    const osm_packing *packing = &j.packing;
    const osm_split *split = &packing->selection->split;
    if (packing->selection->count == 0)
        return OSM_OK;
    osm_scratch scratch;
    OSM_TRY(osm_scratch_acquire(packing->context,
                                (packing->part_count + (size_t)split->chunks) * sizeof(extent), &scratch));
    j.extents = memset(scratch.memory, 0, scratch.bytes);
    run_on_threads(packing, run_chunk, &j, (double)j.width);
    int64_t total = 0;
    const osm_status status = make_room(&j, &total);
    j.run = fill;
    if (status == OSM_OK)
        run_on_threads(packing, run_chunk, &j, 4.0 * (double)j.width + (double)total / (double)split->total);
    osm_scratch_release(packing->context, &scratch);
    return status;
}

osm_status osm_pack_offsets(const osm_packing *packing, int64_t width, bool with_bytes) {
    return pack_in_two_passes((job){*packing, add_up_sizes, .width = width, .with_bytes = with_bytes},
                              pack_behind_offsets);
}

osm_status osm_pack_views(const osm_packing *packing) {
    flush(packing); /* the result's validity is read */
    for (const osm_part *part = packing->parts; part < packing->parts + packing->part_count; part++)
        OSM_TRY(osm_add_buffer(part->to, 1, part->to->length * OSM_VIEW_BYTES));
    return pack_in_two_passes((job){*packing, measure_view_bytes, 1, OSM_VIEW_BYTES}, copy_view_bytes);
}
