/* What an Arrow format string says about how values lie, and what they mean. */
#ifndef OSM_TABLE_TYPE_H
#define OSM_TABLE_TYPE_H

#include "opsmith/arrow.h"
#include "table/measure.h"

typedef enum osm_layout {
    OSM_LAYOUT_NULL,
    OSM_LAYOUT_BITS,
    OSM_LAYOUT_FIXED, /* a dictionary's codes too */
    OSM_LAYOUT_BYTES, /* behind offsets */
    OSM_LAYOUT_VIEWS,
    OSM_LAYOUT_STRUCT,
    OSM_LAYOUT_LIST, /* a map too */
    OSM_LAYOUT_FIXED_LIST,
    OSM_LAYOUT_LIST_VIEWS,
    OSM_LAYOUT_SPARSE_UNION,
    OSM_LAYOUT_DENSE_UNION,
    OSM_LAYOUT_RUNS /* run-end encoding */
} osm_layout;

enum {
    OSM_MOST_DEPTH = 64,
    OSM_MOST_VARIANTS = 128,
    OSM_VIEW_BYTES = 16,
    OSM_INLINE_BYTES = 12 /* a longer string lies in a buffer, whose index and offset end its view */
};

/* Whether buffer 0 is a validity bitmap. */
OSM_INLINE bool osm_has_validity(osm_layout layout) {
    return layout != OSM_LAYOUT_NULL && layout < OSM_LAYOUT_SPARSE_UNION;
}

/* How a predicate reads a value. */
typedef enum osm_reading {
    OSM_READ_NEVER,
    OSM_READ_DTYPE,  /* from its first bytes */
    OSM_READ_INT128, /* the same, as an osm_int128 */
    OSM_READ_TEXT
} osm_reading;

typedef struct osm_type {
    osm_layout layout;
    int64_t width; /* bytes per value or offset, items in a fixed list, or a union's variants */
    osm_reading reading;
    osm_dtype dtype;
    osm_measure measure;
} osm_type;

/* False if the format is not one that can be filtered. */
bool osm_parse_type(const char *format, osm_type *type);

/* The type id of each of a union's children. Returns how many there are, or -1 if the format is malformed. */
int osm_parse_type_ids(const char *format, int8_t *ids);

/* For a schema that osm_check_schema has passed. */
OSM_INLINE osm_type osm_type_of(const struct ArrowSchema *schema) {
    osm_type type;
    osm_parse_type(schema->format, &type);
    return type;
}

/* Both go through all the children. An array's structure is checked, but its buffers are trusted. */
osm_status osm_check_schema(const struct ArrowSchema *schema);
osm_status osm_check_array(const struct ArrowSchema *schema, const struct ArrowArray *array);

#endif
