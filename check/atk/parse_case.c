#include <strings.h>

#include "check/atk/parse.h"

/* The key of an object's one member, with null ones left out unless they stand alone. "" if it has none, and
 * NULL if it has more or is no object. */
static const char *only_key(json_object *object) {
    if (!json_object_is_type(object, json_type_object))
        return NULL;
    const char *key = "";
    const struct json_object_iterator end = json_object_iter_end(object);
    for (struct json_object_iterator at = json_object_iter_begin(object); !json_object_iter_equal(&at, &end);
         json_object_iter_next(&at)) {
        if (!json_object_iter_peek_value(&at) && json_object_object_length(object) > 1)
            continue;
        if (*key)
            return NULL;
        key = json_object_iter_peek_name(&at);
    }
    return key;
}

static bool parse_standard(chk_parser *parser, json_object *standard) {
    if (standard && !json_object_is_type(standard, json_type_object))
        return chk_complain(parser, "standard", standard, "expected an object such as {\"acc\": \"md5\"}");
    json_object *acc = standard ? chk_field(parser, standard, "acc") : NULL;
    const char *name = !acc                                         ? ""
                       : json_object_is_type(acc, json_type_string) ? json_object_get_string(acc)
                                                                    : only_key(acc);
    if (!name)
        return chk_complain(parser, "standard.acc", acc, "expected a name, or an object with one key");
    if (*name && !chk_standard_named(name, &parser->c->standard, &parser->c->ulps))
        parser->c->unknown_standard = chk_format("%.60s", name);
    return true;
}

static bool parse_inputs(chk_parser *parser, json_object *inputs) {
    if (!json_object_is_type(inputs, json_type_array))
        return chk_complain(parser, "inputs", inputs, inputs ? "expected a list" : "is missing");
    if (json_object_array_length(inputs) > CHK_MAX_INPUTS)
        return chk_complain(parser, "inputs", NULL, "has more than the limit of 256 entries");
    for (parser->input = 0; (size_t)parser->input < json_object_array_length(inputs); parser->input++)
        if (!chk_parse_input(parser, json_object_array_get_idx(inputs, (size_t)parser->input)))
            return false;
    for (parser->input = 0; (size_t)parser->input < json_object_array_length(inputs); parser->input++)
        if (parser->c->args[parser->input].kind == CHK_LIST &&
            !chk_parse_items(parser, json_object_array_get_idx(inputs, (size_t)parser->input)))
            return false;
    parser->input = -1;
    return true;
}

static bool parse_outputs(chk_parser *parser, json_object *outputs) {
    chk_case *c = parser->c;
    if (json_object_is_type(outputs, json_type_array) && json_object_array_length(outputs) <= 1)
        outputs = json_object_array_get_idx(outputs, 0);
    if (!outputs || chk_is_word(outputs, ""))
        return true;
    long double index = -1;
    const bool is_index = chk_as_number(outputs, &index);
    for (int a = 0; a < c->arg_count && c->args[a].owner < 0; a++) {
        if ((c->args[a].name && chk_is_word(outputs, c->args[a].name)) || (is_index && index == a)) {
            c->changed_arg = a;
            return true;
        }
    }
    if (is_index)
        return chk_complain(parser, "outputs", outputs, "expected the index of an input, from 0");
    return chk_unsupported(parser, chk_format("outputs is %.60s, which is not the name of one input",
                                              chk_json_source(outputs, JSON_C_TO_STRING_SPACED)));
}

static bool parse_own(chk_parser *parser, json_object *own) {
    if (!json_object_is_type(own, json_type_object))
        return !own || chk_complain(parser, "opsmith", own, "expected an object");
    json_object *seed = chk_field(parser, own, "seed"), *repeat = chk_field(parser, own, "repeat");
    int64_t number = 0;
    long double repeats = 0;
    if (seed && !chk_integer(parser, "opsmith.seed", seed, &number))
        return false;
    if (repeat && !chk_as_number(repeat, &repeats))
        return chk_complain(parser, "opsmith.repeat", repeat, "expected true or false");
    parser->c->has_seed = seed != NULL;
    parser->c->seed = (uint64_t)number;
    parser->c->repeats = repeats != 0;
    return true;
}

bool chk_parse_backward(chk_parser *parser, json_object *object, bool *is_set) {
    json_object *backward = chk_field(parser, object, "backward");
    long double wanted = 0;
    if (backward && !chk_as_number(backward, &wanted))
        return chk_complain(parser, "backward", backward, "expected true or false");
    *is_set = wanted != 0;
    return true;
}

bool chk_parse_case(chk_parser *parser, json_object *object) {
    chk_case *c = parser->c;
    if (!json_object_is_type(object, json_type_object))
        return chk_complain(parser, "the case", object,
                            object ? "expected an object" : "is null; expected an object");
    json_object *id = chk_field(parser, object, "id");
    if (id && !chk_integer(parser, "id", id, &c->id))
        return false;
    const char *name = chk_string_field(parser, object, "aclnn_name");
    name = name ? name : chk_string_field(parser, object, "name");
    if (!name)
        return chk_complain(parser, "aclnn_name", NULL,
                            "and name are both missing; one must name the operator");
    c->op_name = chk_format("%.120s", name);
    c->expects_error = chk_string_field(parser, object, "expected_error_msg") != NULL;
    const bool parsed = parse_inputs(parser, chk_field(parser, object, "inputs")) &&
                        parse_standard(parser, chk_field(parser, object, "standard")) &&
                        parse_outputs(parser, chk_field(parser, object, "outputs")) &&
                        chk_parse_backward(parser, object, &c->backward) &&
                        parse_own(parser, chk_own_object(parser, object, "seed, repeat")) && !parser->failed;
    if (parsed)
        chk_adopt_dialect(c);
    return parsed;
}
