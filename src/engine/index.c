/* Entries along an axis, by a list of indices. One that changes during the call still stays within the axis.
 */
#include <inttypes.h>

#include "core/error.h"
#include "engine/convert.h"
#include "engine/rows.h"

/* It also merges them. */
static osm_status check_indices(const osm_context *context, osm_view *indices, int64_t size) {
    const uint64_t greatest = indices->dtype == OSM_INT32 ? INT32_MAX : INT64_MAX;
    const osm_predicate outside = {
        size > 0, {0, size > 0 ? (uint64_t)osm_min(size - 1, (int64_t)greatest) : 2 * greatest + 1}};
    osm_selection selection;
    OSM_TRY(osm_cpu_scan(context, NULL, indices, &outside, 0, &selection));
    for (int64_t i = 0; selection.count > 0 && i < indices->count; i++) {
        int64_t index = 0;
        osm_context_kernels(context)->convert(1, indices->data + osm_view_offset(indices, i), indices->dtype,
                                              &index, OSM_INT64);
        if (index < 0 || index >= size)
            return OSM_FAIL(OSM_ERR_INDEX,
                            "index[%" PRId64 "] is %" PRId64 "; expected one within the size %" PRId64
                            ", from 0",
                            i, index, size);
    }
    return OSM_OK;
}

/* A size of 0 stands for any row. */
OSM_INLINE void put_listed(const osm_rows *job, const int64_t *indices, int64_t n, const char *src, char *dst,
                           int64_t first, int64_t end, size_t size) {
    const int64_t src_step = job->src.axis.strides[0], dst_step = job->dst.axis.strides[0];
    osm_view from = job->src.inner, to = job->dst.inner;
    _Alignas(
        16) char unwanted[OSM_MAX_WIDTH]; /* a store there costs less than a branch that goes either way */
    for (int64_t i = 0; i < n; i++, src += src_step) {
        const bool is_wanted = (uint64_t)indices[i] - (uint64_t)first < (uint64_t)(end - first);
        char *row = dst + (is_wanted ? indices[i] : 0) * dst_step;
        if (size > 0) {
            memcpy(is_wanted ? row : unwanted, src, size);
        } else if (is_wanted && job->row_bytes > 0) {
            memcpy(row, src, (size_t)job->row_bytes);
        } else if (is_wanted) {
            from.data = (char *)src;
            to.data = row;
            osm_copy_range(job->kernels, &from, &to, 0, to.count);
        }
    }
}

/* Reads all the indices in order, and writes the rows that are its own. So the last of a repeated index wins.
 */
static void put_chunk(void *job_pointer, const osm_chunk *chunk) {
    const osm_rows *job = job_pointer;
    const int64_t rows = job->dst.axis.count, listed = job->indices->count;
    int64_t indices[OSM_LISTED_ROWS];
    for (int64_t outer = chunk->begin / rows; outer * rows < chunk->end; outer++) {
        const int64_t first = osm_max(chunk->begin - outer * rows, 0),
                      end = osm_min(chunk->end - outer * rows, rows);
        char *dst = job->dst.data + osm_view_offset(&job->dst.outer, outer);
        for (int64_t done = 0; done < listed; done += OSM_LISTED_ROWS) {
            const int64_t n = osm_min(listed - done, OSM_LISTED_ROWS);
            const char *src =
                job->src.data + osm_view_offset(&job->src.outer, outer) + done * job->src.axis.strides[0];
            if (listed > OSM_LISTED_ROWS || outer == chunk->begin / rows)
                osm_gather_converting(job->kernels, job->indices, done, n, indices, OSM_INT64);
            switch (job->row_bytes) {
            case 2: put_listed(job, indices, n, src, dst, first, end, 2); break;
            case 4: put_listed(job, indices, n, src, dst, first, end, 4); break;
            case 8: put_listed(job, indices, n, src, dst, first, end, 8); break;
            default: put_listed(job, indices, n, src, dst, first, end, 0); break;
            }
        }
    }
    osm_finish_streaming();
}

static osm_status put(const osm_context *context, const osm_indexing *indexing) {
    osm_view whole = *indexing->whole;
    if (indexing->base->data != whole.data)
        OSM_TRY(osm_cpu_copy(context, indexing->base, &whole));
    if (indexing->listed->count == 0)
        return OSM_OK;
    osm_rows job = {.indices = indexing->indices};
    osm_open_rows(&job, context, indexing->listed, 1, indexing->whole, 1, indexing->axis);
    const int64_t rows = job.dst.outer.count * job.dst.axis.count;
    const osm_split split =
        osm_split_evenly(context, rows, 2.0 * (double)indexing->listed->count * whole.width);
    osm_run_chunks(context, &split, put_chunk, &job);
    return OSM_OK;
}

static osm_status clear_all_but_last(const osm_context *context, const osm_indexing *indexing) {
    static const char zero[OSM_MAX_WIDTH];
    const osm_kernels *kernels = osm_context_kernels(context);
    const osm_view *listed = indexing->listed;
    const int64_t size = indexing->whole->shape[indexing->axis];
    osm_scratch scratch;
    OSM_TRY(osm_scratch_acquire(context, (size_t)osm_ceil_div(size, 8), &scratch));
    uint8_t *seen = memset(scratch.memory, 0, scratch.bytes);
    osm_view entry = *listed, zeros;
    entry.count /= entry.shape[indexing->axis];
    entry.shape[indexing->axis] = 1;
    osm_views_merge((osm_view *const[]){&entry}, 1);
    osm_view_constant(&zeros, zero, &entry);
    int64_t indices[OSM_LISTED_ROWS];
    for (int64_t end = indexing->indices->count, begin; end > 0; end = begin) {
        begin = osm_max(end - OSM_LISTED_ROWS, 0);
        osm_gather_converting(kernels, indexing->indices, begin, end - begin, indices, OSM_INT64);
        for (int64_t i = end - 1; i >= begin; i--) {
            const int64_t index = osm_min(osm_max(indices[i - begin], 0), size - 1);
            entry.data = listed->data + i * listed->strides[indexing->axis];
            if (seen[index / 8] >> index % 8 & 1)
                osm_copy_range(kernels, &zeros, &entry, 0, entry.count);
            seen[index / 8] |= (uint8_t)(1 << index % 8);
        }
    }
    osm_scratch_release(context, &scratch);
    return OSM_OK;
}

osm_status osm_cpu_index(const osm_context *context, const osm_indexing *indexing) {
    OSM_TRY(check_indices(context, indexing->indices, indexing->whole->shape[indexing->axis]));
    if (indexing->move == OSM_INDEX_PUT)
        return put(context, indexing);
    if (indexing->move == OSM_INDEX_ADD)
        return osm_add_indexed(context, indexing);
    if (indexing->listed->count == 0)
        return OSM_OK;
    osm_take_indexed(context, indexing);
    return indexing->move == OSM_INDEX_TAKE_LAST ? clear_all_but_last(context, indexing) : OSM_OK;
}
