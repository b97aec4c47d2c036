#include "table/column.h"

#include <stdlib.h>
#include <string.h>

size_t osm_find_by_row(const void *structs, size_t size, size_t count, int64_t row) {
    size_t low = 0;
    for (size_t high = count; low + 1 < high;) {
        const size_t middle = (low + high) / 2;
        int64_t start;
        memcpy(&start, (const char *)structs + middle * size, sizeof start);
        *(start <= row ? &low : &high) = middle;
    }
    return low;
}

static const char *name_of(const struct ArrowSchema *field) {
    return field->name ? field->name : "";
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const osm_field_name *)a)->name, ((const osm_field_name *)b)->name);
}

/* Returns how many fields of a table have that name, up to 2, and one of them. */
static int search_table(const osm_column *table, const char *name, int64_t *field) {
    const osm_field_name key = {name}, *names = table->names, *end = names + table->schema.n_children;
    const osm_field_name *found = bsearch(&key, names, (size_t)(end - names), sizeof key, compare_names);
    if (!found)
        return 0;
    *field = found->field;
    return 1 + ((found > names && compare_names(found - 1, &key) == 0) ||
                (found + 1 < end && compare_names(found + 1, &key) == 0));
}

static osm_status descend(const osm_column *column, const char *name, osm_path *path) {
    const struct ArrowSchema *parent = path->schema;
    const bool has_fields = strcmp(parent->format, "+s") == 0;
    int64_t field = 0, count = has_fields && path->depth == 0 ? search_table(column, name, &field) : 0;
    for (int64_t i = 0; has_fields && path->depth > 0 && i < parent->n_children; i++)
        if (strcmp(name_of(parent->children[i]), name) == 0)
            field = i, count++;
    if (count > 1)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "several columns are named \"%s\"", name);
    if (count == 0)
        return path->depth == 0
                   ? OSM_FAIL(OSM_ERR_INDEX, "there is no column \"%s\"", name)
                   : OSM_FAIL(OSM_ERR_INDEX, "there is no field \"%s\" in \"%s\"", name, name_of(parent));
    path->fields[path->depth++] = (int32_t)field;
    path->schema = parent->children[field];
    return OSM_OK;
}

osm_status osm_find_path(const osm_operand *operand, osm_path *path) {
    path->depth = 0;
    path->schema = &operand->column->schema;
    if (operand->name)
        OSM_TRY(descend(operand->column, operand->name, path));
    for (const char *const *name = operand->subfields; name && *name; name++)
        OSM_TRY(descend(operand->column, *name, path));
    return OSM_OK;
}

osm_status osm_operand_schema(const osm_operand *operand, const struct ArrowSchema **schema) {
    osm_path path;
    if (!operand || !operand->column || !schema)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "operand, its column or schema is NULL; expected all three");
    OSM_TRY(osm_find_path(operand, &path));
    *schema = path.schema;
    return OSM_OK;
}

/* It takes over the schema only if it succeeds. */
static osm_status open_column(struct ArrowSchema *schema, osm_column **column) {
    OSM_TRY(osm_check_schema(schema));
    const size_t fields = (size_t)schema->n_children;
    *column = malloc(sizeof **column + fields * sizeof(osm_field_name));
    if (!*column)
        return OSM_FAIL_FOR_MEMORY();
    **column = (osm_column){1, *schema};
    for (size_t i = 0; i < fields; i++)
        (*column)->names[i] = (osm_field_name){name_of(schema->children[i]), (int64_t)i};
    qsort((*column)->names, fields, sizeof(osm_field_name), compare_names);
    schema->release = NULL;
    return OSM_OK;
}

/* Likewise. */
static osm_status append(osm_column *column, struct ArrowArray *array) {
    OSM_TRY(osm_check_array(&column->schema, array));
    if (array->length > ((int64_t)1 << 56) - column->length)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "the stream has more than 2^56 rows");
    if (column->piece_count == column->capacity) {
        osm_piece *grown = realloc(column->pieces, (2 * column->capacity + 1) * sizeof *grown);
        if (!grown)
            return OSM_FAIL_FOR_MEMORY();
        column->pieces = grown;
        column->capacity = 2 * column->capacity + 1;
    }
    osm_piece *piece = &column->pieces[column->piece_count++];
    piece->start = column->length;
    column->length += array->length;
    osm_move_array(array, &piece->array);
    return OSM_OK;
}

/* Releases what was not taken over, and hands the column out unless there was a failure. */
static osm_status finish(osm_status status, struct ArrowSchema *schema, struct ArrowArray *array,
                         osm_column *made, osm_column **column) {
    if (schema && schema->release)
        schema->release(schema);
    osm_release_array(array);
    if (status == OSM_OK && !column)
        status = OSM_FAIL(OSM_ERR_ARGUMENT, "column is NULL; expected a place for the result");
    if (status != OSM_OK)
        osm_column_release(made);
    if (column)
        *column = status == OSM_OK ? made : NULL;
    return status;
}

osm_status osm_column_from_array(struct ArrowSchema *schema, struct ArrowArray *array, osm_column **column) {
    osm_column *made = NULL;
    osm_status status = open_column(schema, &made);
    if (status == OSM_OK)
        status = append(made, array);
    return finish(status, schema, array, made, column);
}

static osm_status refuse_stream(struct ArrowArrayStream *stream, int code) {
    const char *reason = stream->get_last_error(stream);
    return OSM_FAIL(OSM_ERR_ARGUMENT, "the stream failed with error %d: %s", code,
                    reason ? reason : "it gives no reason");
}

static osm_status read_stream(struct ArrowArrayStream *stream, struct ArrowSchema *schema,
                              struct ArrowArray *array, osm_column **made) {
    if (!stream || !stream->release)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "the stream is missing, or was already used");
    int code = stream->get_schema(stream, schema);
    if (code != 0) {
        schema->release = NULL;
        return refuse_stream(stream, code);
    }
    OSM_TRY(open_column(schema, made));
    while ((code = stream->get_next(stream, array)) == 0 && array->release)
        OSM_TRY(append(*made, array));
    array->release = NULL;
    return code == 0 ? OSM_OK : refuse_stream(stream, code);
}

osm_status osm_column_from_stream(struct ArrowArrayStream *stream, osm_column **column) {
    struct ArrowSchema schema = {0};
    struct ArrowArray array = {0};
    osm_column *made = NULL;
    const osm_status status = read_stream(stream, &schema, &array, &made);
    if (stream && stream->release)
        stream->release(stream);
    return finish(status, &schema, &array, made, column);
}

int64_t osm_column_length(const osm_column *column) {
    return column ? column->length : 0;
}

const struct ArrowSchema *osm_column_schema(const osm_column *column) {
    return column ? &column->schema : NULL;
}

void osm_column_release(osm_column *column) {
    if (!column || atomic_fetch_sub(&column->references, 1) > 1)
        return;
    for (size_t i = 0; i < column->piece_count; i++)
        osm_release_array(&column->pieces[i].array);
    column->schema.release(&column->schema);
    free(column->pieces);
    free(column);
}
