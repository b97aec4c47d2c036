/* Filtering Arrow data, a type at a time. Each chunk gives a chunk of the result, so offsets cannot overflow,
 * and a chunk keeps its own dictionary. */
#include "table/column_filter.h"

#include <stdlib.h>

#include "engine/bitmap.h"
#include "table/packing.h"

static osm_status filter_parts(const osm_packing *packing, const struct ArrowSchema *schema);

/* Where the items of the part's row lie in its child. The row may be the one after its last. */
static int64_t first_item(const osm_part *part, const osm_type *type, int64_t row) {
    const int64_t at = part->first + row;
    if (type->layout == OSM_LAYOUT_FIXED_LIST)
        return at * type->width;
    return (int64_t)osm_load_bits((const char *)part->from->buffers[1] + at * type->width,
                                  (size_t)type->width);
}

/* The selection of the items that the selected lists have, for the caller to free. */
static osm_status select_items(const osm_packing *lists, const osm_type *type, osm_part *children,
                               osm_selection **items) {
    int64_t total = 0;
    for (size_t i = 0; i < lists->part_count; i++) {
        const osm_part *part = &lists->parts[i];
        const bool is_used = part->to->length > 0;
        const int64_t begin = is_used ? first_item(part, type, 0) : 0,
                      end = is_used ? first_item(part, type, part->length) : 0;
        struct ArrowArray *child = part->from->children[0];
        children[i] = (osm_part){total, end - begin, child->offset + begin, 0, child, part->to->children[0]};
        total += end - begin;
    }
    osm_selection *selection = *items =
        calloc(1, sizeof **items + (size_t)osm_words(total) * sizeof(uint64_t));
    if (!selection)
        return OSM_FAIL_FOR_MEMORY();
    osm_plan_selection(lists->context, selection, total, 8, (uint64_t *)(selection + 1));
    for (size_t i = 0; i < lists->part_count; i++) {
        const osm_part *part = &lists->parts[i];
        const int64_t end = part->start + part->length,
                      shift = children[i].start - (children[i].first - children[i].from->offset);
        for (int64_t row = part->start; (row = osm_find_bit(lists->selection->bits, row, end, true)) < end;) {
            const int64_t begin = first_item(part, type, row - part->start);
            row = osm_find_bit(lists->selection->bits, row, end, false);
            osm_set_bits(selection->bits, shift + begin, shift + first_item(part, type, row - part->start));
        }
    }
    for (int chunk = 0; chunk < selection->split.chunks; chunk++) {
        const int64_t begin = chunk * selection->split.chunk_size;
        selection->before[chunk + 1] = (int64_t)lists->kernels->count_bits(
            (size_t)osm_min(selection->split.chunk_size, total - begin), selection->bits + begin / 64);
    }
    osm_total_selection(selection);
    return OSM_OK;
}

/* The parts are in order, so each count goes on from the last. */
static void count_ahead(const osm_packing *packing) {
    const osm_selection *selection = packing->selection;
    int64_t word = 0, before = 0;
    for (osm_part *part = packing->parts; part < packing->parts + packing->part_count; part++) {
        before += (int64_t)packing->kernels->count_bits((size_t)(part->start / 64 - word) * 64,
                                                        selection->bits + word);
        word = part->start / 64;
        part->before =
            before + (int64_t)packing->kernels->count_bits((size_t)part->start % 64, selection->bits + word);
    }
}

static osm_status filter_children(const osm_packing *parents, const osm_type *type,
                                  const struct ArrowSchema *schema, osm_part *parts) {
    osm_packing packing = *parents;
    packing.parts = parts;
    if (type->layout != OSM_LAYOUT_STRUCT) {
        osm_selection *items = NULL;
        OSM_TRY(select_items(parents, type, parts, &items));
        packing.selection = items;
        count_ahead(&packing);
        const osm_status status = osm_pack_all(packing, filter_parts, schema->children[0]);
        free(items);
        return status;
    }
    for (int64_t field = 0; field < schema->n_children; field++) {
        for (size_t i = 0; i < packing.part_count; i++) {
            parts[i] = parents->parts[i];
            parts[i].from = parts[i].from->children[field];
            parts[i].to = parts[i].to->children[field];
            parts[i].first += parts[i].from->offset;
        }
        OSM_TRY(filter_parts(&packing, schema->children[field]));
    }
    return OSM_OK;
}

static osm_status filter_nested(const osm_packing *packing, const osm_type *type,
                                const struct ArrowSchema *schema) {
    osm_scratch parts;
    if (type->layout == OSM_LAYOUT_LIST)
        OSM_TRY(osm_pack_offsets(packing, type->width, false));
    OSM_TRY(osm_scratch_acquire(packing->context, packing->part_count * sizeof(osm_part), &parts));
    const osm_status status = filter_children(packing, type, schema, parts.memory);
    osm_scratch_release(packing->context, &parts);
    return status;
}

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
        const int64_t buffers = type.layout == OSM_LAYOUT_NULL ? 0
                                : has_own_views                ? 3
                                                               : part->from->n_buffers;
        OSM_TRY(osm_open_result(part->to, count, buffers, schema->n_children, packing->memory));
        part->to->null_count = type.layout == OSM_LAYOUT_NULL ? count : 0;
        keep_shared(part, &type, schema);
    }
    if (type.layout == OSM_LAYOUT_NULL)
        return OSM_OK;
    OSM_TRY(osm_pack_validity(packing));
    switch (type.layout) {
    case OSM_LAYOUT_BITS: return osm_pack_values(packing, 1, -1);
    case OSM_LAYOUT_FIXED: return osm_pack_values(packing, 1, type.width);
    case OSM_LAYOUT_VIEWS:
        return packing->shares_views ? osm_pack_values(packing, 1, type.width) : osm_pack_views(packing);
    case OSM_LAYOUT_BYTES: return osm_pack_offsets(packing, type.width, true);
    case OSM_LAYOUT_LIST_VIEWS:
        OSM_TRY(osm_pack_values(packing, 1, type.width));
        return osm_pack_values(packing, 2, type.width);
    default: return filter_nested(packing, &type, schema);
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
        count_ahead(&packing);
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
