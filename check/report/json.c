/* JSON, for the report itself and within its page. json-c would build the text in memory first, and drop
 * parts of it without a word if that ran short. */
#include "check/base/parse_json.h"
#include "check/report/report.h"

static void put_string(const char *text, bool in_page, FILE *file) {
    fputc('"', file);
    for (const unsigned char *next = (const unsigned char *)text; *next; next++) {
        if (*next < 0x20 || (in_page && *next == '<'))
            fprintf(file, "\\u%04x", *next);
        else if (*next == '"' || *next == '\\')
            fprintf(file, "\\%c", *next);
        else
            fputc(*next, file);
    }
    fputc('"', file);
}

static void put_number(json_object *number, FILE *file) {
    if (json_object_is_type(number, json_type_double))
        fputs(chk_json_text(number), file);
    else if (json_object_get_int64(number) < 0)
        fprintf(file, "%" PRId64, json_object_get_int64(number));
    else
        fprintf(file, "%" PRIu64, json_object_get_uint64(number));
}

static void put_value(json_object *value, bool in_page, FILE *file);

/* All but `last`, which may be NULL. Returns whether there were any. */
static bool put_fields(json_object *object, json_object *last, bool in_page, FILE *file) {
    bool any = false;
    json_object_iter field;
    json_object_object_foreachC(object, field) {
        if ((last && field.val == last) || chk_is_unopened(field.val))
            continue;
        fputs(!any ? "" : in_page ? "," : ", ", file);
        put_string(field.key, in_page, file);
        fputs(in_page ? ":" : ": ", file);
        put_value(field.val, in_page, file);
        any = true;
    }
    return any;
}

static void put_items(json_object *list, const char *separator, bool in_page, FILE *file) {
    for (size_t i = 0; i < json_object_array_length(list); i++) {
        fprintf(file, "%s%s", i > 0 ? "," : "", separator);
        put_value(json_object_array_get_idx(list, i), in_page, file);
    }
}

static void put_value(json_object *value, bool in_page, FILE *file) {
    switch (json_object_get_type(value)) {
    case json_type_null: fputs("null", file); break;
    case json_type_boolean: fputs(json_object_get_boolean(value) ? "true" : "false", file); break;
    case json_type_string: put_string(json_object_get_string(value), in_page, file); break;
    case json_type_int:
    case json_type_double:
        fputs(in_page ? "\"" : "", file);
        put_number(value, file);
        fputs(in_page ? "\"" : "", file);
        break;
    case json_type_object:
        fputs(in_page ? "{" : "{ ", file);
        put_fields(value, NULL, in_page, file);
        fputs(in_page ? "}" : " }", file);
        break;
    case json_type_array:
        fputc('[', file);
        put_items(value, " ", in_page, file);
        fputs(" ]", file);
        break;
    }
}

/* A line for each case, so that reports can be searched and compared. */
static void put_report(json_object *report, bool in_page, FILE *file) {
    json_object *cases = json_object_object_get(report, "cases");
    fputc('{', file);
    fputs(put_fields(report, cases, in_page, file) ? ", \"cases\": [" : "\"cases\": [", file);
    put_items(cases, "\n", in_page, file);
    fputs("\n]}\n", file);
}

void chk_write_json(json_object *report, FILE *file) {
    put_report(report, false, file);
}

void chk_write_json_in_page(json_object *report, FILE *file) {
    put_report(report, true, file);
}
