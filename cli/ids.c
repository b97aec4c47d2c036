#include "cli/ids.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "check/base/files.h"
#include "check/base/parse_json.h"

void cli_add_ids(cli_ids *ids, int64_t first, int64_t last) {
    if (ids->count == ids->capacity)
        ids->ranges = chk_resize(ids->ranges, ids->capacity = 2 * ids->capacity + 8, sizeof *ids->ranges);
    ids->ranges[ids->count++] = (cli_id_range){first, last};
    ids->given = true;
    ids->sorted = false;
}

static int by_first(const void *a_pointer, const void *b_pointer) {
    const cli_id_range *a = a_pointer, *b = b_pointer;
    return (a->first > b->first) - (a->first < b->first);
}

static int against_range(const void *id_pointer, const void *range_pointer) {
    const int64_t id = *(const int64_t *)id_pointer;
    const cli_id_range *range = range_pointer;
    return (id > range->last) - (id < range->first);
}

static void sort_and_join(cli_ids *ids) {
    qsort(ids->ranges, ids->count, sizeof *ids->ranges, by_first);
    size_t last = 0;
    for (size_t i = 1; i < ids->count; i++) {
        if (ids->ranges[i].first > ids->ranges[last].last &&
            ids->ranges[i].first - 1 > ids->ranges[last].last)
            ids->ranges[++last] = ids->ranges[i];
        else
            ids->ranges[last].last = chk_max(ids->ranges[last].last, ids->ranges[i].last);
    }
    ids->count = last + 1;
    ids->sorted = true;
}

bool cli_has_id(cli_ids *ids, int64_t id) {
    if (ids->count == 0)
        return false;
    if (!ids->sorted)
        sort_and_join(ids);
    return bsearch(&id, ids->ranges, ids->count, sizeof *ids->ranges, against_range) != NULL;
}

chk_text cli_ids_text(cli_ids *ids) {
    enum {
        LONG_ENOUGH = 200
    };
    chk_text text = {""};
    uint64_t more = 0;
    if (ids->count > 0)
        sort_and_join(ids);
    for (size_t i = 0; i < ids->count; i++) {
        const cli_id_range range = ids->ranges[i];
        if (strlen(text.text) >= LONG_ENOUGH) {
            more += (uint64_t)range.last - (uint64_t)range.first + 1;
            continue;
        }
        chk_append(&text, "%s%" PRId64, i > 0 ? "," : "", range.first);
        if (range.last > range.first)
            chk_append(&text, "-%" PRId64, range.last);
    }
    if (more > 0)
        chk_append(&text, " and %" PRIu64 " more", more);
    return text;
}

bool cli_read_ids(const char *value, void *destination) {
    do {
        int64_t first = 0, last = 0;
        if (!cli_take_integer(&value, &first))
            return false;
        last = first;
        if (cli_take_char(&value, '-') && (!cli_take_integer(&value, &last) || last < first))
            return false;
        cli_add_ids(destination, first, last);
    } while (cli_take_char(&value, ','));
    return *value == '\0';
}

/* A bound beyond 64 bits stands for the farthest id. */
static bool read_json_id(json_object *value, int64_t *id) {
    const double real = json_object_is_type(value, json_type_double) ? json_object_get_double(value) : 0;
    const bool is_beyond = fabs(real) >= 0x1p63;
    *id = !is_beyond ? json_object_get_int64(value) : real > 0 ? INT64_MAX : INT64_MIN;
    return is_beyond || json_object_is_type(value, json_type_int);
}

static bool add_json_item(cli_ids *ids, json_object *item) {
    const bool is_range = json_object_is_type(item, json_type_array) && json_object_array_length(item) == 2;
    int64_t first = 0, end = 0;
    if (!read_json_id(is_range ? json_object_array_get_idx(item, 0) : item, &first) ||
        !read_json_id(is_range ? json_object_array_get_idx(item, 1) : item, &end) || end < first)
        return false;
    if (!is_range || end > first)
        cli_add_ids(ids, first, end - is_range);
    return true;
}

bool cli_read_json_ids(const char *value, void *destination) {
    chk_text problem;
    CHK_SCOPED_TEXT char *text =
        value[strspn(value, " ")] == '[' ? NULL : chk_read_text_file(value, NULL, &problem);
    const char *start = text ? chk_past_bom(text) : value;
    CHK_SCOPED_READER chk_json_reader json = {start, start, start + strlen(start), &problem,
                                              .is_lenient = true};
    CHK_SCOPED_JSON json_object *list = NULL;
    bool read = chk_read_json(&json, CHK_MAX_FILE_BYTES, &list) && json_object_is_type(list, json_type_array);
    for (size_t i = 0; read && i < json_object_array_length(list); i++)
        read = add_json_item(destination, json_object_array_get_idx(list, i));
    ((cli_ids *)destination)->given = true;
    return read;
}
