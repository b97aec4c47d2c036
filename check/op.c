#include "check/op.h"

#include <ctype.h>
#include <string.h>

static const chk_op *const operators[] = {
#define OSM_OPERATOR(name) &chk_op_##name,
#include "check/checked.def"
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
        if (tolower((unsigned char)*at++) != *word)
            return false;
    }
    *text = at + strspn(at, separators);
    return true;
}

const chk_op *chk_op_matching(const char *name, bool *in_place) {
    static const char *const prefixes[] = {"opsmith", "torch", "nn", "functional", "tensor", "aclnn"};
    const bool ends_in_underscore = *name && name[strlen(name) - 1] == '_';
    for (size_t i = 0; i < CHK_LENGTH(prefixes); i++)
        take(&name, prefixes[i]);
    *in_place = take(&name, "inplace") || ends_in_underscore;
    for (size_t i = 0; i < CHK_LENGTH(operators); i++) {
        const char *rest = name;
        if (take(&rest, operators[i]->name) && *rest == '\0')
            return operators[i];
    }
    return NULL;
}

osm_tensor chk_result_of(const chk_call *call, int index) {
    osm_tensor result = call->outputs[index];
    const osm_tensor *count = &call->outputs[call->output_count - 1];
    const osm_param *param = NULL;
    for (size_t p = 0; (param = osm_op_param(call->op, p)); p++)
        if (osm_param_role(param) == OSM_ROLE_OUTPUT && index-- == 0 &&
            (osm_param_flags(param) & OSM_PARAM_VARIABLE_LENGTH))
            result.shape[0] = (int64_t)chk_load_one(count->dtype, count->data);
    return result;
}
