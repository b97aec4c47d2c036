/* Searching sorted rows. One that is searched often becomes a tree. Others are halved where they lie, for a
 * block of queries in step. The sizes alone decide which, so even an unsorted row always gives the same
 * places. */
#include "core/error.h"
#include "engine/order.h"

typedef struct search_job {
    const osm_kernels *kernels;
    const osm_search *search;
    osm_view rows;   /* where each sequence starts */
    osm_line line;   /* the first */
    int64_t queries; /* for each */
    osm_packing keys;
    char *trees;
    int64_t tree_bytes; /* for each worker, or 0 if they share one */
} search_job;

/* Returns its size, and points it at `memory` unless that is NULL. */
static int64_t lay_tree_out(osm_search_tree *tree, const search_job *job, char *memory) {
    const int64_t fanout = OSM_NODE_BYTES / job->keys.width;
    int64_t bytes = 0;
    tree->width = job->keys.width;
    tree->count = job->line.length;
    tree->depth = 0;
    for (int64_t size = tree->count + 1; size > 1; size = osm_ceil_div(size, fanout)) {
        tree->sizes[tree->depth] = size;
        tree->levels[tree->depth++] = memory ? memory + bytes : NULL;
        bytes += osm_ceil_div(size, fanout) * OSM_NODE_BYTES;
    }
    return bytes;
}

static void pack_as_sought(const search_job *job, int64_t n, const char *elements, char *keys) {
    osm_block converted;
    if (job->line.dtype != job->keys.dtype) {
        osm_convert(job->kernels, n, elements, job->line.dtype, converted.bytes, job->keys.dtype);
        elements = converted.bytes;
    }
    job->kernels->order->pack((size_t)n, elements, &job->keys, 0, keys);
}

static void fill_tree(const search_job *job, const osm_search_tree *tree, int64_t row) {
    const int64_t width = tree->width;
    osm_line line = job->line;
    osm_block space;
    line.data += osm_view_offset(&job->rows, row);
    for (int64_t begin = 0, n; begin < line.length; begin += n) {
        n = osm_min(line.length - begin, OSM_KEY_STEP);
        pack_as_sought(job, n, osm_read_line(job->kernels, &line, begin, n, &space),
                       tree->levels[0] + begin * width); // NOLINT: a tree has a level
    }
    for (int level = 0; level < tree->depth; level++) {
        const int64_t bytes = (tree->sizes[level] - 1) * width; /* the last word is always the greatest */
        for (int64_t at = 0, node = 1; level > 0 && at < bytes; at += width, node++)
            osm_store_bits(
                tree->levels[level] + at,
                osm_load_bits(tree->levels[level - 1] + node * OSM_NODE_BYTES - width, (size_t)width),
                (size_t)width);
        memset(tree->levels[level] + bytes, 0xff, (size_t)(OSM_NODE_BYTES - bytes % OSM_NODE_BYTES));
    }
}

/* The place of query i is among the `length` entries that start at offset offsets[i], or just after them. */
static void search_in_place(const search_job *job, int64_t begin, int64_t n, const char *keys,
                            int64_t *places) {
    const osm_line *line = &job->line;
    const size_t width = (size_t)job->keys.width, size = (size_t)osm_width(line->dtype);
    const bool right = job->search->right;
    int64_t offsets[OSM_KEY_STEP];
    osm_block elements, probes;
    for (int64_t i = 0, row = begin / job->queries; i < n; row++) {
        const int64_t offset = osm_view_offset(&job->rows, row);
        for (const int64_t end = osm_min((row + 1) * job->queries - begin, n); i < end; i++)
            offsets[i] = offset;
    }
    memset(places, 0, (size_t)n * sizeof *places);
    for (int64_t length = line->length; length > 0; length /= 2) {
        const int64_t passed = length - length / 2, jump = passed * line->step;
        job->kernels->take_rows(&(osm_row_list){(size_t)n, offsets, UINT64_MAX,
                                                line->data + (passed - 1) * line->step, 1, elements.bytes,
                                                (int64_t)size, size});
        pack_as_sought(job, n, elements.bytes, probes.bytes);
        for (size_t i = 0; i < (size_t)n; i++) {
            const uint64_t probe = osm_load_bits(probes.bytes + i * width, width),
                           key = osm_load_bits(keys + i * width, width);
            const int64_t is_after = -(int64_t)((probe < key) | (right & (probe == key)));
            places[i] += passed & is_after;
            offsets[i] += jump & is_after;
        }
    }
}

static void search_chunk(void *job_pointer, const osm_chunk *chunk) {
    const search_job *job = job_pointer;
    const osm_view *dst = job->search->places;
    osm_search_tree tree;
    osm_block space, keys;
    int64_t own[OSM_KEY_STEP], filled = -1;
    if (job->trees)
        lay_tree_out(&tree, job, job->trees + chunk->worker * job->tree_bytes);
    for (int64_t begin = chunk->begin, n; begin < chunk->end; begin += n) {
        const int64_t row = begin / job->queries;
        n = osm_min(osm_min(chunk->end, job->trees ? (row + 1) * job->queries : INT64_MAX) - begin,
                    OSM_KEY_STEP);
        int64_t *places = osm_view_is_flat(dst) ? (int64_t *)dst->data + begin : own;
        job->kernels->order->pack(
            (size_t)n, osm_read_as(job->kernels, job->search->sought, begin, n, job->keys.dtype, &space),
            &job->keys, 0, keys.bytes);
        if (job->tree_bytes > 0 && filled != row)
            fill_tree(job, &tree, filled = row);
        if (job->trees)
            job->kernels->order->search(&tree, (size_t)n, keys.bytes, job->search->right, places);
        else
            search_in_place(job, begin, n, keys.bytes, places);
        if (places == own)
            osm_scatter_range(job->kernels, own, dst, begin, n);
    }
}

osm_status osm_cpu_search(const osm_context *context, const osm_search *search) {
    enum {
        FEW_QUERIES = 8,
        KEYS_PER_QUERY = 128 /* that take as long to put in a tree as it saves */
    };
    const osm_view *sequence = search->sequence;
    const int last = sequence->rank - 1;
    if (search->places->count == 0)
        return OSM_OK;
    search_job job = {
        osm_context_kernels(context), search,
        .line = {sequence->data, sequence->shape[last], sequence->strides[last], sequence->dtype},
        .keys = osm_bare_keys(search->dtype, false)};
    osm_view_part(&job.rows, sequence, 0, last);
    osm_view *const views[] = {&job.rows, search->sought, search->places};
    for (size_t i = 0; i < OSM_LENGTH(views); i++)
        osm_views_merge(&views[i], 1);
    const int64_t total = search->places->count, length = job.line.length;
    job.queries = total / job.rows.count;
    const int64_t cost = 16 + 2 * osm_bit_width((uint64_t)length);
    const osm_split split = job.rows.count == 1
                                ? osm_split_work(context, total, cost, 64)
                                : osm_split_evenly(context, total, (double)total * (double)cost);
    osm_scratch scratch = {0};
    if (length > 0 && job.queries >= FEW_QUERIES && job.queries >= length / KEYS_PER_QUERY) {
        osm_search_tree tree;
        const int64_t bytes = lay_tree_out(&tree, &job, NULL),
                      trees = job.rows.count == 1 ? 1 : split.workers;
        OSM_TRY(osm_scratch_acquire(context, (size_t)(trees * bytes + OSM_NODE_BYTES), &scratch));
        job.trees = (char *)scratch.memory + -(uintptr_t)scratch.memory % OSM_NODE_BYTES;
        job.tree_bytes = job.rows.count == 1 ? 0 : bytes;
        lay_tree_out(&tree, &job, job.trees);
        if (job.rows.count == 1)
            fill_tree(&job, &tree, 0);
    }
    osm_run_chunks(context, &split, search_chunk, &job);
    osm_scratch_release(context, &scratch);
    return OSM_OK;
}
