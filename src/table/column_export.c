/* A consumer may move any child out of what it is given, so each exported struct is a shallow copy with a
 * reference to the column of its own. */
#include <errno.h>
#include <stdlib.h>

#include "table/column.h"

/* An exported struct's private data. Its dictionary comes after its children, and the pointers after that. */
typedef struct shared {
    osm_column *column;
    union {
        struct ArrowSchema schema;
        struct ArrowArray array;
    } parts[];
} shared;

static shared *share(osm_column *column, int64_t children) {
    shared *own = calloc(1, sizeof *own + (size_t)(children + 1) * (sizeof *own->parts + sizeof(void *)));
    if (own) {
        own->column = column;
        atomic_fetch_add(&column->references, 1);
    }
    return own;
}

static void unshare(shared *own) {
    osm_column_release(own->column);
    free(own);
}

static void release_schema(struct ArrowSchema *schema) {
    shared *own = schema->private_data;
    for (int64_t i = 0; i <= schema->n_children; i++)
        if (own->parts[i].schema.release)
            own->parts[i].schema.release(&own->parts[i].schema);
    schema->release = NULL;
    unshare(own);
}

static void release_array(struct ArrowArray *array) {
    shared *own = array->private_data;
    for (int64_t i = 0; i <= array->n_children; i++)
        osm_release_array(&own->parts[i].array);
    array->release = NULL;
    unshare(own);
}

static bool share_schema(osm_column *column, const struct ArrowSchema *from, struct ArrowSchema *to) {
    const int64_t n = from->n_children;
    shared *own = share(column, n);
    if (!own)
        return false;
    *to = (struct ArrowSchema){from->format,
                               from->name,
                               from->metadata,
                               from->flags,
                               n,
                               (struct ArrowSchema **)&own->parts[n + 1],
                               from->dictionary ? &own->parts[n].schema : NULL,
                               release_schema,
                               own};
    bool is_whole = !from->dictionary || share_schema(column, from->dictionary, to->dictionary);
    for (int64_t i = 0; i < n && is_whole; i++)
        is_whole = share_schema(column, from->children[i], to->children[i] = &own->parts[i].schema);
    if (!is_whole)
        release_schema(to);
    return is_whole;
}

static bool share_array(osm_column *column, const struct ArrowArray *from, struct ArrowArray *to) {
    const int64_t n = from->n_children;
    shared *own = share(column, n);
    if (!own)
        return false;
    *to = *from;
    to->children = (struct ArrowArray **)&own->parts[n + 1];
    to->dictionary = from->dictionary ? &own->parts[n].array : NULL;
    to->release = release_array;
    to->private_data = own;
    bool is_whole = !from->dictionary || share_array(column, from->dictionary, to->dictionary);
    for (int64_t i = 0; i < n && is_whole; i++)
        is_whole = share_array(column, from->children[i], to->children[i] = &own->parts[i].array);
    if (!is_whole)
        release_array(to);
    return is_whole;
}

osm_status osm_column_to_array(osm_column *column, struct ArrowSchema *schema, struct ArrowArray *array) {
    if (!column || !schema || !array)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "column, schema or array is NULL; expected all three");
    if (column->piece_count != 1)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "the column has %zu chunks; expected one, or an export as a stream",
                        column->piece_count);
    if (!share_schema(column, &column->schema, schema))
        return OSM_FAIL_FOR_MEMORY();
    if (share_array(column, &column->pieces[0].array, array))
        return OSM_OK;
    release_schema(schema);
    return OSM_FAIL_FOR_MEMORY();
}

typedef struct reader {
    osm_column *column;
    size_t next;
} reader;

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema) {
    const reader *r = stream->private_data;
    return share_schema(r->column, &r->column->schema, schema) ? 0 : ENOMEM;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *array) {
    reader *r = stream->private_data;
    *array = (struct ArrowArray){0};
    if (r->next == r->column->piece_count)
        return 0;
    return share_array(r->column, &r->column->pieces[r->next++].array, array) ? 0 : ENOMEM;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    (void)stream;
    return "out of memory";
}

static void release_stream(struct ArrowArrayStream *stream) {
    reader *r = stream->private_data;
    stream->release = NULL;
    osm_column_release(r->column);
    free(r);
}

osm_status osm_column_to_stream(osm_column *column, struct ArrowArrayStream *stream) {
    if (!column || !stream)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "column or stream is NULL; expected both");
    reader *r = malloc(sizeof *r);
    if (!r)
        return OSM_FAIL_FOR_MEMORY();
    *r = (reader){column};
    atomic_fetch_add(&column->references, 1);
    *stream = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, r};
    return OSM_OK;
}
