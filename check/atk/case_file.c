/* json-c's trees take many times their text, so there is only one case's at a time. */
#include "check/atk/case_file.h"

#include "check/atk/parse.h"

static bool read_case(chk_json_reader *json, chk_cases *cases) {
    const char *start = json->at;
    CHK_SCOPED_JSON json_object *object = NULL;
    const bool read = chk_read_json(json, CHK_MAX_CASE_BYTES, &object);
    if (json->at - start > CHK_MAX_CASE_BYTES) {
        json->at = start;
        return chk_json_error(json, "this case is longer than the limit of 16 MiB");
    }
    if (!read)
        return false;
    chk_parser parser = {.json = json, .c = chk_add_case(cases), .input = -1};
    return chk_parse_case(&parser, object) ||
           chk_say(json->problem, "%s: case %" PRId64 ": %s", chk_json_place(json, start).text, parser.c->id,
                   parser.problem.text);
}

static bool read_array(chk_json_reader *json, chk_cases *cases) {
    if (!chk_take_json_char(json, '['))
        return chk_say(json->problem,
                       "%s: expected '[': a case file is a JSON array of cases, saved as UTF-8",
                       chk_json_place(json, json->at).text);
    for (bool first = true; !chk_take_json_char(json, ']'); first = false) {
        if (!first && !chk_take_json_char(json, ','))
            return chk_json_error(json, "expected ',' or ']' after a case");
        if (chk_take_json_char(json, ']'))
            return json->at--, chk_json_error(json, "expected a case after the last ','");
        if (!read_case(json, cases))
            return false;
    }
    chk_skip_json_space(json);
    return json->at == json->end || chk_json_error(json, "there is more text after the array of cases");
}

bool chk_read_case_text(const char *text, size_t length, chk_cases *cases, chk_text *problem) {
    const char *start = chk_past_bom(text);
    chk_warnings warnings = {0};
    CHK_SCOPED_READER chk_json_reader json = {start,   start,     text + length,
                                              problem, &warnings, .opens_all_it_uses = true};
    const bool read = read_array(&json, cases);
    if (!read)
        chk_free_cases(cases);
    cases->warnings = warnings;
    return read;
}

bool chk_read_case_file(const char *path, chk_cases *cases, chk_text *problem) {
    size_t length = 0;
    CHK_SCOPED_TEXT char *text = chk_read_text_file(path, &length, problem);
    return text && chk_read_case_text(text, length, cases, problem);
}
