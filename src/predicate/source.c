#include "predicate/source.h"

#include "engine/bitmap.h"
#include "engine/iterator.h"

static osm_status check_host_tensor(const char *name, const osm_tensor *tensor, uint64_t dtypes,
                                    osm_extent *extent) {
    if (!tensor)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "%s is NULL; expected a tensor", name);
    if (!osm_dtype_in(tensor->dtype, dtypes))
        return osm_refuse_dtype(name, tensor->dtype, dtypes);
    if (tensor->device.type != OSM_DEVICE_CPU)
        return OSM_FAIL(OSM_ERR_UNSUPPORTED, "%s is not on the CPU, which alone has subsets", name);
    OSM_TRY(osm_tensor_measure(name, tensor, extent));
    return osm_tensor_check_data(name, tensor, extent);
}

static void view_merged(osm_view *view, const osm_tensor *tensor, osm_dtype dtype) {
    osm_view_of(view, tensor);
    view->dtype = dtype;
    view->width = osm_width(dtype);
    if (view->count > 0 && view->rank != 1)
        osm_views_merge(&view, 1);
}

static osm_status open_tensor(osm_source *source, const osm_operand *operand) {
    osm_extent extent = {0};
    OSM_TRY(check_host_tensor(source->name, operand->tensor,
                              operand->unaligned != OSM_NO_DTYPE ? 1 << OSM_UINT8 : OSM_SET_ALL, &extent));
    const osm_dtype dtype = operand->unaligned != OSM_NO_DTYPE ? operand->unaligned : operand->tensor->dtype;
    const uint64_t dtypes = osm_is_time(operand->unit.meaning) ? 1 << OSM_INT64 : OSM_SET_REAL;
    if (!osm_dtype_in(dtype, dtypes))
        return osm_refuse_dtype(source->name, dtype, dtypes);
    source->rows = extent.count;
    source->type = (osm_type){OSM_LAYOUT_FIXED, osm_width(dtype), OSM_READ_DTYPE, dtype};
    OSM_TRY(osm_measure_of(operand->unit, &source->type.measure));
    if (operand->unit.meaning == OSM_EXACT)
        source->type.measure.meaning = OSM_PLAIN;
    view_merged(&source->view, operand->tensor, dtype);
    if (!operand->nulls)
        return OSM_OK;
    OSM_TRY(check_host_tensor("nulls", operand->nulls, OSM_SET_BOOL, &extent));
    if (!osm_same_shape(operand->nulls, operand->tensor))
        return OSM_FAIL(OSM_ERR_ARGUMENT, "nulls has shape %s; expected %s's %s",
                        OSM_SHAPE_TEXT(operand->nulls), source->name, OSM_SHAPE_TEXT(operand->tensor));
    view_merged(&source->nulls, operand->nulls, OSM_BOOL);
    return OSM_OK;
}

osm_status osm_source_open(osm_source *source, const osm_operand *operand) {
    source->operand = operand;
    source->name = operand->name ? operand->name : "the column";
    source->codes.dtype = OSM_NO_DTYPE;
    if (!operand->column)
        return open_tensor(source, operand);
    OSM_TRY(osm_find_path(operand, &source->path));
    const struct ArrowSchema *schema = source->path.schema;
    if (schema->name && schema->name[0])
        source->name = schema->name;
    source->rows = operand->column->length;
    source->type = osm_type_of(schema->dictionary ? schema->dictionary : schema);
    if (schema->dictionary)
        source->codes = osm_type_of(schema);
    if (schema->dictionary && schema->dictionary->dictionary)
        return OSM_FAIL(OSM_ERR_DTYPE, "%s has a dictionary of dictionaries, which cannot be tested",
                        source->name);
    if (source->type.layout != OSM_LAYOUT_NULL && !osm_has_validity(source->type.layout))
        return OSM_FAIL(OSM_ERR_DTYPE, "%s is a union or is run-end encoded, and cannot be tested",
                        source->name);
    return OSM_OK;
}

osm_stretch osm_stretch_at(const osm_source *source, int64_t row) {
    const osm_column *column = source->operand->column;
    osm_stretch stretch = {source, source->codes.dtype != OSM_NO_DTYPE ? &source->codes : &source->type,
                           .first = row, .length = source->rows - row};
    if (!column)
        return stretch;
    stretch.piece = osm_find_by_row(column->pieces, sizeof *column->pieces, column->piece_count, row);
    const osm_piece *piece = &column->pieces[stretch.piece];
    stretch.table = stretch.array = &piece->array;
    stretch.table_first = stretch.first = row - piece->start + piece->array.offset;
    stretch.length = piece->start + piece->array.length - row;
    for (int level = 0; level < source->path.depth; level++) {
        stretch.array = stretch.array->children[source->path.fields[level]];
        stretch.first += stretch.array->offset;
    }
    return stretch;
}

osm_stretch osm_dictionary_of(const osm_stretch *codes) {
    const struct ArrowArray *entries = codes->array->dictionary; // NOLINT: a tensor has no codes
    return (osm_stretch){codes->source, &codes->source->type, entries, .first = entries->offset,
                         .length = entries->length};
}

bool osm_read_validity(const osm_kernels *kernels, const osm_stretch *stretch, int64_t n, uint64_t *valid) {
    if (!stretch->array) {
        if (!stretch->source->operand->nulls)
            return false;
        osm_block flags;
        _Static_assert((int)OSM_BLOCK_ROWS <= (int)OSM_BLOCK_BYTES, "a block has a byte for each row");
        osm_gather_range(kernels, &stretch->source->nulls, stretch->first, n, flags.bytes);
        kernels->compare_to_bits[OSM_BOOL]((size_t)n, flags.bytes, &(osm_predicate){0}, valid);
        return true;
    }
    if (stretch->type->layout == OSM_LAYOUT_NULL) {
        memset(valid, 0, (size_t)osm_words(n) * sizeof *valid);
        return true;
    }
    bool has_nulls = false;
    const struct ArrowArray *array = stretch->table ? stretch->table : stretch->array;
    int64_t first = stretch->table ? stretch->table_first : stretch->first;
    for (const int32_t *field = stretch->source->path.fields;; field++) { /* a null struct has null fields */
        if (osm_validity(array)) {
            uint64_t also[OSM_BLOCK_WORDS];
            osm_read_bits(osm_validity(array), first, n, has_nulls ? also : valid);
            for (int64_t i = 0; has_nulls && i < osm_words(n); i++)
                valid[i] &= also[i];
            has_nulls = true;
        }
        if (array == stretch->array)
            return has_nulls;
        array = array->children[*field];
        first += array->offset;
    }
}

const osm_view *osm_view_values(const osm_stretch *stretch, osm_view *space, int64_t *first) {
    *first = stretch->array ? 0 : stretch->first;
    if (!stretch->array)
        return &stretch->source->view;
    space->data = (char *)stretch->array->buffers[1] + stretch->first * stretch->type->width;
    space->dtype = stretch->type->dtype;
    space->width = osm_width(space->dtype);
    space->rank = 1;
    space->streams = space->is_constant = false;
    space->selection = NULL;
    space->count = space->shape[0] = stretch->length;
    space->strides[0] = stretch->type->width;
    return space;
}

static osm_quantity quantity_at(const char *element, osm_dtype dtype) {
    if (osm_dtype_in(dtype, OSM_SET_FLOAT))
        return (osm_quantity){true, dtype == OSM_FP64 ? osm_load_fp64(element)
                                                      : (double)osm_load_as_fp32(element, dtype)};
    const uint64_t bits = osm_load_bits(element, (size_t)osm_width(dtype));
    const int spare = 64 - 8 * osm_width(dtype);
    if (osm_dtype_in(dtype, OSM_SET_SIGNED))
        return (osm_quantity){.integer = (int64_t)(bits << spare) >> spare};
    return (osm_quantity){.integer = dtype == OSM_BOOL ? bits != 0 : bits};
}

osm_cell osm_cell_at(const osm_stretch *stretch, int64_t row) {
    const osm_type *type = stretch->type;
    osm_cell cell = {0};
    if (type->reading == OSM_READ_TEXT) {
        cell.text = osm_text_at(stretch, row);
        return cell;
    }
    if (type->layout == OSM_LAYOUT_BITS) {
        cell.quantity.integer = osm_bit(stretch->array->buffers[1], stretch->first + row);
        return cell;
    }
    const osm_view *view = &stretch->source->view;
    const char *element =
        stretch->array ? (const char *)stretch->array->buffers[1] + (stretch->first + row) * type->width
                       : view->data + osm_view_offset(view, stretch->first + row);
    if (type->reading == OSM_READ_INT128)
        memcpy(&cell.quantity.integer, element, sizeof cell.quantity.integer);
    else
        cell.quantity = quantity_at(element, type->dtype);
    if (osm_has_nat(stretch->source) && cell.quantity.integer == INT64_MIN)
        cell.quantity = (osm_quantity){true, NAN};
    if (type != &stretch->source->codes)
        return cell;
    const osm_stretch entries = osm_dictionary_of(stretch);
    const int64_t code = (int64_t)cell.quantity.integer;
    const void *valid = osm_validity(entries.array);
    if (code < 0 || code >= entries.length || (valid && !osm_bit(valid, entries.first + code)))
        return (osm_cell){.is_null = true};
    return osm_cell_at(&entries, code);
}
