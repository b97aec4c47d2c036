#include "check/op.h"

#include <ctype.h>
#include <string.h>

static const chk_op *const operators[] = {
#define OSM_OPERATOR(name) &chk_op_##name,
#include "src/ops/operators.def"
#undef OSM_OPERATOR
};

const chk_op *chk_op_at(size_t index) {
    return index < CHK_LENGTH(operators) ? operators[index] : NULL;
}

/* Moves *text past `word` if it starts with it, letter case and separators aside. */
static bool take(const char **text, const char *word) {
    static const char separators[] = "._: ";
    const char *at = *text;
    for (word += strspn(word, separators); *word; word += 1 + strspn(word + 1, separators)) {
        at += strspn(at, separators);
        if (tolower((unsigned char)*at++) != tolower((unsigned char)*word))
            return false;
    }
    *text = at + strspn(at, separators);
    return true;
}

static bool spells(const char *text, const char *word) {
    return word && take(&text, word) && *text == '\0';
}

const chk_op *chk_op_matching(const char *name, bool *in_place) {
    static const char *const prefixes[] = {"opsmith", "torch", "nn", "functional", "tensor", "aclnn"};
    const bool ends_in_underscore = *name && name[strlen(name) - 1] == '_';
    for (size_t i = 0; i < CHK_LENGTH(prefixes); i++)
        take(&name, prefixes[i]);
    *in_place = take(&name, "inplace") || ends_in_underscore;
    for (size_t i = 0; i < CHK_LENGTH(operators); i++)
        if (spells(name, operators[i]->name) || spells(name, operators[i]->aclnn.name))
            return operators[i];
    return NULL;
}

chk_text chk_plain_name(const chk_op *op) {
    const int length = (int)strlen(op->name);
    chk_text name;
    chk_say(&name, "%.*s", length - (op->name[length - 1] == '_'), op->name);
    return name;
}

static bool has_variable_length(const osm_op *op, int index) {
    const osm_param *param = NULL;
    for (size_t p = 0; (param = osm_op_param(op, p)); p++)
        if (osm_param_role(param) == OSM_ROLE_OUTPUT && index-- == 0)
            return (osm_param_flags(param) & OSM_PARAM_VARIABLE_LENGTH) != 0;
    return false;
}

osm_tensor chk_result_of(const chk_call *call, int index) {
    osm_tensor result = call->outputs[index];
    const osm_tensor *count = &call->outputs[call->output_count - 1];
    if (has_variable_length(call->op, index))
        result.shape[call->length_axis] = (int64_t)chk_load_one(count->dtype, count->data);
    return result;
}

osm_tensor chk_expected_part(const chk_call *call, int index) {
    osm_tensor part = call->outputs[index];
    if (has_variable_length(call->op, index))
        part.shape[call->length_axis] = call->count;
    return part;
}

bool chk_moves_bits(const chk_call *call) {
    return call->reference->moves_data && call->outputs[0].dtype == call->inputs[call->main_input].dtype;
}
