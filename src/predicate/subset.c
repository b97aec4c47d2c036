#include "predicate/subset.h"

#include <inttypes.h>
#include <stdlib.h>

#include "engine/bitmap.h"
#include "table/column_filter.h"
#include "table/result.h"

osm_status osm_subset_open(const osm_context *context, const osm_shape *shape, int64_t cost,
                           osm_subset **subset) {
    const int64_t rows = osm_element_count(shape->rank, shape->sizes);
    const size_t bytes = (size_t)osm_words(rows) * sizeof(uint64_t);
    const bool is_small = bytes <= sizeof(*subset)->selection.small_bits;
    *subset = malloc(sizeof **subset + (is_small ? 0 : bytes));
    if (!*subset)
        return OSM_FAIL(OSM_ERR_NO_MEMORY, "no memory for a subset of %" PRId64 " rows", rows);
    (*subset)->shape = *shape;
    osm_selection *selection = &(*subset)->selection;
    osm_plan_selection(context, selection, rows, cost,
                       is_small ? selection->small_bits : (uint64_t *)(*subset + 1));
    return OSM_OK;
}

void osm_subset_release(osm_subset *subset) {
    free(subset);
}

int64_t osm_subset_count(const osm_subset *subset) {
    return subset ? subset->selection.count : 0;
}

bool osm_subset_is_run(const osm_subset *subset, int64_t *first) {
    const int64_t count = osm_subset_count(subset);
    const int64_t begin =
        count > 0 ? osm_find_bit(subset->selection.bits, 0, subset->selection.split.total, true) : 0;
    if (first)
        *first = begin;
    return count == 0 || osm_find_bit(subset->selection.bits, begin, begin + count, false) == begin + count;
}

int32_t osm_subset_shape(const osm_subset *subset, const int64_t **shape) {
    if (shape)
        *shape = subset ? subset->shape.sizes : NULL;
    return subset ? subset->shape.rank : 0;
}

osm_tensor osm_subset_as_mask(const osm_subset *subset) {
    osm_tensor mask = osm_dense(subset ? &subset->selection : NULL, OSM_BOOL, subset ? subset->shape.rank : 0,
                                subset ? subset->shape.sizes : NULL);
    mask.device.type = OSM_DEVICE_SUBSET;
    return mask;
}

static osm_status filter(const osm_context *context, const osm_subset *subset, osm_column *column,
                         const osm_memory *memory, bool shares_views) {
    if (!subset || !column || (memory && (!memory->allocate || !memory->release)))
        return OSM_FAIL(OSM_ERR_ARGUMENT, "subset, column or one of memory's functions is NULL");
    if (subset->shape.rank != 1 || subset->shape.sizes[0] != column->length)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "the mask has shape %s; expected the data's %" PRId64 " rows",
                        osm_format_list(subset->shape.rank, subset->shape.sizes).text, column->length);
    return osm_filter_column(context, &subset->selection, column, memory, shares_views);
}

osm_status osm_subset_filter(const osm_context *context, const osm_subset *subset, osm_column *column,
                             const osm_memory *memory) {
    return filter(context, subset, column, memory, false);
}

osm_status osm_subset_filter_sharing(const osm_context *context, const osm_subset *subset, osm_column *column,
                                     const osm_memory *memory) {
    return filter(context, subset, column, memory, true);
}

static void release_static_schema(struct ArrowSchema *schema) {
    schema->release = NULL;
}

osm_status osm_subset_column(const osm_subset *subset, osm_column **column) {
    struct ArrowSchema schema = {"b", "", .release = release_static_schema};
    struct ArrowArray array;
    if (!subset)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "subset is NULL; expected one");
    const int64_t rows = subset->selection.split.total, bytes = 8 * osm_words(rows);
    OSM_TRY(osm_open_result(&array, rows, 2, 0, NULL));
    const osm_status status = osm_add_buffer(&array, 1, bytes);
    if (status != OSM_OK) {
        osm_release_array(&array);
        return status;
    }
    if (bytes > 0)
        memcpy((void *)array.buffers[1], subset->selection.bits, (size_t)bytes);
    return osm_column_from_array(&schema, &array, column);
}
