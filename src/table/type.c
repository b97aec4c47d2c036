#include "table/type.h"

#include <stdlib.h>
#include <string.h>

#include "core/error.h"

enum {
    SECONDS_PER_DAY = 86400
};

static const struct {
    char format[8];
    osm_layout layout;
    int width;
    osm_reading reading;
    osm_dtype dtype;
} fixed_formats[] = {
    {"g", OSM_LAYOUT_FIXED, 8, OSM_READ_DTYPE, OSM_FP64},
    {"f", OSM_LAYOUT_FIXED, 4, OSM_READ_DTYPE, OSM_FP32},
    {"e", OSM_LAYOUT_FIXED, 2, OSM_READ_DTYPE, OSM_FP16},
    {"l", OSM_LAYOUT_FIXED, 8, OSM_READ_DTYPE, OSM_INT64},
    {"i", OSM_LAYOUT_FIXED, 4, OSM_READ_DTYPE, OSM_INT32},
    {"s", OSM_LAYOUT_FIXED, 2, OSM_READ_DTYPE, OSM_INT16},
    {"c", OSM_LAYOUT_FIXED, 1, OSM_READ_DTYPE, OSM_INT8},
    {"L", OSM_LAYOUT_FIXED, 8, OSM_READ_DTYPE, OSM_UINT64},
    {"I", OSM_LAYOUT_FIXED, 4, OSM_READ_DTYPE, OSM_UINT32},
    {"S", OSM_LAYOUT_FIXED, 2, OSM_READ_DTYPE, OSM_UINT16},
    {"C", OSM_LAYOUT_FIXED, 1, OSM_READ_DTYPE, OSM_UINT8},
    {"b", OSM_LAYOUT_BITS, 0, OSM_READ_DTYPE, OSM_BOOL},
    {"n", OSM_LAYOUT_NULL},
    {"u", OSM_LAYOUT_BYTES, 4, OSM_READ_TEXT},
    {"z", OSM_LAYOUT_BYTES, 4, OSM_READ_TEXT},
    {"U", OSM_LAYOUT_BYTES, 8, OSM_READ_TEXT},
    {"Z", OSM_LAYOUT_BYTES, 8, OSM_READ_TEXT},
    {"vu", OSM_LAYOUT_VIEWS, 16, OSM_READ_TEXT},
    {"vz", OSM_LAYOUT_VIEWS, 16, OSM_READ_TEXT},
    {"+s", OSM_LAYOUT_STRUCT},
    {"+l", OSM_LAYOUT_LIST, 4},
    {"+L", OSM_LAYOUT_LIST, 8},
    {"+m", OSM_LAYOUT_LIST, 4},
    {"+r", OSM_LAYOUT_RUNS},
    {"+vl", OSM_LAYOUT_LIST_VIEWS, 4},
    {"+vL", OSM_LAYOUT_LIST_VIEWS, 8},
    {"tiM", OSM_LAYOUT_FIXED, 4}, /* intervals */
    {"tiD", OSM_LAYOUT_FIXED, 8},
    {"tin", OSM_LAYOUT_FIXED, 16},
    {"_pli128", OSM_LAYOUT_FIXED, 16}, /* Polars' own integers */
    {"_plu128", OSM_LAYOUT_FIXED, 16},
};

/* "tdD", "ttu", "tDs", "tsn:UTC" and so on. */
static bool parse_time(const char *format, osm_type *type) {
    static const char units[] = "Dsmun";
    static const int parts[] = {1, 1, 1000, 1000000, 1000000000};
    const char kind = format[1], *unit = kind && format[2] ? strchr(units, format[2]) : NULL;
    if (!unit || !strchr("dtDs", kind) || format[3] != (kind == 's' ? ':' : '\0'))
        return false;
    const bool is_narrow = *unit == 'D' || (kind == 't' && (*unit == 's' || *unit == 'm'));
    const osm_meaning meaning = kind == 't'                ? OSM_TIME_OF_DAY
                                : kind == 'D'              ? OSM_DURATION
                                : kind == 's' && format[4] ? OSM_ZONED_INSTANT
                                                           : OSM_INSTANT;
    *type = (osm_type){OSM_LAYOUT_FIXED,
                       is_narrow ? 4 : 8,
                       OSM_READ_DTYPE,
                       is_narrow ? OSM_INT32 : OSM_INT64,
                       {meaning, {*unit == 'D' ? SECONDS_PER_DAY : 1, parts[unit - units]}}};
    return *unit != 'D' || kind == 'd';
}

/* "digits,places" or "digits,places,bits". Up to 18 digits, the first 8 bytes hold the whole value. */
static bool parse_decimal(const char *text, osm_type *type) {
    char *end = NULL;
    const long digits = strtol(text, &end, 10);
    if (*end != ',')
        return false;
    const long places = strtol(end + 1, &end, 10), bits = *end == ',' ? strtol(end + 1, &end, 10) : 128;
    *type = (osm_type){OSM_LAYOUT_FIXED, bits / 8, .measure.step = {1, 1}};
    if (digits <= 38 && places >= -38 && places <= 38) {
        type->reading = digits <= 18 || bits <= 64 ? OSM_READ_DTYPE : OSM_READ_INT128;
        type->dtype = bits == 32 ? OSM_INT32 : OSM_INT64;
        type->measure = osm_decimal_measure((int)places);
    }
    return *end == '\0' && (bits == 32 || bits == 64 || bits == 128 || bits == 256);
}

static bool parse_width(const char *text, osm_layout layout, osm_reading reading, osm_type *type) {
    char *end = NULL;
    *type = (osm_type){layout, strtol(text, &end, 10), reading, .measure.step = {1, 1}};
    return end != text && *end == '\0' && type->width >= 0 && type->width <= INT32_MAX;
}

int osm_parse_type_ids(const char *format, int8_t *ids) {
    int count = 0;
    for (const char *next = format + strlen("+ud:"); *next;) {
        char *end = NULL;
        const long id = strtol(next, &end, 10);
        if (end == next || id < 0 || id >= OSM_MOST_VARIANTS || count == OSM_MOST_VARIANTS ||
            (*end && *end != ','))
            return -1;
        ids[count++] = (int8_t)id;
        next = end + (*end == ',');
    }
    return count;
}

bool osm_parse_type(const char *format, osm_type *type) {
    *type = (osm_type){.measure.step = {1, 1}};
    for (size_t i = 0; i < OSM_LENGTH(fixed_formats); i++) {
        if (format[0] == fixed_formats[i].format[0] && strcmp(format, fixed_formats[i].format) == 0) {
            type->layout = fixed_formats[i].layout;
            type->width = fixed_formats[i].width;
            type->reading = fixed_formats[i].reading;
            type->dtype = fixed_formats[i].dtype;
            return true;
        }
    }
    if (strncmp(format, "w:", 2) == 0)
        return parse_width(format + 2, OSM_LAYOUT_FIXED, OSM_READ_TEXT, type);
    if (strncmp(format, "+w:", 3) == 0)
        return parse_width(format + 3, OSM_LAYOUT_FIXED_LIST, OSM_READ_NEVER, type);
    if (strncmp(format, "+ud:", 4) == 0 || strncmp(format, "+us:", 4) == 0) {
        int8_t ids[OSM_MOST_VARIANTS];
        type->layout = format[2] == 'd' ? OSM_LAYOUT_DENSE_UNION : OSM_LAYOUT_SPARSE_UNION;
        return (type->width = osm_parse_type_ids(format, ids)) >= 0;
    }
    if (strncmp(format, "d:", 2) == 0)
        return parse_decimal(format + 2, type);
    return format[0] == 't' && parse_time(format, type);
}

/* A fault is told by the name of the outermost field that has one. */
static const char *name_within(const char *outer, const struct ArrowSchema *schema) {
    return outer[0] || !schema || !schema->name ? outer : schema->name;
}

static int64_t count_children(const osm_type *type, const struct ArrowSchema *schema) {
    switch (type->layout) {
    case OSM_LAYOUT_STRUCT: return osm_max(schema->n_children, 0);
    case OSM_LAYOUT_SPARSE_UNION:
    case OSM_LAYOUT_DENSE_UNION: return type->width;
    case OSM_LAYOUT_RUNS: return 2;
    default: return type->layout > OSM_LAYOUT_STRUCT;
    }
}

static osm_status check_schema(const struct ArrowSchema *schema, const char *outer, int depth) {
    const char *name = name_within(outer, schema);
    osm_type type;
    if (!schema || !schema->release || !schema->format)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "the schema of column \"%s\" is missing, or was already used",
                        name);
    if (depth > OSM_MOST_DEPTH)
        return OSM_FAIL(OSM_ERR_DTYPE, "column \"%s\" nests more than %d types", name, OSM_MOST_DEPTH);
    if (!osm_parse_type(schema->format, &type))
        return OSM_FAIL(OSM_ERR_DTYPE, "column \"%s\" has the format \"%s\", which is no Arrow type", name,
                        schema->format);
    const int64_t children = count_children(&type, schema);
    const bool has_codes = osm_dtype_in(type.dtype, OSM_SET_SIGNED | OSM_SET_UNSIGNED) && !schema->format[1];
    if (schema->n_children != children || (children > 0 && !schema->children) ||
        (schema->dictionary && !has_codes))
        return OSM_FAIL(OSM_ERR_ARGUMENT, "the schema of column \"%s\" does not fit its format \"%s\"", name,
                        schema->format);
    for (int64_t i = 0; i < children; i++)
        OSM_TRY(check_schema(schema->children[i], name, depth + 1));
    if (type.layout == OSM_LAYOUT_RUNS && !strchr("sil", schema->children[0]->format[0]))
        return OSM_FAIL(OSM_ERR_ARGUMENT, "the run ends of column \"%s\" are not signed integers", name);
    return schema->dictionary ? check_schema(schema->dictionary, name, depth + 1) : OSM_OK;
}

osm_status osm_check_schema(const struct ArrowSchema *schema) {
    return check_schema(schema, "", 0);
}

static bool has_its_buffers(const osm_type *type, const struct ArrowArray *array) {
    static const int counts[] = {
        [OSM_LAYOUT_BITS] = 2,        [OSM_LAYOUT_FIXED] = 2,      [OSM_LAYOUT_BYTES] = 3,
        [OSM_LAYOUT_VIEWS] = 3,       [OSM_LAYOUT_STRUCT] = 1,     [OSM_LAYOUT_LIST] = 2,
        [OSM_LAYOUT_FIXED_LIST] = 1,  [OSM_LAYOUT_LIST_VIEWS] = 3, [OSM_LAYOUT_SPARSE_UNION] = 1,
        [OSM_LAYOUT_DENSE_UNION] = 2, [OSM_LAYOUT_RUNS] = 0};
    const int count = counts[type->layout];
    if (count == 0)
        return true;
    if (!array->buffers || array->n_buffers < count ||
        (array->n_buffers > count && type->layout != OSM_LAYOUT_VIEWS))
        return false;
    const bool needs_values = count > 1 && (type->width > 0 || type->layout == OSM_LAYOUT_BITS);
    return array->length == 0 ||
           (((array->null_count <= 0 && osm_has_validity(type->layout)) || array->buffers[0]) &&
            (!needs_values || array->buffers[1]) &&
            (type->layout != OSM_LAYOUT_LIST_VIEWS || array->buffers[2]));
}

static osm_status check_array(const struct ArrowSchema *schema, const struct ArrowArray *array,
                              const char *outer, osm_int128 least_length) {
    const char *name = name_within(outer, schema);
    const osm_type type = osm_type_of(schema);
    if (!array || !array->release)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "the data of column \"%s\" is missing, or was already used", name);
    const osm_int128 end = (osm_int128)array->offset + array->length;
    if (array->length < least_length || array->offset < 0 || end > (osm_int128)1 << 56 ||
        array->n_children != schema->n_children || (array->n_children > 0 && !array->children) ||
        !has_its_buffers(&type, array))
        return OSM_FAIL(OSM_ERR_ARGUMENT,
                        "the length, buffers or children of column \"%s\" do not fit its format \"%s\"", name,
                        schema->format);
    const int64_t items = type.layout == OSM_LAYOUT_FIXED_LIST
                              ? type.width
                              : type.layout == OSM_LAYOUT_STRUCT || type.layout == OSM_LAYOUT_SPARSE_UNION;
    for (int64_t i = 0; i < array->n_children; i++)
        OSM_TRY(
            check_array(schema->children[i], array->children[i], name, array->length > 0 ? end * items : 0));
    if (type.layout == OSM_LAYOUT_RUNS && (array->children[1]->length < array->children[0]->length ||
                                           (array->length > 0 && array->children[0]->length == 0)))
        return OSM_FAIL(OSM_ERR_ARGUMENT, "column \"%s\" has too few runs or values", name);
    return schema->dictionary ? check_array(schema->dictionary, array->dictionary, name, 0) : OSM_OK;
}

osm_status osm_check_array(const struct ArrowSchema *schema, const struct ArrowArray *array) {
    return check_array(schema, array, "", 0);
}
