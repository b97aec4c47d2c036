#include "check/report_json.h"

#include <json-c/json.h>

#include "check/bind.h"
#include "opsmith/context.h"

static void add_text(json_object *object, const char *key, const char *text) {
    chk_text clean;
    chk_say(&clean, "%s", text);
    json_object_object_add(object, key, json_object_new_string(clean.text));
}

void chk_begin_json_report(chk_json_report *report, FILE *file, const char *target, uint64_t seed) {
    *report = (chk_json_report){file};
    json_object *name = json_object_new_string(target);
    fprintf(file,
            "{\"format\": %d, \"version\": \"%s\", \"target\": %s, \"isa\": \"%s\", \"threads\": %d, "
            "\"seed\": %" PRIu64 ", \"cases\": [",
            CHK_REPORT_FORMAT, osm_version(), json_object_to_json_string(name),
            osm_isa_name(osm_context_isa(NULL)), osm_context_threads(NULL), seed);
    json_object_put(name);
}

static json_object *wrong_element(const chk_wrong_element *wrong) {
    json_object *object = json_object_new_object();
    add_text(object, "output", wrong->output);
    json_object_object_add(object, "index", json_object_new_int64(wrong->index));
    add_text(object, "got", wrong->got.text);
    add_text(object, "expected", wrong->expected.text);
    return object;
}

void chk_add_to_json_report(chk_json_report *report, const char *source, const chk_case *c,
                            const chk_result *result, const char *replay) {
    json_object *entry = json_object_new_object();
    add_text(entry, "file", source);
    json_object_object_add(entry, "id", json_object_new_int64(c->id));
    add_text(entry, "op", chk_op_name(c));
    add_text(entry, "status", chk_verdict_name(result->verdict));
    add_text(entry, "arguments", chk_arguments_text(c).text);
    if (result->verdict == CHK_PASSED || result->verdict == CHK_FAILED) {
        chk_text seconds;
        chk_say(&seconds, "%.9f", result->seconds);
        json_object_object_add(entry, "checked", json_object_new_int64(result->checked));
        json_object_object_add(entry, "max_ulp", json_object_new_uint64(result->max_ulp));
        json_object_object_add(entry, "seconds", json_object_new_double_s(result->seconds, seconds.text));
    }
    if (result->bytes > 0) {
        json_object_object_add(entry, "bytes", json_object_new_int64(result->bytes));
        json_object_object_add(entry, "copy_seconds", json_object_new_double(result->copy_seconds));
    }
    if (*result->message.text)
        add_text(entry, "message", result->message.text);
    if (result->wrong.output)
        json_object_object_add(entry, "first_wrong", wrong_element(&result->wrong));
    if (replay)
        json_object_object_add(entry, "replay", json_object_new_string(replay));
    fprintf(report->file, "%s\n%s", report->cases++ > 0 ? "," : "",
            json_object_to_json_string_ext(entry, JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(entry);
}

void chk_end_json_report(chk_json_report *report) {
    fputs("\n]}\n", report->file);
}
