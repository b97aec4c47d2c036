#include "check/report/report.h"

#include <string.h>

#include "check/base/files.h"
#include "check/base/parse_json.h"
#include "check/reference/bind.h"
#include "opsmith/context.h"

static void add_text(json_object *object, const char *key, const char *text) {
    chk_text clean;
    chk_say(&clean, "%s", text);
    chk_json_add(object, key, json_object_new_string(clean.text));
}

json_object *chk_new_report(const char *target, uint64_t seed) {
    json_object *report = chk_json_made(json_object_new_object());
    chk_json_add(report, "format", json_object_new_int(CHK_REPORT_FORMAT));
    add_text(report, "version", osm_version());
    add_text(report, "target", target);
    add_text(report, "isa", osm_isa_name(osm_context_isa(NULL)));
    chk_json_add(report, "threads", json_object_new_int(osm_context_threads(NULL)));
    chk_json_add(report, "seed", json_object_new_uint64(seed));
    chk_json_add(report, "cases", json_object_new_array());
    return report;
}

static json_object *wrong_element(const chk_wrong_element *wrong) {
    json_object *object = chk_json_made(json_object_new_object());
    add_text(object, "output", wrong->output);
    chk_json_add(object, "index", json_object_new_int64(wrong->index));
    add_text(object, "got", wrong->got.text);
    add_text(object, "expected", wrong->expected.text);
    return object;
}

void chk_describe_outcome(json_object *entry, const chk_case *c, const chk_result *result) {
    add_text(entry, "arguments", chk_arguments_text(c).text);
    if (*result->message.text)
        add_text(entry, "message", result->message.text);
    if (*result->wrong.output)
        chk_json_add(entry, "first_wrong", wrong_element(&result->wrong));
}

json_object *chk_add_to_report(json_object *report, const char *source, const chk_case *c,
                               const chk_result *result) {
    json_object *entry = chk_json_append(json_object_object_get(report, "cases"), json_object_new_object());
    add_text(entry, "file", source);
    chk_json_add(entry, "id", json_object_new_int64(c->id));
    add_text(entry, "op", chk_op_name(c));
    add_text(entry, "status", chk_verdict_name(result->verdict));
    chk_describe_outcome(entry, c, result);
    if (c->label)
        add_text(entry, "label", c->label);
    const osm_tensor *tensor = chk_main_tensor(c);
    if (tensor) {
        add_text(entry, "dtype", osm_dtype_name(tensor->dtype));
        chk_json_add(entry, "rank", json_object_new_int(tensor->rank));
    }
    if (result->verdict == CHK_FAILED)
        add_text(entry, "fault", chk_fault_name(result->fault));
    if (chk_step_note(result))
        add_text(entry, "step", chk_step_name(result->step));
    if (result->verdict == CHK_PASSED && result->passes_zeros)
        chk_json_add(entry, "passes_zeros", json_object_new_boolean(true));
    if (result->verdict == CHK_PASSED || result->verdict == CHK_FAILED) {
        chk_text seconds;
        chk_say(&seconds, "%.9f", result->seconds);
        chk_json_add(entry, "checked", json_object_new_int64(result->checked));
        chk_json_add(entry, "max_ulp", json_object_new_uint64(result->max_ulp));
        chk_json_add(entry, "seconds", json_object_new_double_s(result->seconds, seconds.text));
    }
    if (result->bytes > 0) {
        chk_json_add(entry, "bytes", json_object_new_int64(result->bytes));
        chk_json_add(entry, "copy_seconds", json_object_new_double(result->copy_seconds));
    }
    return entry;
}

const char *chk_report_text(json_object *object, const char *key) {
    json_object *value = json_object_object_get(object, key);
    return value ? chk_json_text(value) : "";
}

uint64_t chk_left_out_count(json_object *report) {
    return json_object_get_uint64(json_object_object_get(report, "left_out"));
}

void chk_count_left_out(json_object *report, uint64_t more) {
    if (more > 0)
        chk_json_add(report, "left_out", json_object_new_uint64(chk_left_out_count(report) + more));
}

bool chk_entry_is_green(json_object *entry) {
    const char *status = chk_report_text(entry, "status");
    const bool expected = json_object_get_boolean(json_object_object_get(entry, "expected_to_fail"));
    return strcmp(status, "listed") == 0 || (strcmp(status, "passed") == 0) != expected;
}

bool chk_report_is_green(json_object *report) {
    json_object *cases = json_object_object_get(report, "cases");
    for (size_t i = 0; i < json_object_array_length(cases); i++)
        if (!chk_entry_is_green(json_object_array_get_idx(cases, i)))
            return false;
    return json_object_array_length(cases) > 0 &&
           !json_object_get_boolean(json_object_object_get(report, "interrupted"));
}

static const char no_report[] = "this is no report of `opsmith run --json`, or it is cut short";

static bool has(json_object *object, const char *key, json_type type) {
    return json_object_is_type(json_object_object_get(object, key), type);
}

static bool is_report(json_object *report, chk_text *problem) {
    if (!has(report, "format", json_type_int) || !has(report, "cases", json_type_array))
        return chk_say(problem, "%s", no_report);
    if (json_object_get_int64(json_object_object_get(report, "format")) != CHK_REPORT_FORMAT)
        return chk_say(problem, "the report has format %s; this version reads format %d",
                       chk_report_text(report, "format"), CHK_REPORT_FORMAT);
    json_object *cases = json_object_object_get(report, "cases");
    for (size_t i = 0; i < json_object_array_length(cases); i++) {
        json_object *entry = json_object_array_get_idx(cases, i);
        if (!has(entry, "file", json_type_string) || !has(entry, "id", json_type_int) ||
            !has(entry, "op", json_type_string) || !has(entry, "status", json_type_string))
            return chk_say(problem, "cases[%zu] lacks one of file, id, op and status", i);
    }
    return true;
}

json_object *chk_read_report(const char *text, chk_warnings *warnings, chk_text *problem) {
    const char *start = chk_past_bom(text);
    chk_text cause;
    CHK_SCOPED_READER chk_json_reader json = {start, start, start + strlen(start), &cause, warnings, true};
    CHK_SCOPED_JSON json_object *report = NULL;
    if (!chk_read_json(&json, CHK_MAX_FILE_BYTES, &report) ||
        !chk_open_json(&json, json_object_object_get(report, "cases")) ||
        !chk_open_json(&json, json_object_object_get(report, "shard"))) {
        chk_say(problem, "%s (%s)", no_report, cause.text);
        return NULL;
    }
    if (json.unopened > 0)
        chk_json_warning(&json, start, "a field of more than 65536 values is dropped");
    return is_report(report, problem) ? json_object_get(report) : NULL;
}
