#include "table/children.h"

#include <stdlib.h>

#include "engine/bitmap.h"

/* One child's *items*: for each part of its parent, the stretch of them that the part's rows can reach. */
typedef struct items {
    const osm_packing *parents;
    osm_part *parts;
    osm_selection *selection;
} items;

void osm_count_ahead(const osm_packing *packing) {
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

/* In the order of the parts. */
static void set_reach(items *own, size_t index, int64_t child, int64_t begin, int64_t end) {
    const osm_part *parent = &own->parents->parts[index];
    struct ArrowArray *from = parent->from->children[child];
    const int64_t start = index > 0 ? own->parts[index - 1].start + own->parts[index - 1].length : 0;
    own->parts[index] =
        (osm_part){start, end - begin, from->offset + begin, 0, from, parent->to->children[child]};
}

/* What to add to an index into the child, for its place in the selection. */
static int64_t shift_of(const osm_part *part) {
    return part->start - (part->first - part->from->offset);
}

/* Once every reach is set. It selects nothing yet. */
static osm_status open_selection(items *own) {
    const osm_part *last = &own->parts[own->parents->part_count - 1];
    const int64_t total = last->start + last->length;
    free(own->selection);
    if (!(own->selection = calloc(1, sizeof *own->selection + (size_t)osm_words(total) * sizeof(uint64_t))))
        return OSM_FAIL_FOR_MEMORY();
    osm_plan_selection(own->parents->context, own->selection, total, 8, (uint64_t *)(own->selection + 1));
    return OSM_OK;
}

static osm_status filter_items(const items *own, const struct ArrowSchema *schema, osm_packing_fn *filter) {
    osm_selection *selection = own->selection;
    osm_packing packing = *own->parents;
    for (int chunk = 0; chunk < selection->split.chunks; chunk++) {
        const int64_t begin = chunk * selection->split.chunk_size;
        selection->before[chunk + 1] = (int64_t)packing.kernels->count_bits(
            (size_t)osm_min(selection->split.chunk_size, selection->split.total - begin),
            selection->bits + begin / 64);
    }
    osm_total_selection(selection);
    packing.parts = own->parts;
    packing.selection = selection;
    osm_count_ahead(&packing);
    return osm_pack_all(packing, filter, schema);
}

/* The part's first row from `row` on that is selected, or else that is not. Its length if there is none. */
static int64_t next_row(const osm_packing *packing, const osm_part *part, int64_t row, bool is_selected) {
    return osm_find_bit(packing->selection->bits, part->start + row, part->start + part->length,
                        is_selected) -
           part->start;
}

/* Each field has a row for each of its parent's. */
static osm_status filter_fields(const items *own, const struct ArrowSchema *schema, osm_packing_fn *filter) {
    osm_packing packing = *own->parents;
    osm_part *parts = packing.parts = own->parts;
    for (int64_t field = 0; field < schema->n_children; field++) {
        for (size_t i = 0; i < packing.part_count; i++) {
            parts[i] = own->parents->parts[i];
            parts[i].from = parts[i].from->children[field];
            parts[i].to = parts[i].to->children[field];
            parts[i].first += parts[i].from->offset;
        }
        OSM_TRY(filter(&packing, schema->children[field]));
    }
    return OSM_OK;
}

/* Where the items of the part's row lie in its child. The row may be the one after its last. */
static int64_t first_item(const osm_part *part, const osm_type *type, int64_t row) {
    const int64_t at = part->first + row;
    if (type->layout == OSM_LAYOUT_FIXED_LIST)
        return at * type->width;
    return (int64_t)osm_load_bits((const char *)part->from->buffers[1] + at * type->width,
                                  (size_t)type->width);
}

static osm_status filter_lists(items *own, const struct ArrowSchema *schema, osm_packing_fn *filter) {
    const osm_packing *lists = own->parents;
    const osm_type type = osm_type_of(schema);
    if (type.layout == OSM_LAYOUT_LIST)
        OSM_TRY(osm_pack_offsets(lists, type.width, false));
    for (size_t i = 0; i < lists->part_count; i++) {
        const osm_part *part = &lists->parts[i];
        const bool is_used = part->to->length > 0;
        set_reach(own, i, 0, is_used ? first_item(part, &type, 0) : 0,
                  is_used ? first_item(part, &type, part->length) : 0);
    }
    OSM_TRY(open_selection(own));
    for (size_t i = 0; i < lists->part_count; i++) {
        const osm_part *part = &lists->parts[i];
        const int64_t shift = shift_of(&own->parts[i]);
        for (int64_t row = 0; (row = next_row(lists, part, row, true)) < part->length;) {
            const int64_t begin = first_item(part, &type, row);
            row = next_row(lists, part, row, false);
            osm_set_bits(own->selection->bits, shift + begin, shift + first_item(part, &type, row));
        }
    }
    return filter_items(own, schema->children[0], filter);
}

/* A dense union's selected rows of one type, one after another. */
typedef struct variant_cursor {
    int64_t row, entry; /* in the part, and in its result */
    int64_t item;
} variant_cursor;

static const variant_cursor before_first = {-1, -1};

static bool next_variant(const osm_packing *packing, const osm_part *part, int8_t id, variant_cursor *at) {
    while ((at->row = next_row(packing, part, at->row + 1, true)) < part->length) {
        at->entry++;
        if (((const int8_t *)part->from->buffers[0])[part->first + at->row] == id) {
            at->item =
                (int64_t)osm_load_bits((const char *)part->from->buffers[1] + 4 * (part->first + at->row), 4);
            return true;
        }
    }
    return false;
}

/* An item's new offset is its rank among those that are kept. Rows nearly always list them in order. */
static void renumber_variants(const items *own, size_t index, int8_t id) {
    const osm_part *part = &own->parents->parts[index], *child = &own->parts[index];
    const osm_selection *selection = own->selection;
    int64_t last = child->start - 1, rank = -1;
    for (variant_cursor at = before_first; next_variant(own->parents, part, id, &at);) {
        const int64_t place = shift_of(child) + at.item;
        if (place > last && osm_find_bit(selection->bits, last + 1, place, true) == place)
            rank++;
        else if (place != last)
            rank = osm_selected_before(own->parents->kernels, selection, place) - child->before;
        last = place;
        osm_store_bits((char *)part->to->buffers[1] + 4 * at.entry, (uint64_t)rank, 4);
    }
}

static osm_status filter_variant(items *own, const struct ArrowSchema *schema, int64_t child, int8_t id,
                                 osm_packing_fn *filter) {
    const osm_packing *unions = own->parents;
    for (size_t i = 0; i < unions->part_count; i++) {
        int64_t begin = INT64_MAX, end = 0;
        for (variant_cursor at = before_first; next_variant(unions, &unions->parts[i], id, &at);)
            begin = osm_min(begin, at.item), end = osm_max(end, at.item + 1);
        set_reach(own, i, child, osm_min(begin, end), end);
    }
    OSM_TRY(open_selection(own));
    for (size_t i = 0; i < unions->part_count; i++) {
        const int64_t shift = shift_of(&own->parts[i]);
        for (variant_cursor at = before_first; next_variant(unions, &unions->parts[i], id, &at);)
            osm_set_bits(own->selection->bits, shift + at.item, shift + at.item + 1);
    }
    OSM_TRY(filter_items(own, schema->children[child], filter));
    for (size_t i = 0; i < unions->part_count; i++)
        renumber_variants(own, i, id);
    return OSM_OK;
}

static osm_status filter_dense_union(items *own, const struct ArrowSchema *schema, osm_packing_fn *filter) {
    const osm_packing *unions = own->parents;
    int8_t ids[OSM_MOST_VARIANTS];
    osm_parse_type_ids(schema->format, ids);
    for (size_t i = 0; i < unions->part_count; i++)
        OSM_TRY(osm_add_buffer(unions->parts[i].to, 1, 4 * unions->parts[i].to->length));
    for (int64_t child = 0; child < schema->n_children; child++)
        OSM_TRY(filter_variant(own, schema, child, ids[child], filter));
    return OSM_OK;
}

/* Counted from the part's first row. */
static int64_t end_of_run(const osm_part *part, int64_t run, int64_t width) {
    const struct ArrowArray *ends = part->from->children[0];
    return (int64_t)osm_load_bits((const char *)ends->buffers[1] + (ends->offset + run) * width,
                                  (size_t)width) -
           part->first;
}

static int64_t run_with(const osm_part *part, int64_t row, int64_t width) {
    int64_t low = 0;
    for (int64_t high = part->from->children[0]->length - 1; low < high;) {
        const int64_t middle = (low + high) / 2;
        if (end_of_run(part, middle, width) > row)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Selects the runs that keep a row, and gives the result their new ends. */
static osm_status shorten_runs(const items *own, size_t index, int64_t width) {
    const osm_packing *packing = own->parents;
    const osm_part *part = &packing->parts[index], *values = &own->parts[index];
    struct ArrowArray *ends = part->to->children[0];
    OSM_TRY(osm_open_result(ends, 0, 2, 0, packing->memory));
    OSM_TRY(osm_add_buffer(ends, 1, osm_min(values->length, part->to->length) * width));
    for (int64_t place = values->start, row = 0, kept = 0; place < values->start + values->length; place++) {
        const int64_t end = osm_min(end_of_run(part, place - shift_of(values), width), part->length);
        const int64_t count =
            osm_count_bits_between(packing->selection->bits, part->start + row, part->start + end);
        row = end;
        if (count > 0) {
            osm_set_bits(own->selection->bits, place, place + 1);
            osm_store_bits((char *)ends->buffers[1] + ends->length++ * width, (uint64_t)(kept += count),
                           (size_t)width);
        }
    }
    return OSM_OK;
}

static osm_status filter_runs(items *own, const struct ArrowSchema *schema, osm_packing_fn *filter) {
    const int64_t width = osm_type_of(schema->children[0]).width;
    for (size_t i = 0; i < own->parents->part_count; i++) {
        const osm_part *part = &own->parents->parts[i];
        const bool is_used = part->to->length > 0;
        set_reach(own, i, 1, is_used ? run_with(part, 0, width) : 0,
                  is_used ? run_with(part, part->length - 1, width) + 1 : 0);
    }
    OSM_TRY(open_selection(own));
    for (size_t i = 0; i < own->parents->part_count; i++)
        OSM_TRY(shorten_runs(own, i, width));
    return filter_items(own, schema->children[1], filter);
}

osm_status osm_filter_children(const osm_packing *parents, const struct ArrowSchema *schema,
                               osm_packing_fn *filter) {
    osm_scratch parts;
    OSM_TRY(osm_scratch_acquire(parents->context, parents->part_count * sizeof(osm_part), &parts));
    items own = {parents, parts.memory};
    const osm_layout layout = osm_type_of(schema).layout;
    const osm_status status = layout == OSM_LAYOUT_STRUCT || layout == OSM_LAYOUT_SPARSE_UNION
                                  ? filter_fields(&own, schema, filter)
                              : layout == OSM_LAYOUT_DENSE_UNION ? filter_dense_union(&own, schema, filter)
                              : layout == OSM_LAYOUT_RUNS        ? filter_runs(&own, schema, filter)
                                                                 : filter_lists(&own, schema, filter);
    free(own.selection);
    osm_scratch_release(parents->context, &parts);
    return status;
}
