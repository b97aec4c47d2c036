/* Entries along an axis, by a list of indices. One that changes during the call still stays within the
 * axis. */
#include <inttypes.h>

#include "core/error.h"
#include "engine/convert.h"
#include "engine/rows.h"

/* Names the first index outside the axis by its place, if there is one. */
static osm_status refuse_index(const osm_context *context, const osm_view *indices, int64_t size) {
    for (int64_t i = 0; i < indices->count; i++) {
        int64_t index = 0, place[OSM_MAX_VIEW_RANK];
        osm_context_kernels(context)->convert(1, indices->data + osm_view_offset(indices, i), indices->dtype,
                                              &index, OSM_INT64);
        if (index >= 0 && index < size)
            continue;
        for (int64_t axis = indices->rank - 1, rest = i; axis >= 0; rest /= indices->shape[axis--])
            place[axis] = rest % indices->shape[axis];
        const osm_list_text text = osm_format_list(indices->rank, place);
        return OSM_FAIL(OSM_ERR_INDEX,
                        "index[%.*s] is %" PRId64 "; expected one within the size %" PRId64 ", from 0",
                        (int)strlen(text.text) - 2, text.text + 1, index, size);
    }
    return OSM_OK;
}

static osm_status check_indices(const osm_context *context, const osm_view *indices, int64_t size) {
    const uint64_t greatest = indices->dtype == OSM_INT32 ? INT32_MAX : INT64_MAX;
    const osm_predicate outside = {
        size > 0, {0, size > 0 ? (uint64_t)osm_min(size - 1, (int64_t)greatest) : 2 * greatest + 1}};
    osm_selection selection;
    osm_view any_order;
    if (indices->count == 0)
        return OSM_OK;
    osm_view_part(&any_order, indices, 0, indices->rank);
    osm_views_follow_first((osm_view *const[]){&any_order}, 1);
    OSM_TRY(osm_cpu_build_selection(context, NULL, &any_order, &outside, 0, &selection));
    return selection.count > 0 ? refuse_index(context, indices, size) : OSM_OK;
}

/* Gives a complex view a last axis for its two parts. Any other repeats its elements along that. */
static void add_axis_of_parts(osm_view *view) {
    const bool is_complex = osm_dtype_in(view->dtype, OSM_SET_COMPLEX);
    view->dtype = osm_part_dtype(view->dtype);
    view->width = osm_width(view->dtype);
    view->count *= 2;
    view->shape[view->rank] = 2;
    view->strides[view->rank++] = is_complex ? view->width : 0;
}

static osm_status scatter(const osm_context *context, osm_indexing indexing) {
    static const _Alignas(16) char zero[OSM_MAX_WIDTH];
    osm_view zeros;
    if (indexing.move == OSM_INDEX_FOLD && osm_dtype_in(indexing.whole->dtype, OSM_SET_COMPLEX)) {
        osm_view *const views[] = {indexing.whole, indexing.listed, indexing.base,
                                   indexing.is_by_element ? indexing.indices : NULL};
        for (size_t i = 0; i < OSM_LENGTH(views); i++)
            if (views[i])
                add_axis_of_parts(views[i]);
    }
    if (!indexing.base && indexing.move == OSM_INDEX_FOLD && !indexing.is_by_element &&
        indexing.listed->count > 0)
        return osm_add_indexed(context, &indexing);
    osm_view_constant(&zeros, zero, indexing.whole);
    indexing.base = indexing.base ? indexing.base : &zeros;
    return osm_scatter_indexed(context, &indexing);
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

/* An index that is the same all across the other axes lists whole rows, which move much more quickly. */
static bool lists_rows(const osm_indexing *indexing) {
    const osm_view *indices = indexing->indices;
    bool does = indices->count > 0 && indices->rank == indexing->whole->rank;
    for (int axis = 0; does && axis < indices->rank; axis++)
        does = axis == indexing->axis ||
               (indices->strides[axis] == 0 && indices->shape[axis] == indexing->whole->shape[axis]);
    return does && (indexing->move != OSM_INDEX_TAKE || indices->count > indices->shape[indexing->axis]);
}

static osm_status move(const osm_context *context, const osm_indexing *indexing) {
    osm_view *indices = indexing->indices;
    const int64_t size = indexing->whole->shape[indexing->axis];
    const bool scatters = indexing->move == OSM_INDEX_PUT || indexing->move == OSM_INDEX_FOLD;
    const bool moves_elements =
        indexing->listed->count > 0 &&
        (scatters ? osm_scatters_elements(indexing) && !osm_dtype_in(indexing->whole->dtype, OSM_SET_COMPLEX)
                  : indexing->is_by_element);
    if (!indexing->is_by_element && indices->count > 0)
        osm_views_merge(&indices, 1);
    /* Reading the indices once, and not twice, is a third of the work less. */
    if (!moves_elements || !indexing->may_spoil || size == 0)
        OSM_TRY(check_indices(context, indices, size));
    if (scatters) {
        const osm_status status = scatter(context, *indexing);
        return status == OSM_ERR_INDEX ? refuse_index(context, indices, size) : status;
    }
    if (moves_elements)
        return osm_move_elements(context, indexing) ? OSM_OK : refuse_index(context, indices, size);
    if (indexing->listed->count == 0)
        return OSM_OK;
    osm_take_indexed(context, indexing);
    return indexing->move == OSM_INDEX_TAKE_LAST ? clear_all_but_last(context, indexing) : OSM_OK;
}

osm_status osm_cpu_index(const osm_context *context, const osm_indexing *indexing) {
    if (!indexing->is_by_element || !lists_rows(indexing))
        return move(context, indexing);
    osm_indexing by_rows = *indexing;
    osm_view list;
    osm_view_part(by_rows.indices = &list, indexing->indices, indexing->axis, indexing->axis + 1);
    by_rows.is_by_element = false;
    return move(context, &by_rows);
}
