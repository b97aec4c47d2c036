#include "check/atk/fields.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool chk_complain(chk_parser *parser, const char *field, json_object *value, const char *words) {
    if (parser->failed)
        return false;
    parser->failed = true;
    parser->problem.text[0] = '\0';
    if (parser->input >= 0)
        chk_append(&parser->problem, "inputs[%d]%s", parser->input, *field ? "." : "");
    chk_append(&parser->problem, "%.60s", field);
    if (value) {
        const char *shown = chk_json_source(value, JSON_C_TO_STRING_NOSLASHESCAPE);
        chk_append(&parser->problem, " is %.60s%s;", shown, strlen(shown) > 60 ? "..." : "");
    }
    return chk_append(&parser->problem, " %s", words);
}

bool chk_unsupported(chk_parser *parser, char *reason) {
    if (parser->c->unsupported)
        free(reason);
    else
        parser->c->unsupported = reason;
    return true;
}

json_object *chk_field(chk_parser *parser, json_object *object, const char *key) {
    json_object *found = NULL;
    const struct json_object_iterator end = json_object_iter_end(object);
    for (struct json_object_iterator at = json_object_iter_begin(object); !json_object_iter_equal(&at, &end);
         json_object_iter_next(&at)) {
        json_object *value = json_object_iter_peek_value(&at);
        if (!value || strcasecmp(json_object_iter_peek_name(&at), key) != 0)
            continue;
        if (!chk_open_json(parser->json, value))
            chk_complain(parser, key, NULL, CHK_TOO_MANY_OBJECTS);
        if (found && !json_object_equal(found, value))
            chk_complain(parser, key, NULL, "is given twice, in different letter case");
        found = value;
    }
    return found;
}

static bool is_listed(const char *key, const char *keys) {
    for (size_t length = 0; (length = strcspn(keys, ",")) > 0; keys += length + strspn(keys + length, ", "))
        if (strlen(key) == length && strncasecmp(key, keys, length) == 0)
            return true;
    return false;
}

void chk_warn_of_field(chk_parser *parser, const char *field, const char *words) {
    chk_text input = {""};
    if (parser->input >= 0)
        chk_say(&input, "inputs[%d].", parser->input);
    chk_json_warning(parser->json, parser->json->tree_start, "case %" PRId64 ": %s%s %s", parser->c->id,
                     input.text, field, words);
}

/* Whether they are the same but for one character that is added, dropped or changed, or two that are
 * swapped. */
static bool is_one_edit_from(const char *a, const char *b) {
    for (; *a && strncasecmp(a, b, 1) == 0; a++)
        b++;
    return (*a && strcasecmp(a + 1, b) == 0) || (*b && strcasecmp(a, b + 1) == 0) ||
           (*a && *b && strcasecmp(a + 1, b + 1) == 0) ||
           (*a && *b && strncasecmp(a, b + 1, 1) == 0 && strncasecmp(a + 1, b, 1) == 0 &&
            strcasecmp(a + 2, b + 2) == 0);
}

/* A key that is cut short or spelt out, as "accuracy" is, counts only if the real one is missing. So does any
 * slip for a very short one, since many words are close to those. */
static bool is_slip_for(chk_parser *parser, json_object *object, const char *key, const char *real) {
    const size_t shorter = strnlen(key, strlen(real));
    const bool is_close = is_one_edit_from(key, real);
    return (is_close && shorter > 3) ||
           ((is_close || (shorter >= 3 && strncasecmp(key, real, shorter) == 0)) &&
            !chk_field(parser, object, real));
}

void chk_warn_of_slips(chk_parser *parser, const char *path, json_object *object, const char *keys) {
    if (!json_object_is_type(object, json_type_object))
        return;
    json_object_iter field;
    json_object_object_foreachC(object, field) {
        const char *rest = !field.val || is_listed(field.key, keys) ? "" : keys;
        for (size_t length = 0; (length = strcspn(rest, ",")) > 0;
             rest += length + strspn(rest + length, ", ")) {
            char real[32];
            snprintf(real, sizeof real, "%.*s", (int)length, rest);
            if (!is_slip_for(parser, object, field.key, real))
                continue;
            chk_text name, words;
            chk_say(&name, "%s\"%.60s\"", path, field.key);
            chk_say(&words, "is an unknown key, which is ignored; did you mean \"%s\"?", real);
            chk_warn_of_field(parser, name.text, words.text);
            break;
        }
    }
}

json_object *chk_own_object(chk_parser *parser, json_object *object, const char *keys) {
    json_object *own = chk_field(parser, object, "opsmith");
    if (!json_object_is_type(own, json_type_object))
        return own;
    json_object_iter field;
    json_object_object_foreachC(own, field) {
        if (!field.val || is_listed(field.key, keys))
            continue;
        chk_text words;
        chk_say(&words, "has the unknown key \"%.60s\", which is ignored; here it takes %s", field.key, keys);
        chk_warn_of_field(parser, "opsmith", words.text);
    }
    return own;
}

const char *chk_string_field(chk_parser *parser, json_object *object, const char *key) {
    json_object *value = chk_field(parser, object, key);
    if (value && !json_object_is_type(value, json_type_string)) {
        chk_complain(parser, key, value, "expected a string");
        return NULL;
    }
    return value && *json_object_get_string(value) ? json_object_get_string(value) : NULL;
}

bool chk_is_word(json_object *value, const char *word) {
    return json_object_is_type(value, json_type_string) &&
           strcasecmp(json_object_get_string(value), word) == 0;
}

bool chk_as_number(json_object *value, long double *number) {
    if (json_object_is_type(value, json_type_int)) {
        *number = json_object_get_int64(value) < 0 ? (long double)json_object_get_int64(value)
                                                   : (long double)json_object_get_uint64(value);
    } else if (json_object_is_type(value, json_type_double) ||
               json_object_is_type(value, json_type_boolean)) {
        *number = json_object_get_double(value);
    } else if (chk_is_word(value, "true") || chk_is_word(value, "false")) {
        *number = chk_is_word(value, "true");
    } else if (json_object_is_type(value, json_type_string)) {
        const char *text = json_object_get_string(value);
        char *end = NULL;
        *number = strtold(text, &end);
        if (*number != truncl(*number))
            *number = strtod(text, NULL); /* as if it had no quotes */
        return end != text && end[strspn(end, " ")] == '\0';
    } else {
        return false;
    }
    return true;
}

bool chk_integer(chk_parser *parser, const char *field, json_object *value, int64_t *integer) {
    long double number = 0;
    if (json_object_is_type(value, json_type_boolean) || !chk_as_number(value, &number) ||
        number != truncl(number))
        return chk_complain(parser, field, value,
                            value ? "expected an integer" : "has a null; expected an integer");
    if (fabsl(number) >= 0x1p63L)
        return chk_complain(parser, field, NULL, "has a number too large for 64 bits");
    *integer = (int64_t)number;
    return true;
}

bool chk_integers(chk_parser *parser, const char *field, json_object *value, int64_t *items, size_t *count) {
    if (!json_object_is_type(value, json_type_array))
        return chk_complain(parser, field, value, value ? "expected a list of integers" : "is missing");
    *count = json_object_array_length(value);
    for (size_t i = 0; i < *count; i++) {
        int64_t beyond = 0;
        if (!chk_integer(parser, field, json_object_array_get_idx(value, i),
                         i < OSM_MAX_RANK ? &items[i] : &beyond))
            return false;
    }
    return true;
}
