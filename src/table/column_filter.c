/* Filtering Arrow data, a type at a time. Each chunk gives a chunk of the result, so offsets cannot overflow,
 * and a chunk keeps its own dictionary. */
#include "table/column_filter.h"

#include <stdlib.h>

#include "table/children.h"

/* What is not filtered is moved from the input, which is released straight afterwards, as Arrow asks. */
static void keep_shared(const osm_part *part, const osm_type *type, const struct ArrowSchema *schema) {
    if (schema->dictionary)
        part->to->dictionary = osm_keep_in_result(part->to, part->from->dictionary);
    if (type->layout == OSM_LAYOUT_LIST_VIEWS)
        part->to->children[0] = osm_keep_in_result(part->to, part->from->children[0]);
    if (type->layout == OSM_LAYOUT_VIEWS && part->to->n_buffers > 3) {
        for (int64_t i = 2; i < part->to->n_buffers; i++)
            part->to->buffers[i] = part->from->buffers[i];
        osm_keep_in_result(part->to, part->from);
    }
}

static osm_status filter_parts(const osm_packing *packing, const struct ArrowSchema *schema) {
    const osm_type type = osm_type_of(schema);
    for (size_t i = 0; i < packing->part_count; i++) {
        const osm_part *part = &packing->parts[i];
        const int64_t count =
            (i + 1 < packing->part_count ? part[1].before : packing->selection->count) - part->before;
        const bool has_own_views = type.layout == OSM_LAYOUT_VIEWS && (count == 0 || !packing->shares_views);
        const int64_t buffers = type.layout == OSM_LAYOUT_NULL || type.layout == OSM_LAYOUT_RUNS ? 0
                                : has_own_views                                                  ? 3
                                                : part->from->n_buffers;
        OSM_TRY(osm_open_result(part->to, count, buffers, schema->n_children, packing->memory));
        part->to->null_count = type.layout == OSM_LAYOUT_NULL ? count : 0;
        keep_shared(part, &type, schema);
    }
    if (osm_has_validity(type.layout))
        OSM_TRY(osm_pack_validity(packing));
    switch (type.layout) {
    case OSM_LAYOUT_NULL: return OSM_OK;
    case OSM_LAYOUT_BITS: return osm_pack_values(packing, 1, -1);
    case OSM_LAYOUT_FIXED: return osm_pack_values(packing, 1, type.width);
    case OSM_LAYOUT_VIEWS:
        return packing->shares_views ? osm_pack_values(packing, 1, type.width) : osm_pack_views(packing);
    case OSM_LAYOUT_BYTES: return osm_pack_offsets(packing, type.width, true);
    case OSM_LAYOUT_LIST_VIEWS:
        OSM_TRY(osm_pack_values(packing, 1, type.width));
        return osm_pack_values(packing, 2, type.width);
    case OSM_LAYOUT_SPARSE_UNION:
    case OSM_LAYOUT_DENSE_UNION:
        OSM_TRY(osm_pack_values(packing, 0, 1));
        return osm_filter_children(packing, schema, filter_parts);
    default: return osm_filter_children(packing, schema, filter_parts);
    }
}

osm_status osm_filter_column(const osm_context *context, const osm_selection *selection, osm_column *column,
                             const osm_memory *memory, bool shares_views) {
    if (atomic_load(&column->references) > 1)
        return OSM_FAIL(OSM_ERR_ARGUMENT,
                        "the column has been exported; release that, or import it and filter it");
    const size_t count = column->piece_count;
    if (count == 0)
        return OSM_OK;
    osm_piece *results = calloc(count, sizeof *results);
    osm_part *parts = malloc(count * sizeof *parts);
    osm_status status = results && parts ? OSM_OK : OSM_FAIL_FOR_MEMORY();
    if (status == OSM_OK) {
        for (size_t i = 0; i < count; i++) {
            struct ArrowArray *array = &column->pieces[i].array;
            parts[i] = (osm_part){column->pieces[i].start, array->length, array->offset, 0, array,
                                  &results[i].array};
        }
        const osm_packing packing = {
            context, osm_context_kernels(context), memory, selection, parts, count, shares_views};
        osm_count_ahead(&packing);
        status = osm_pack_all(packing, filter_parts, &column->schema);
    }
    for (size_t i = 0; i < count; i++) {
        osm_release_array(&column->pieces[i].array);
        if (status == OSM_OK)
            column->pieces[i] = (osm_piece){parts[i].before, results[i].array};
        else if (results)
            osm_release_array(&results[i].array);
    }
    column->piece_count = status == OSM_OK ? count : 0;
    column->length = status == OSM_OK ? selection->count : 0;
    free(results);
    free(parts);
    return status;
}
