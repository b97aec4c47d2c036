/* The accumulate engine. A thread owns a tile of the output and adds its terms in row-major order, so sums
 * are the same bits whatever the threads. */
#include <string.h>

#include "core/error.h"
#include "engine/cpu.h"
#include "engine/elementwise.h"

enum {
    TERMS = 256, /* read at a time */
    TILE = 2048  /* sums at a time */
};

/* A window on the terms, as fp64. A complex term is two. */
typedef struct window {
    const osm_kernels *kernels;
    const osm_terms *terms;
    int64_t total, parts, begin, end;
    int64_t entry; /* of packed terms: the one at `end` */
    double values[2 * TERMS];
} window;

static osm_dtype wide_dtype(int64_t parts) {
    return parts == 2 ? OSM_COMPLEX128 : OSM_FP64;
}

static void open_window(window *w, const osm_kernels *kernels, const osm_terms *terms, int64_t total) {
    w->kernels = kernels;
    w->terms = terms;
    w->total = total;
    w->parts = osm_dtype_in(terms->values->dtype, OSM_SET_COMPLEX) ? 2 : 1;
    w->begin = w->end = w->entry = 0;
}

static void move_window(window *w, int64_t position) {
    const osm_selection *selection = w->terms->selection;
    const int64_t begin = position / TERMS * TERMS, n = osm_min(TERMS, w->total - begin);
    const uint64_t *bits = selection ? selection->bits + begin / 64 : NULL;
    int64_t first = begin, count = n;
    if (w->terms->are_packed) {
        first = begin == w->end ? w->entry : osm_selected_before(w->kernels, selection, begin);
        count = (int64_t)w->kernels->count_bits((size_t)n, bits);
        w->entry = first + count;
    }
    osm_block block;
    if (count > 0) {
        osm_gather(w->kernels, w->terms->values, first, count, block.bytes);
        osm_convert(w->kernels, count, block.bytes, w->terms->values->dtype, (char *)w->values,
                    wide_dtype(w->parts));
    }
    for (int64_t i = n - 1; bits && i >= 0; i--) {
        const bool selected = bits[i / 64] >> i % 64 & 1;
        count -= selected || !w->terms->are_packed;
        for (int64_t part = 0; part < w->parts; part++)
            w->values[i * w->parts + part] = selected ? w->values[count * w->parts + part] : 0;
    }
    w->begin = begin;
    w->end = begin + n;
}

/* The terms from `position` on. Shortens *n to as many as there are at hand. */
OSM_INLINE const double *terms_at(window *w, int64_t position, int64_t *n) {
    if (position < w->begin || position >= w->end)
        move_window(w, position);
    *n = osm_min(*n, w->end - position);
    return w->values + (position - w->begin) * w->parts;
}

typedef struct sum_job {
    const osm_kernels *kernels;
    const osm_terms *terms;
    const osm_view *dst;
    osm_view
        walk; /* the terms' shape. A stride is the step among dst's positions: 0 on an axis that is summed */
    int64_t steps[OSM_MAX_VIEW_RANK]; /* among the terms' positions */
} sum_job;

typedef struct tile {
    int64_t begin, end;
    window terms;
    double sums[2 * TILE];
} tile;

static void add_below(const sum_job *job, tile *t, int axis, int64_t position, int64_t place) {
    const int64_t stride = job->walk.strides[axis], size = job->walk.shape[axis], parts = t->terms.parts;
    const int64_t first = stride == 0 ? 0 : osm_max(t->begin - place, 0) / stride;
    const int64_t end = stride == 0 ? size : osm_min(size, osm_ceil_div(t->end - place, stride));
    if (axis < job->walk.rank - 1) {
        for (int64_t i = first; i < end; i++)
            add_below(job, t, axis + 1, position + i * job->steps[axis], place + i * stride);
        return;
    }
    for (int64_t i = first, n; i < end; i += n) {
        n = end - i;
        const double *terms = terms_at(&t->terms, position + i, &n);
        double *sums = t->sums + (place + i * stride - t->begin) * parts;
        for (int64_t k = 0; k < n * parts; k++)
            sums[stride == 0 ? k & (parts - 1) : k] += terms[k];
    }
}

/* Rounds n sums to dst's dtype, and stores them from position `begin` on. */
static void store_sums(const osm_kernels *kernels, const char *sums, osm_dtype dtype, const osm_view *dst,
                       int64_t begin, int64_t n) {
    osm_block block;
    for (int64_t done = 0, count; done < n; done += count) {
        count = osm_min(n - done, OSM_BLOCK_BYTES / dst->width);
        osm_convert(kernels, count, sums + done * osm_width(dtype), dtype, block.bytes, dst->dtype);
        osm_scatter(kernels, block.bytes, dst, begin + done, count);
    }
}

static void sum_chunk(void *job_pointer, const osm_chunk *chunk) {
    const sum_job *job = job_pointer;
    tile t;
    open_window(&t.terms, job->kernels, job->terms, job->walk.count);
    for (t.begin = chunk->begin; t.begin < chunk->end; t.begin = t.end) {
        t.end = osm_min(t.begin + TILE, chunk->end);
        memset(t.sums, 0, (size_t)((t.end - t.begin) * t.terms.parts) * sizeof(double));
        if (job->walk.count > 0)
            add_below(job, &t, 0, 0, 0);
        store_sums(job->kernels, (const char *)t.sums, wide_dtype(t.terms.parts), job->dst, t.begin,
                   t.end - t.begin);
    }
}

osm_status osm_cpu_sum(const osm_context *context, const osm_terms *terms, osm_view *dst) {
    if (dst->count == 0)
        return OSM_OK;
    sum_job job = {osm_context_kernels(context),
                   terms,
                   dst,
                   {.width = 1,
                    .rank = terms->shape.rank,
                    .count = osm_element_count(terms->shape.rank, terms->shape.sizes)}};
    for (int64_t back = 1, stride = 1; back <= job.walk.rank; back++) {
        const int64_t own = back <= dst->rank ? dst->shape[dst->rank - back] : 1;
        job.walk.shape[job.walk.rank - back] = terms->shape.sizes[job.walk.rank - back];
        job.walk.strides[job.walk.rank - back] = own > 1 ? stride : 0;
        stride *= own;
    }
    if (job.walk.count > 0)
        osm_views_merge((osm_view *const[]){&job.walk}, 1);
    if (terms->values->count > 0)
        osm_views_merge(&terms->values, 1);
    osm_views_merge(&dst, 1);
    for (int64_t axis = job.walk.rank - 1, step = 1; axis >= 0; step *= job.walk.shape[axis--])
        job.steps[axis] = step;
    const osm_split split =
        osm_split_work(context, dst->count, 16 * osm_min(job.walk.count / dst->count + 1, 1 << 16),
                       job.walk.rank > 0 && job.walk.strides[job.walk.rank - 1] != 0 ? TERMS : 1);
    osm_run_chunks(context, &split, sum_chunk, &job);
    return OSM_OK;
}

typedef struct add_job {
    const osm_kernels *kernels;
    osm_terms terms;
    const osm_view *indices, *dst;
    int64_t size, inner; /* of dst's axis, and of all after it */
    osm_dtype sum_dtype;
    char *scratch; /* a tile for each worker, or NULL if dst itself takes the sums */
    int64_t tile;
} add_job;

OSM_INLINE void add_row(window *w, int64_t position, int64_t count, char *sums, bool in_fp64) {
    for (int64_t n; count > 0; count -= n, position += n) {
        n = count;
        const double *terms = terms_at(w, position, &n);
        for (int64_t k = 0; k < n * w->parts; k++, sums += in_fp64 ? 8 : 4) {
            if (in_fp64)
                *(double *)sums += terms[k];
            else
                *(float *)sums += (float)terms[k];
        }
    }
}

static void add_into_tile(const add_job *job, int64_t begin, int64_t end, char *sums) {
    const int64_t width = osm_width(job->sum_dtype), rows = job->indices->count,
                  plane = job->size * job->inner;
    window w;
    osm_block gathered;
    int64_t indices[TERMS];
    open_window(&w, job->kernels, &job->terms, job->terms.values->count);
    memset(sums, 0, (size_t)((end - begin) * width));
    for (int64_t outer = begin / plane; outer * plane < end; outer++) {
        for (int64_t row = 0; row < rows; row += TERMS) {
            const int64_t n = osm_min(TERMS, rows - row);
            osm_gather(job->kernels, job->indices, row, n, gathered.bytes);
            osm_convert(job->kernels, n, gathered.bytes, job->indices->dtype, (char *)indices, OSM_INT64);
            for (int64_t i = 0; i < n; i++) {
                const int64_t start =
                    outer * plane + osm_min(osm_max(indices[i], 0), job->size - 1) * job->inner;
                const int64_t from = osm_max(start, begin), to = osm_min(start + job->inner, end);
                if (from < to)
                    add_row(&w, (outer * rows + row + i) * job->inner + from - start, to - from,
                            sums + (from - begin) * width, osm_part_dtype(job->sum_dtype) == OSM_FP64);
            }
        }
    }
}

static void add_chunk(void *job_pointer, const osm_chunk *chunk) {
    const add_job *job = job_pointer;
    if (!job->scratch) {
        add_into_tile(job, chunk->begin, chunk->end, job->dst->data + chunk->begin * job->dst->width);
        return;
    }
    char *sums = job->scratch + chunk->worker * job->tile * osm_width(job->sum_dtype);
    for (int64_t begin = chunk->begin; begin < chunk->end; begin += job->tile) {
        const int64_t end = osm_min(begin + job->tile, chunk->end);
        add_into_tile(job, begin, end, sums);
        store_sums(job->kernels, sums, job->sum_dtype, job->dst, begin, end - begin);
    }
}

osm_status osm_cpu_add_rows(const osm_context *context, osm_view *src, int axis, osm_view *indices,
                            osm_view *dst) {
    enum {
        WORKER_BYTES = 960 << 10
    };
    if (dst->count == 0)
        return OSM_OK;
    add_job job = {osm_context_kernels(context),
                   {src},
                   indices,
                   dst,
                   dst->shape[axis],
                   osm_element_count(dst->rank - axis - 1, dst->shape + axis + 1),
                   dst->width == 2 ? OSM_FP32 : dst->dtype};
    osm_views_merge(&dst, 1);
    if (src->count > 0) {
        osm_views_merge(&src, 1);
        osm_views_merge(&indices, 1);
    }
    /* Each tile reads every index, so tiles are as few as the threads and the scratch memory allow. */
    osm_split split =
        osm_split_work(context, dst->count, 16 * osm_min(src->count / dst->count + 1, 1 << 16), 1);
    split.chunk_size = osm_ceil_div(dst->count, split.workers);
    split.workers = split.chunks = (int)osm_ceil_div(dst->count, split.chunk_size);
    osm_scratch scratch = {0};
    if (job.sum_dtype != dst->dtype || !osm_view_is_flat(dst)) {
        job.tile =
            osm_min(split.chunk_size, (WORKER_BYTES + split.chunk_size / 8) / osm_width(job.sum_dtype));
        OSM_TRY(osm_scratch_acquire(context, (size_t)(split.workers * job.tile * osm_width(job.sum_dtype)),
                                    &scratch));
        job.scratch = scratch.memory;
    }
    osm_run_chunks(context, &split, add_chunk, &job);
    osm_scratch_release(context, &scratch);
    return OSM_OK;
}
