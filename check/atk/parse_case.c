#include <string.h>

#include "check/atk/parse.h"
#include "check/reference/catalog.h"

/* A group other than the inputs may be one input by itself. */
static size_t count_in(json_object *listed) {
    if (!listed)
        return 0;
    return json_object_is_type(listed, json_type_array) ? json_object_array_length(listed) : 1;
}

static bool parse_inputs(chk_parser *parser, json_object *object) {
    json_object *inputs = chk_field(parser, object, "inputs"), *all[CHK_MAX_INPUTS];
    if (!json_object_is_type(inputs, json_type_array))
        return chk_complain(parser, "inputs", inputs, inputs ? "expected a list" : "is missing");
    int count = 0;
    for (chk_group group = CHK_INPUTS; group < CHK_GROUPS; group++) {
        json_object *listed = group == CHK_INPUTS || parser->c->is_outside
                                  ? chk_field(parser, object, chk_group_name(group))
                                  : NULL;
        if ((size_t)count + count_in(listed) > CHK_MAX_INPUTS)
            return parser->input = -1,
                   chk_complain(parser, "inputs", NULL, "has more than the limit of 256 entries");
        for (size_t i = 0; i < count_in(listed); i++, count++) {
            all[count] =
                json_object_is_type(listed, json_type_array) ? json_object_array_get_idx(listed, i) : listed;
            parser->input = count;
            if (!chk_parse_input(parser, all[count]))
                return false;
            parser->c->args[count].group = group;
        }
    }
    for (parser->input = 0; parser->input < count; parser->input++)
        if (parser->c->args[parser->input].kind == CHK_LIST && !chk_parse_items(parser, all[parser->input]))
            return false;
    parser->input = -1;
    return true;
}

/* The position of the input that has that index or name, or -1. */
static int input_called(const chk_case *c, json_object *word) {
    long double index = -1;
    const bool is_index = chk_as_number(word, &index);
    for (int a = 0; a < c->arg_count && c->args[a].owner < 0; a++)
        if ((c->args[a].name && chk_is_word(word, c->args[a].name)) || (is_index && index == a))
            return a;
    return -1;
}

/* Numbers the tensors of that argument as the next results. */
static bool add_results(chk_case *c, int position, int *count) {
    const int before = *count;
    for (int a = position; position >= 0 && a < c->arg_count; a++)
        if (c->args[a].kind == CHK_TENSOR && (a == position || c->args[a].owner == position) &&
            !c->args[a].result)
            c->args[a].result = ++*count;
    return *count > before;
}

/* Several inputs: a list, or a string such as "0,2". */
static bool parse_results(chk_parser *parser, json_object *outputs) {
    static const char separators[] = "[], \"";
    int count = 0;
    const char *text = chk_json_text(outputs);
    for (size_t length; *(text += strspn(text, separators)); text += length) {
        length = strcspn(text, separators);
        CHK_SCOPED_JSON json_object *word = chk_json_made(json_object_new_string_len(text, (int)length));
        if (!add_results(parser->c, input_called(parser->c, word), &count))
            return chk_unsupported(parser,
                                   chk_format("outputs has %.60s, which is no tensor among the inputs",
                                              json_object_get_string(word)));
    }
    return true;
}

static bool is_named_in_place(const char *name) {
    const size_t length = strlen(name);
    return strncmp(name + (strncmp(name, "aclnn", 5) == 0 ? 5 : 0), "Inplace", 7) == 0 ||
           (length > 1 && name[length - 1] == '_' && name[length - 2] != '_');
}

/* For one of Opsmith's operators, a tensor called `out` receives the result, whoever the reference is. A
 * selection's has room to spare, and so is not the result. */
static int declared_out(const chk_case *c) {
    bool in_place = false;
    const chk_op *op = chk_op_matching(c->op_name, &in_place);
    if (!op ||
        chk_param_is(chk_param_at(osm_op_find(op->name), OSM_ROLE_OUTPUT, 0), OSM_PARAM_VARIABLE_LENGTH))
        return -1;
    for (int a = 0; a < c->arg_count; a++)
        if (chk_is_passed(&c->args[a]) && c->args[a].name && strcmp(c->args[a].name, "out") == 0)
            return a;
    return -1;
}

static bool parse_outputs(chk_parser *parser, json_object *outputs) {
    chk_case *c = parser->c;
    if (json_object_is_type(outputs, json_type_array) && json_object_array_length(outputs) <= 1)
        outputs = json_object_array_get_idx(outputs, 0);
    if (!outputs || chk_is_word(outputs, "")) {
        int first = 0, count = 0;
        for (int a = 0; a < c->arg_count; a++)
            first = c->args[a].group == CHK_TENSOR_INPUT ? a : first;
        if (c->is_outside)
            add_results(c, is_named_in_place(c->op_name) ? first : declared_out(c), &count);
        return true;
    }
    if (c->is_outside)
        return parse_results(parser, outputs);
    long double index = -1;
    c->changed_arg = input_called(c, outputs);
    if (c->changed_arg >= 0)
        return true;
    if (chk_as_number(outputs, &index))
        return chk_complain(parser, "outputs", outputs, "expected the index of an input, from 0");
    return chk_unsupported(parser, chk_format("outputs is %.60s, which is not the name of one input",
                                              chk_json_source(outputs, JSON_C_TO_STRING_SPACED)));
}

static char *labels_of(chk_parser *parser, json_object *object) {
    static const char *const keys[] = {"name",     "aclnn_name",     "api",          "version",
                                       "api_type", "aclnn_api_type", "default_seed", "is_boundary"};
    chk_new_text text;
    chk_begin_text(&text);
    for (size_t i = 0; i < CHK_LENGTH(keys); i++) {
        json_object *value = chk_field(parser, object, keys[i]);
        if (value)
            fprintf(text.file, "\"%s\": %s, ", keys[i],
                    chk_json_source(value, JSON_C_TO_STRING_NOSLASHESCAPE));
    }
    return chk_end_text(&text);
}

static bool parse_own(chk_parser *parser, json_object *own) {
    if (!json_object_is_type(own, json_type_object))
        return !own || chk_complain(parser, "opsmith", own, "expected an object");
    json_object *seed = chk_field(parser, own, "seed");
    int64_t number = 0;
    if (seed && !chk_integer(parser, "opsmith.seed", seed, &number))
        return false;
    parser->c->has_seed = seed != NULL;
    parser->c->seed = (uint64_t)number;
    return chk_parse_flag(parser, own, "opsmith.repeat", &parser->c->repeats) &&
           chk_parse_flag(parser, own, "opsmith.variant", &parser->c->is_variant);
}

bool chk_parse_flag(chk_parser *parser, json_object *object, const char *field, bool *is_set) {
    json_object *flag = chk_field(parser, object, strchr(field, '.') ? strchr(field, '.') + 1 : field);
    long double wanted = 0;
    if (flag && !chk_as_number(flag, &wanted))
        return chk_complain(parser, field, flag, "expected true or false");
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
    chk_warn_of_slips(
        parser, "", object,
        "id, name, aclnn_name, standard, inputs, outputs, expected_error_msg, backward, opsmith, "
        "api_type, aclnn_api_type, method_inputs, tensor_input, default_seed, is_boundary, version, api");
    const char *name = chk_string_field(parser, object, "aclnn_name");
    name = name ? name : chk_string_field(parser, object, "name");
    if (!name)
        return chk_complain(parser, "aclnn_name", NULL,
                            "and name are both missing; one must name the operator");
    c->op_name = chk_format("%.120s", name);
    const char *refusal = chk_string_field(parser, object, "expected_error_msg");
    c->expects_error = refusal != NULL;
    c->expected_message = refusal && strcmp(refusal, "any") != 0 ? chk_format("%s", refusal) : NULL;
    c->labels = c->is_outside ? labels_of(parser, object) : NULL;
    const bool parsed =
        parse_inputs(parser, object) && chk_parse_standard(parser, chk_field(parser, object, "standard")) &&
        parse_outputs(parser, chk_field(parser, object, "outputs")) &&
        chk_parse_flag(parser, object, "backward", &c->backward) &&
        parse_own(parser, chk_own_object(parser, object, "seed, repeat, variant")) && !parser->failed;
    if (parsed && !c->is_outside)
        chk_adopt_dialect(c);
    return parsed;
}
