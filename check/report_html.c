/* The page is report_page.html with the report in place of its marker. Its script does the rest. */
#include <string.h>

#include "check/report.h"

static const unsigned char page[] = {
#include "report_page.inc"
    0};

/* Without '<', no text can end the script element or open a comment in it. */
static void put_string(const char *text, FILE *file) {
    fputc('"', file);
    for (const unsigned char *next = (const unsigned char *)text; *next; next++) {
        if (*next < 0x20 || *next == '<' || *next == '"' || *next == '\\')
            fprintf(file, "\\u%04x", *next);
        else
            fputc(*next, file);
    }
    fputc('"', file);
}

/* JSON with its numbers as strings, since JavaScript's are not exact beyond 2^53. */
static void put_value(json_object *value, FILE *file) {
    if (json_object_is_type(value, json_type_object)) {
        const char *separator = "";
        json_object_iter field;
        fputc('{', file);
        json_object_object_foreachC(value, field) {
            fputs(separator, file);
            put_string(field.key, file);
            fputc(':', file);
            put_value(field.val, file);
            separator = ",";
        }
        fputc('}', file);
    } else if (json_object_is_type(value, json_type_array)) {
        fputc('[', file);
        for (size_t i = 0; i < json_object_array_length(value); i++) {
            fputs(i > 0 ? ",\n" : "\n", file);
            put_value(json_object_array_get_idx(value, i), file);
        }
        fputc(']', file);
    } else if (!value || json_object_is_type(value, json_type_boolean)) {
        fputs(json_object_to_json_string(value), file);
    } else {
        put_string(json_object_get_string(value), file);
    }
}

void chk_write_html(json_object *report, FILE *file) {
    static const char marker[] = "@REPORT@";
    const char *text = (const char *)page, *place = strstr(text, marker);
    fwrite(text, 1, (size_t)(place - text), file);
    put_value(report, file);
    fputs(place + strlen(marker), file);
}
