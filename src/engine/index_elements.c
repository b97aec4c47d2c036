/* Moving single elements, each by an index of its own. */
#include <stdatomic.h>

#include "engine/order.h"
#include "engine/rows.h"

enum {
    INDICES,
    LISTED,
    WHOLE, /* with no step along the axis */
    SIDES
};

typedef struct elements_job {
    const osm_kernels *kernels;
    const osm_indexing *indexing;
    osm_view sides[SIDES];
    int shared_axis; /* that the threads share out */
    int64_t step;    /* of the whole, along the indexed axis */
    uint64_t last;
    atomic_bool met_bad_index;
} elements_job;

/* Lists the offsets of as many first positions as fit and make a pattern that repeats: some trailing axes,
 * and a part of the one before. Returns how many, and in *period the positions up to the end of that axis. */
static int64_t list_bases(const osm_view *view, int64_t *bases, int64_t *period) {
    int64_t count = 1;
    bases[0] = 0;
    *period = 1;
    for (int axis = view->rank - 1; axis >= 0 && count == *period; axis--) {
        const int64_t size = osm_min(view->shape[axis], OSM_KEY_STEP / count);
        const int64_t stride = view->strides[axis];
        for (int64_t i = 0; i < count; i++)
            for (int64_t at = i, base = bases[i]; at < count * size; at += count, base += stride)
                bases[at] = base;
        count *= size;
        *period *= view->shape[axis];
    }
    return count;
}

/* The list lacks its listed side. Returns whether every index was within the axis. */
static bool move_block(const elements_job *job, const osm_view *listed, int64_t begin,
                       osm_element_list list) {
    const osm_kernels *kernels = job->kernels;
    const osm_indexing *indexing = job->indexing;
    const int64_t n = (int64_t)list.count;
    const osm_dtype dtype = indexing->whole->dtype; /* which is wider for a sum of halves */
    const bool is_in_place = listed->rank == 1 && listed->dtype == dtype,
               takes = indexing->move == OSM_INDEX_TAKE;
    _Alignas(64) char space[OSM_KEY_STEP * OSM_MAX_WIDTH];
    list.listed = is_in_place ? listed->data + begin * listed->strides[0] : space;
    list.listed_step = is_in_place ? listed->strides[0] : osm_width(dtype);
    if (!is_in_place && !takes)
        osm_gather_converting(kernels, listed, begin, n, space, dtype);
    if (indexing->move == OSM_INDEX_FOLD)
        return kernels->order->fold_elements(&list, indexing->fold, dtype);
    const bool are_within = kernels->order->move_elements(&list, takes, listed->width);
    if (!is_in_place && takes)
        osm_scatter_range(kernels, space, listed, begin, n);
    return are_within;
}

static void move_chunk(void *job_pointer, const osm_chunk *chunk) {
    elements_job *job = job_pointer;
    osm_view sides[SIDES];
    for (int i = 0; i < SIDES; i++) {
        osm_view *view = &sides[i];
        osm_view_part(view, &job->sides[i], 0, job->sides[i].rank);
        view->data += chunk->begin * view->strides[job->shared_axis];
        view->count = view->count / view->shape[job->shared_axis] * (chunk->end - chunk->begin);
        view->shape[job->shared_axis] = chunk->end - chunk->begin;
        osm_views_merge(&view, 1);
    }
    int64_t bases[OSM_KEY_STEP], period = 0;
    osm_block space;
    const int64_t most = list_bases(&sides[WHOLE], bases, &period);
    for (int64_t begin = 0, n; begin < sides[WHOLE].count; begin += n) {
        n = osm_min(most, period - begin % period);
        const char *indices = osm_read_as(job->kernels, &sides[INDICES], begin, n, OSM_INT64, &space);
        char *whole = sides[WHOLE].data + osm_view_offset(&sides[WHOLE], begin);
        if (!move_block(job, &sides[LISTED], begin,
                        (osm_element_list){(size_t)n, (const int64_t *)indices, bases, job->last, whole,
                                           .step = job->step}))
            atomic_store_explicit(&job->met_bad_index, true, memory_order_relaxed);
    }
}

/* Puts the axes in the order that the listed elements have in memory. None is reversed, so the terms of each
 * place keep their order. */
static void follow_listed(elements_job *job) {
    const osm_view *lead = &job->sides[job->sides[LISTED].is_constant ? INDICES : LISTED];
    for (int axis = 1; axis < lead->rank; axis++)
        for (int place = axis; place > 0 && lead->strides[place - 1] != 0 &&
                               osm_magnitude(lead->strides[place - 1]) < osm_magnitude(lead->strides[place]);
             place--)
            for (int i = 0; i < SIDES; i++)
                osm_view_swap_axes(&job->sides[i], place - 1, place);
}

/* Threads that store to the whole must own its places, and gain only if they have its cache lines to
 * themselves. */
static osm_split share_out(const osm_context *context, elements_job *job) {
    enum {
        OWN_BYTES = 128
    };
    const osm_view *whole = &job->sides[WHOLE];
    const int64_t threads = osm_context_threads(context);
    int64_t most = 0;
    for (int axis = 0; axis < whole->rank && most < 8 * threads; axis++) {
        const int64_t size = whole->shape[axis], bytes = size * osm_magnitude(whole->strides[axis]);
        const int64_t parts = job->indexing->move == OSM_INDEX_TAKE ? size : osm_min(size, bytes / OWN_BYTES);
        job->shared_axis = parts > most ? axis : job->shared_axis;
        most = osm_max(most, parts);
    }
    const int64_t size = whole->shape[job->shared_axis];
    osm_split split = osm_split_evenly(context, size, 24 * (double)whole->count);
    split.chunk_size = osm_ceil_div(size, osm_min(split.workers, osm_max(most, 1)));
    split.workers = split.chunks = (int)osm_ceil_div(size, split.chunk_size);
    return split;
}

bool osm_move_elements(const osm_context *context, const osm_indexing *indexing) {
    const osm_view *indices = indexing->indices, *whole = indexing->whole;
    const osm_view *const views[] = {indices, indexing->listed, whole};
    elements_job job; /* which is large, and mostly unused */
    job.kernels = osm_context_kernels(context);
    job.indexing = indexing;
    job.shared_axis = 0;
    job.step = whole->strides[indexing->axis];
    job.last = (uint64_t)whole->shape[indexing->axis] - 1;
    atomic_init(&job.met_bad_index, false);
    for (int i = 0; i < SIDES; i++)
        osm_view_part(&job.sides[i], views[i], 0, views[i]->rank);
    job.sides[WHOLE].strides[indexing->axis] = 0;
    job.sides[WHOLE].count = indices->count;
    memcpy(job.sides[WHOLE].shape, indices->shape, (size_t)indices->rank * sizeof *indices->shape);
    follow_listed(&job);
    const osm_split split = share_out(context, &job);
    osm_run_chunks(context, &split, move_chunk, &job);
    return !atomic_load(&job.met_bad_index);
}
