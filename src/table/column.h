/* Arrow data that the library has taken over. */
#ifndef OSM_TABLE_COLUMN_H
#define OSM_TABLE_COLUMN_H

#include <stdatomic.h>

#include "core/error.h"
#include "table/type.h"

typedef struct osm_piece {
    int64_t start; /* its first row, in the column */
    struct ArrowArray array;
} osm_piece;

typedef struct osm_field_name {
    const char *name;
    int64_t field;
} osm_field_name;

struct osm_column {
    atomic_size_t references; /* the caller's, and one for each struct exported */
    struct ArrowSchema schema;
    int64_t length;
    size_t piece_count, capacity;
    osm_piece *pieces;
    osm_field_name names[]; /* of the schema's children, in order, so that a wide table is searched quickly */
};

#define OSM_FAIL_FOR_MEMORY() OSM_FAIL(OSM_ERR_NO_MEMORY, "out of memory")

/* Unless it is NULL, or has been released or moved. */
OSM_INLINE void osm_release_array(struct ArrowArray *array) {
    if (array && array->release)
        array->release(array);
}

OSM_INLINE void osm_move_array(struct ArrowArray *from, struct ArrowArray *to) {
    *to = *from;
    from->release = NULL;
}

/* NULL if no row is null. For a layout that has validity. */
OSM_INLINE const void *osm_validity(const struct ArrowArray *array) {
    return array->null_count == 0 ? NULL : array->buffers[0];
}

/* From a column down to an operand's values: the index of the field at each level. */
typedef struct osm_path {
    int depth;
    int32_t fields[OSM_MOST_DEPTH];
    const struct ArrowSchema *schema; /* at its end */
} osm_path;

osm_status osm_find_path(const osm_operand *operand, osm_path *path);

/* Among `count` structs of `size` bytes that begin with their first row, the last that starts by `row`. */
size_t osm_find_by_row(const void *structs, size_t size, size_t count, int64_t row);

#endif
