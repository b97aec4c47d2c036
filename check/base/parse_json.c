#include "check/base/parse_json.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NESTING = 64,
    LONG_FIELD_VALUES = 1 << 16,
    /* json-c takes 750 bytes for an object, however empty. No case has more objects than the first number,
     * and no entry of a report is shorter than the second. */
    FREE_OBJECTS = 1 << 16,
    BYTES_PER_OBJECT = 32
};

void chk_close_json_reader(chk_json_reader *reader) {
    if (reader->tokener)
        json_tokener_free(reader->tokener);
}

chk_text chk_json_place(const chk_json_reader *reader, const char *at) {
    size_t line = 1, column = 1;
    for (const char *each = reader->start; each < at; each++) {
        const bool ends_line = *each == '\n' || (*each == '\r' && each[1] != '\n');
        line += ends_line;
        column = ends_line ? 1 : column + ((*each & 0xc0) != 0x80);
    }
    chk_text place;
    chk_say(&place, "line %zu, column %zu", line, column);
    return place;
}

bool chk_json_error(const chk_json_reader *reader, const char *cause) {
    return chk_say(reader->problem, "%s: %s", chk_json_place(reader, reader->at).text,
                   reader->at >= reader->end ? "the file ends too early" : cause);
}

void chk_json_warning(const chk_json_reader *reader, const char *at, const char *format, ...) {
    chk_text *warning = reader->warnings ? chk_add_warning(reader->warnings) : NULL, words;
    if (!warning)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words.text, sizeof words.text, format, arguments);
    va_end(arguments);
    chk_say(warning, "%s: %s", chk_json_place(reader, at).text, words.text);
}

void chk_skip_json_space(chk_json_reader *reader) {
    for (;;) {
        reader->at += strspn(reader->at, " \t\r\n");
        if (!reader->is_lenient || reader->at[0] != '/' || (reader->at[1] != '/' && reader->at[1] != '*'))
            return;
        const char *closer = reader->at[1] == '/' ? "\n" : "*/", *found = strstr(reader->at + 2, closer);
        reader->at = found ? found + strlen(closer) : reader->end;
    }
}

bool chk_take_json_char(chk_json_reader *reader, char wanted) {
    chk_skip_json_space(reader);
    if (*reader->at != wanted)
        return false;
    reader->at++;
    return true;
}

/* In the functions below, a `value` of NULL means that the text is only checked. */

static bool read_with_json_c(chk_json_reader *reader, size_t length, int flags, json_object **value) {
    if (!reader->tokener)
        reader->tokener = chk_allocated(json_tokener_new());
    CHK_SCOPED_TEXT char *token = chk_format("%.*s", (int)length, reader->at);
    json_tokener_reset(reader->tokener);
    json_tokener_set_flags(reader->tokener, flags);
    errno = 0;
    CHK_SCOPED_JSON json_object *read = json_tokener_parse_ex(reader->tokener, token, (int)length + 1);
    if (errno == ENOMEM)
        chk_out_of_memory();
    if (json_tokener_get_error(reader->tokener) != json_tokener_success ||
        json_tokener_get_parse_end(reader->tokener) < length)
        return false;
    if (value)
        *value = json_object_get(read);
    return true;
}

static bool read_string(chk_json_reader *reader, json_object **value) {
    const char stops[] = {*reader->at, '\\', '\0'}, *last = reader->at + 1;
    bool has_escapes = false;
    for (; *(last += strcspn(last, stops)) == '\\' && last[1]; last += 2)
        has_escapes = true;
    if (*last != *reader->at) {
        reader->at = last + strlen(last);
        return chk_json_error(reader, "a string holds a NUL byte");
    }
    const size_t length = (size_t)(last + 1 - reader->at);
    if (has_escapes && !read_with_json_c(reader, length, 0, value))
        return chk_json_error(reader, "a string has an escape that JSON lacks; write a backslash as \\\\");
    if (!has_escapes && value)
        *value = chk_json_made(json_object_new_string_len(reader->at + 1, (int)length - 2));
    reader->at += length;
    return true;
}

static json_object *new_integer(const char *digits, size_t length) {
    errno = 0;
    if (*digits == '-') {
        const int64_t number = strtoll(digits, NULL, 10);
        if (errno == 0)
            return json_object_new_int64(number);
    } else {
        const uint64_t number = strtoull(digits, NULL, 10);
        if (errno == 0)
            return number > INT64_MAX ? json_object_new_uint64(number)
                                      : json_object_new_int64((int64_t)number);
    }
    CHK_SCOPED_TEXT char *spelling = chk_format("%.*s", (int)length, digits);
    return json_object_new_double_s(strtod(spelling, NULL), spelling);
}

static bool read_number_or_word(chk_json_reader *reader, json_object **value) {
    const char *token = reader->at;
    const size_t length = strcspn(token, ",:[]{}\"'/ \t\r\n"), sign = *token == '-';
    const bool is_integer = length > sign && sign + strspn(token + sign, "0123456789") == length;
    if (is_integer && !reader->is_lenient && *token == '0' && strspn(token, "0") < length)
        return chk_json_error(reader, "a number cannot start with 0");
    if (is_integer && value)
        *value = chk_json_made(new_integer(token, length));
    if (!is_integer && !read_with_json_c(reader, length, reader->is_lenient ? 0 : JSON_TOKENER_STRICT, value))
        return chk_json_error(reader,
                              "expected a number, a string in double quotes, a list, an object, true, "
                              "false or null");
    reader->at += length;
    return true;
}

static bool read_value(chk_json_reader *reader, int depth, json_object **value);
static bool read_item(chk_json_reader *reader, int depth, json_object *list);
static bool read_field(chk_json_reader *reader, int depth, json_object *object);

static bool is_container(const char *at) {
    return *at == '[' || *at == '{';
}

static json_object *new_container(const char *at) {
    return chk_json_made(*at == '[' ? json_object_new_array_ext(1) : json_object_new_object());
}

static bool read_container(chk_json_reader *reader, int depth, json_object *container) {
    const char closer = *reader->at++ == '[' ? ']' : '}';
    for (bool first = true; !chk_take_json_char(reader, closer); first = false) {
        if (!first && !chk_take_json_char(reader, ','))
            return chk_json_error(reader, closer == ']' ? "expected ',' or ']'" : "expected ',' or '}'");
        if (chk_take_json_char(reader, closer))
            return reader->is_lenient ||
                   (reader->at--, chk_json_error(reader, "expected more after the last ','"));
        if (!(closer == ']' ? read_item : read_field)(reader, depth + 1, container))
            return false;
    }
    return true;
}

static bool read_item(chk_json_reader *reader, int depth, json_object *list) {
    CHK_SCOPED_JSON json_object *item = NULL;
    if (!read_value(reader, depth, list ? &item : NULL))
        return false;
    if (list && json_object_array_add(list, item) != 0)
        chk_out_of_memory();
    item = NULL;
    return true;
}

static int show_unopened(json_object *value, struct printbuf *text, int level, int flags) {
    (void)value, (void)level, (void)flags;
    return printbuf_strappend(text, "...");
}

bool chk_is_unopened(json_object *value) {
    return (json_object_is_type(value, json_type_array) || json_object_is_type(value, json_type_object)) &&
           json_object_get_userdata(value);
}

static bool read_field_value(chk_json_reader *reader, int depth, json_object **value) {
    chk_skip_json_space(reader);
    const char *start = reader->at;
    if (value && is_container(start)) {
        reader->skipped_values = 0;
        if (!read_value(reader, depth, NULL))
            return false;
        if (reader->opens_all_it_uses ? reader->values + reader->skipped_values > LONG_FIELD_VALUES / 2
                                      : reader->skipped_values > LONG_FIELD_VALUES) {
            *value = new_container(start);
            json_object_set_serializer(*value, show_unopened, (void *)start, NULL);
            reader->unopened++;
            return true;
        }
        reader->at = start;
    }
    return read_value(reader, depth, value);
}

static bool holds_nul(json_object *string) {
    return strlen(json_object_get_string(string)) < (size_t)json_object_get_string_len(string);
}

static bool read_field(chk_json_reader *reader, int depth, json_object *object) {
    CHK_SCOPED_JSON json_object *key = NULL;
    CHK_SCOPED_JSON json_object *value = NULL;
    const char *start = reader->at;
    if (*start != '"' && *start != '\'')
        return chk_json_error(reader, "expected a key in double quotes");
    if (!read_string(reader, object ? &key : NULL))
        return false;
    if (!chk_take_json_char(reader, ':'))
        return chk_json_error(reader, "expected ':' after a key");
    if (!read_field_value(reader, depth, object ? &value : NULL))
        return false;
    if (!object)
        return true;
    if (holds_nul(key)) {
        chk_json_warning(reader, start, "the key %.60s holds a NUL, and is ignored", chk_json_source(key, 0));
        return true;
    }
    const char *name = json_object_get_string(key);
    json_object *earlier = NULL;
    if (json_object_object_get_ex(object, name, &earlier) &&
        (chk_is_unopened(earlier) || chk_is_unopened(value) || !json_object_equal(earlier, value)))
        chk_json_warning(reader, start, "the key \"%.60s\" is given twice; the last value counts", name);
    if (json_object_object_add(object, name, value) != 0)
        chk_out_of_memory();
    value = NULL;
    return true;
}

static bool read_value(chk_json_reader *reader, int depth, json_object **value) {
    chk_skip_json_space(reader);
    const char *start = reader->at;
    ++*(value ? &reader->values : &reader->skipped_values);
    if (depth >= MAX_NESTING)
        return chk_json_error(reader, "nesting is deeper than the limit of 64");
    if (start > reader->tree_limit)
        return chk_json_error(reader, "the value is too long");
    if (value && *start == '{' &&
        ++reader->objects > FREE_OBJECTS + (size_t)(start - reader->tree_start) / BYTES_PER_OBJECT)
        return chk_json_error(reader, "the text " CHK_TOO_MANY_OBJECTS);
    if (is_container(start)) {
        if (value)
            *value = new_container(start);
        return read_container(reader, depth, value ? *value : NULL);
    }
    if (*start != '"' && !(*start == '\'' && reader->is_lenient))
        return read_number_or_word(reader, value);
    if (!read_string(reader, value))
        return false;
    if (value && holds_nul(*value))
        chk_json_warning(reader, start, "a string holds a NUL, and ends there");
    return true;
}

bool chk_read_json(chk_json_reader *reader, size_t most_bytes, json_object **tree) {
    reader->tree_start = reader->at;
    reader->tree_limit = reader->at + chk_min((int64_t)most_bytes, reader->end - reader->at);
    reader->objects = reader->values = reader->unopened = 0;
    return read_value(reader, 0, tree);
}

bool chk_open_json(chk_json_reader *reader, json_object *value) {
    if (!chk_is_unopened(value))
        return true;
    const char *resume = reader->at;
    reader->at = json_object_get_userdata(value);
    reader->unopened--;
    json_object_set_serializer(value, NULL, NULL, NULL);
    const bool read = read_container(reader, 0, value);
    reader->at = resume;
    return read;
}
