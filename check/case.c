#include "check/case.h"

#include <stdlib.h>

chk_case *chk_add_case(chk_cases *cases) {
    if (cases->count == cases->capacity) {
        cases->capacity = 2 * cases->capacity + 16;
        cases->items = chk_resize(cases->items, cases->capacity, sizeof *cases->items);
    }
    cases->items[cases->count] = (chk_case){.id = (int64_t)cases->count, .changed_arg = -1};
    return &cases->items[cases->count++];
}

chk_arg *chk_add_arg(chk_case *c, chk_arg_kind kind) {
    c->args = chk_resize(c->args, (size_t)c->arg_count + 1, sizeof *c->args);
    c->args[c->arg_count] = (chk_arg){.kind = kind};
    return &c->args[c->arg_count++];
}

void chk_free_cases(chk_cases *cases) {
    for (size_t i = 0; i < cases->count; i++) {
        chk_case *c = &cases->items[i];
        for (int a = 0; a < c->arg_count; a++) {
            free(c->args[a].name);
            free(c->args[a].string);
            free(c->args[a].data.listed);
        }
        free(c->args);
        free(c->op_name);
        free(c->unsupported);
    }
    free(cases->items);
    *cases = (chk_cases){0};
}

int64_t chk_storage_count(const chk_arg *tensor) {
    int64_t lowest = 0, highest = 0;
    if (chk_count(&tensor->layout) == 0)
        return 0;
    chk_reach(&tensor->layout, &lowest, &highest);
    return tensor->offset + highest + 1;
}

static void describe_arg(const chk_arg *arg, chk_text *text) {
    if (arg->kind == CHK_TENSOR)
        chk_append(text, "%s%s", osm_dtype_name(arg->layout.dtype),
                   chk_list_text(arg->layout.rank, arg->layout.shape).text);
    else if (arg->kind == CHK_STRING)
        chk_append(text, "\"%.24s\"", arg->string);
    else if (arg->kind == CHK_ABSENT)
        chk_append(text, "default");
    else if (arg->data.kind != CHK_UNIFORM || arg->data.low < arg->data.high)
        chk_append(text, "random");
    else
        chk_append(text, "%.15Lg", arg->data.low);
}

chk_text chk_arguments_text(const chk_case *c) {
    enum {
        MOST_SHOWN = 7
    };
    chk_text text = {""};
    for (int a = 0, shown = 0; a < c->arg_count && shown <= MOST_SHOWN; a++) {
        if (c->args[a].kind == CHK_DROPPED)
            continue;
        chk_append(&text, "%s", shown > 0 ? ", " : "");
        if (shown++ < MOST_SHOWN)
            describe_arg(&c->args[a], &text);
        else
            chk_append(&text, "...");
    }
    return text;
}
