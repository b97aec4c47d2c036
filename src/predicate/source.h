/* A predicate's operand, whether tensor or column, as stretches of rows that lie in one array. */
#ifndef OSM_PREDICATE_SOURCE_H
#define OSM_PREDICATE_SOURCE_H

#include "core/view.h"
#include "predicate/literal.h"
#include "predicate/set.h"
#include "table/column.h"

typedef struct osm_source {
    const osm_operand *operand;
    const char *name;
    int64_t rows;
    osm_path path;        /* of a column */
    osm_type type;        /* of the values, which may be in a dictionary */
    osm_type codes;       /* its dtype is OSM_NO_DTYPE if there is no dictionary */
    osm_view view, nulls; /* of a tensor, merged */
} osm_source;

/* Rows from one on. */
typedef struct osm_stretch {
    const osm_source *source;
    const osm_type *type;                   /* the source's type, or its codes */
    const struct ArrowArray *array, *table; /* NULL for a tensor, and the second for a dictionary's entries */
    int64_t first, table_first;             /* in the buffers, or a tensor's position */
    int64_t length;
    size_t piece;
} osm_stretch;

/* One value. */
typedef struct osm_cell {
    bool is_null;
    osm_quantity quantity;
    osm_text text;
} osm_cell;

osm_status osm_source_open(osm_source *source, const osm_operand *operand);

OSM_INLINE bool osm_has_nat(const osm_source *source) {
    return !source->operand->column && osm_is_time(source->type.measure.meaning);
}

/* Whether its rows are elements of its dtype. */
OSM_INLINE bool osm_lies_as_dtype(const osm_source *source) {
    return source->type.layout == OSM_LAYOUT_FIXED && source->type.reading == OSM_READ_DTYPE &&
           source->codes.dtype == OSM_NO_DTYPE;
}

osm_stretch osm_stretch_at(const osm_source *source, int64_t row);

/* The entries of the dictionary that a stretch of codes has. */
osm_stretch osm_dictionary_of(const osm_stretch *codes);

/* For n up to OSM_BLOCK_ROWS. False, with `valid` untouched, if no row can be null. A dictionary's own nulls
 * are not seen. */
bool osm_read_validity(const osm_kernels *kernels, const osm_stretch *stretch, int64_t n, uint64_t *valid);

/* For values that are read as a dtype, from bytes. They start at position *first of the result, which is
 * `space` or the source's own. */
const osm_view *osm_view_values(const osm_stretch *stretch, osm_view *space, int64_t *first);

/* Of a row that is not null itself. */
osm_cell osm_cell_at(const osm_stretch *stretch, int64_t row);

/* Likewise, for a stretch whose type is read as text. */
OSM_INLINE osm_text osm_text_at(const osm_stretch *stretch, int64_t row) {
    const size_t width = (size_t)stretch->type->width;
    const char *const *buffers = (const char *const *)stretch->array->buffers;
    const char *entry = width > 0 ? buffers[1] + (size_t)(stretch->first + row) * width : "";
    if (stretch->type->layout == OSM_LAYOUT_FIXED)
        return (osm_text){entry, width};
    if (stretch->type->layout == OSM_LAYOUT_VIEWS) {
        const size_t length = osm_load_bits(entry, 4);
        return (osm_text){length <= OSM_INLINE_BYTES
                              ? entry + 4
                              : buffers[2 + osm_load_bits(entry + 8, 4)] + osm_load_bits(entry + 12, 4),
                          length};
    }
    const size_t begin = width == 4 ? osm_load_bits(entry, 4) : osm_load_bits(entry, 8),
                 end = width == 4 ? osm_load_bits(entry + 4, 4) : osm_load_bits(entry + 8, 8);
    return (osm_text){buffers[2] ? buffers[2] + begin : "", end - begin};
}

/* By their bytes, which for UTF-8 is by code points. */
OSM_INLINE unsigned osm_relation_of_texts(osm_text a, osm_text b) {
    const int64_t order = 2 * (int64_t)memcmp(a.bytes, b.bytes, a.length < b.length ? a.length : b.length) +
                          (a.length > b.length) - (a.length < b.length);
    return (unsigned)((order < 0) * OSM_LESS + (order == 0) * OSM_EQUAL + (order > 0) * OSM_GREATER);
}

#endif
