/* The selected positions as indices along each axis. */
#include "engine/cpu.h"
#include "engine/iterator.h"

enum {
    SPAN = 4096
};

typedef struct coordinates_job {
    const osm_kernels *kernels;
    const osm_selection *selection;
    const osm_view *shape, *dst;
    int64_t column_step; /* in elements, if each of dst's columns is flat, as PyTorch's are; or else 0 */
} coordinates_job;

/* Positions ascend, so only a new row needs dividing for. */
typedef struct row {
    int64_t start, end;
    int64_t indices[OSM_MAX_RANK];
} row;

static void find_row(const osm_view *shape, int64_t position, row *r) {
    const int last = shape->rank - 1;
    r->start = position - position % shape->shape[last];
    r->end = r->start + shape->shape[last];
    for (int axis = last; axis > 0; axis--) {
        position /= shape->shape[axis];
        r->indices[axis - 1] = position % shape->shape[axis - 1];
    }
}

/* `down` leads to the next position's indices, and `across` to the next axis's. */
OSM_INLINE void spell_out(const osm_view *shape, int rank, const int64_t *positions, int64_t n, row *r,
                          int64_t *restrict dst, int64_t down, int64_t across) {
    for (int64_t i = 0; i < n;) {
        if (positions[i] >= r->end)
            find_row(shape, positions[i], r);
        const int64_t start = r->start, end = r->end, first = r->indices[0];
        for (; i < n && positions[i] < end; i++, dst += down) {
            dst[0] = first;
            for (int axis = 1; axis < rank - 1; axis++)
                dst[axis * across] = r->indices[axis];
            dst[(rank - 1) * across] = positions[i] - start;
        }
    }
}

static void coordinates_chunk(void *job_pointer, const osm_chunk *chunk) {
    const coordinates_job *job = job_pointer;
    const int rank = job->shape->rank;
    int64_t positions[SPAN], staged[OSM_BLOCK_BYTES / sizeof(int64_t)],
        next = job->selection->before[chunk->index];
    row current = {0};
    for (int64_t begin = chunk->begin; begin < chunk->end; begin += SPAN) {
        const int64_t found = (int64_t)job->kernels->positions[OSM_X64](
            (size_t)osm_min(SPAN, chunk->end - begin), job->selection->bits + begin / 64, begin, positions,
            SPAN);
        if (job->column_step) {
            int64_t *column = (int64_t *)job->dst->data + next;
            if (rank == 2)
                spell_out(job->shape, 2, positions, found, &current, column, 1, job->column_step);
            else
                spell_out(job->shape, rank, positions, found, &current, column, 1, job->column_step);
            next += found;
            continue;
        }
        for (int64_t done = 0, n; done < found; done += n, next += n) {
            n = rank == 1 ? found : osm_min(found - done, (int64_t)OSM_LENGTH(staged) / rank);
            if (rank == 2)
                spell_out(job->shape, 2, positions + done, n, &current, staged, 2, 1);
            else if (rank > 2)
                spell_out(job->shape, rank, positions + done, n, &current, staged, rank, 1);
            osm_scatter_range(job->kernels, rank == 1 ? positions : staged, job->dst, next * rank, n * rank);
        }
    }
    if (job->dst->streams)
        osm_finish_streaming();
}

osm_status osm_cpu_list_coordinates(const osm_context *context, const osm_selection *selection,
                                    osm_view *shape, osm_view *dst) {
    if (dst->count == 0)
        return OSM_OK;
    const int64_t column_step =
        shape->rank > 1 && dst->strides[0] == dst->width ? dst->strides[1] / dst->width : 0;
    osm_views_merge(&dst, 1);
    dst->streams = osm_is_worth_streaming(dst);
    if (shape->rank == 1 && !dst->streams)
        return osm_cpu_compress(context, selection, shape, NULL, dst);
    osm_run_chunks(context, &selection->split, coordinates_chunk,
                   &(coordinates_job){osm_context_kernels(context), selection, shape, dst, column_step});
    return OSM_OK;
}
