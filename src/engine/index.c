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
    OSM_TRY(osm_cpu_build_selection(context, NULL, indices, &outside, 0, &selection));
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

static osm_status put(const osm_context *context, const osm_indexing *indexing) {
    osm_view whole = *indexing->whole;
    if (indexing->base->data != whole.data)
        OSM_TRY(osm_cpu_copy(context, indexing->base, &whole));
    if (indexing->listed->count > 0)
        osm_put_indexed(context, indexing);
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
