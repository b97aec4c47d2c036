/* json-c's trees take up to 21 times their text, so the outer array is walked here, one case's tree at a
 * time. */
#include "check/case_file.h"

#include <stdlib.h>
#include <string.h>

#include "check/parse.h"

typedef struct cursor {
    const char *start, *at, *end;
    chk_text *problem;
} cursor;

static void skip_space(cursor *text) {
    text->at += strspn(text->at, " \t\r\n");
}

static bool take(cursor *text, char wanted) {
    skip_space(text);
    if (*text->at != wanted)
        return false;
    text->at++;
    return true;
}

static void say_place(const cursor *text) {
    size_t line = 1, column = 1;
    for (const char *each = text->start; each < text->at; each++) {
        const bool ends_line = *each == '\n' || (*each == '\r' && each[1] != '\n');
        line += ends_line;
        column = ends_line ? 1 : column + ((*each & 0xc0) != 0x80);
    }
    chk_say(text->problem, "line %zu, column %zu: ", line, column);
}

static bool syntax_error(const cursor *text, const char *cause) {
    say_place(text);
    return chk_append(text->problem, "%s", text->at >= text->end ? "the file ends too early" : cause);
}

static bool read_case(cursor *text, json_tokener *tokener, chk_cases *cases) {
    skip_space(text);
    const int64_t offered = chk_min(text->end - text->at + 1, CHK_MAX_CASE_BYTES);
    json_tokener_reset(tokener);
    json_object *object = json_tokener_parse_ex(tokener, text->at, (int)offered);
    const enum json_tokener_error error = json_tokener_get_error(tokener);
    const size_t length = json_tokener_get_parse_end(tokener);
    if (error == json_tokener_continue && offered == CHK_MAX_CASE_BYTES)
        return syntax_error(text, "this case is longer than the limit of 16 MiB");
    if (error != json_tokener_success) {
        text->at += chk_min((int64_t)length, text->end - text->at);
        return syntax_error(text, error == json_tokener_error_depth ? "nesting is deeper than the limit of 64"
                                                                    : json_tokener_error_desc(error));
    }
    chk_parser parser = {.text = text->at, .length = length, .c = chk_add_case(cases), .input = -1};
    const bool parsed = chk_parse_case(&parser, object);
    json_object_put(object);
    if (!parsed) {
        say_place(text);
        return chk_append(text->problem, "case %" PRId64 ": %s", parser.c->id, parser.problem.text);
    }
    text->at += chk_min((int64_t)length, text->end - text->at);
    return true;
}

static bool read_array(cursor *text, json_tokener *tokener, chk_cases *cases) {
    if (!take(text, '[')) {
        say_place(text);
        return chk_append(text->problem,
                          "expected '[': a case file is a JSON array of cases, saved as UTF-8");
    }
    for (bool first = true; !take(text, ']'); first = false) {
        if (!first && !take(text, ','))
            return syntax_error(text, "expected ',' or ']' after a case");
        if (take(text, ']'))
            return text->at--, syntax_error(text, "expected a case after the last ','");
        if (!read_case(text, tokener, cases))
            return false;
    }
    skip_space(text);
    return text->at == text->end || syntax_error(text, "there is more text after the array of cases");
}

bool chk_read_case_text(const char *text, size_t length, chk_cases *cases, chk_text *problem) {
    const char *start = chk_past_bom(text);
    json_tokener *tokener = json_tokener_new_ex(CHK_MAX_NESTING);
    if (!tokener)
        return chk_say(problem, "out of memory");
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_ALLOW_TRAILING_CHARS);
    const bool read = read_array(&(cursor){start, start, text + length, problem}, tokener, cases);
    json_tokener_free(tokener);
    if (!read)
        chk_free_cases(cases);
    return read;
}

bool chk_read_case_file(const char *path, chk_cases *cases, chk_text *problem) {
    size_t length = 0;
    char *text = chk_read_text_file(path, &length, problem);
    const bool read = text && chk_read_case_text(text, length, cases, problem);
    free(text);
    return read;
}
