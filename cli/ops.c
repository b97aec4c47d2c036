/* Shows the declarations. docs/operators.md is this file's Markdown. */
#include <string.h>

#include "check/op.h"
#include "cli/commands.h"

static chk_text dtypes_text(uint64_t dtypes) {
    chk_text text = {""};
    bool all = true;
    for (osm_dtype dtype = OSM_BOOL; osm_dtype_name(dtype); dtype++) {
        if ((dtypes >> dtype & 1) != 0)
            chk_append(&text, "%s%s", *text.text ? ", " : "", osm_dtype_name(dtype));
        else
            all = false;
    }
    return all ? (chk_text){"any dtype"} : text;
}

static chk_text type_text(const osm_param *param) {
    static const char *const kinds[] = {
        [OSM_VALUE_INT] = "integer",      [OSM_VALUE_UINT] = "unsigned integer",
        [OSM_VALUE_REAL] = "real number", [OSM_VALUE_COMPLEX] = "number",
        [OSM_VALUE_STRING] = "string",    [OSM_VALUE_INTS] = "list of integers"};
    if (osm_param_dtypes(param) != 0)
        return dtypes_text(osm_param_dtypes(param));
    chk_text text;
    chk_say(&text, "%s", kinds[osm_param_kind(param)]);
    return text;
}

static chk_text role_text(const osm_param *param) {
    static const char *const roles[] = {
        [OSM_ROLE_INPUT] = "input", [OSM_ROLE_ATTRIBUTE] = "attribute", [OSM_ROLE_OUTPUT] = "output"};
    const uint32_t flags = osm_param_flags(param);
    chk_text text;
    chk_say(&text, "%s%s%s%s%s", roles[osm_param_role(param)], flags & OSM_PARAM_OPTIONAL ? ", optional" : "",
            flags & OSM_PARAM_VARIABLE_LENGTH ? ", any capacity" : "",
            flags & OSM_PARAM_IN_PLACE ? ", may be in place" : "",
            flags & OSM_PARAM_DIFFERENTIABLE ? ", differentiable" : "");
    return text;
}

static void append_default(chk_text *text, osm_value value) {
    if (value.kind == OSM_VALUE_INT)
        chk_append(text, "=%" PRId64, value.as.i);
    else if (value.kind == OSM_VALUE_REAL)
        chk_append(text, "=%g", value.as.real);
    else if (value.kind == OSM_VALUE_DTYPE)
        chk_append(text, "=%s", osm_dtype_name(value.as.dtype));
}

static chk_text signature(const osm_op *op) {
    chk_text text, outputs = {""};
    chk_say(&text, "%s(", osm_op_name(op));
    const osm_param *param = NULL;
    for (size_t p = 0; (param = osm_op_param(op, p)); p++) {
        if (osm_param_role(param) == OSM_ROLE_OUTPUT) {
            chk_append(&outputs, "%s%s", *outputs.text ? ", " : "", osm_param_name(param));
            continue;
        }
        chk_append(&text, "%s%s", p > 0 ? ", " : "", osm_param_name(param));
        append_default(&text, osm_param_default(param));
    }
    chk_append(&text, ") -> %s", outputs.text);
    return text;
}

static void print_paragraph(const char *text) {
    enum {
        COLUMNS = 100
    };
    while (*text) {
        const char *end = strlen(text) > COLUMNS ? memrchr(text, ' ', COLUMNS + 1) : NULL;
        const int length = (int)(end ? (size_t)(end - text) : strlen(text));
        printf("%.*s\n", length, text);
        text += length + (end != NULL);
    }
    printf("\n");
}

static void print_op(const osm_op *op, bool markdown) {
    if (markdown)
        printf("\n## %s\n\n    ", osm_op_name(op));
    printf("%s\n\n", signature(op).text);
    print_paragraph(osm_op_summary(op));
    print_paragraph(osm_op_details(op));
    if (markdown)
        printf("| Parameter | Role | Takes | Meaning |\n|---|---|---|---|\n");
    const osm_param *param = NULL;
    for (size_t p = 0; (param = osm_op_param(op, p)); p++)
        printf(markdown ? "| `%s` | %s | %s | %s |\n" : "  %-12s %s: %s. %s\n", osm_param_name(param),
               role_text(param).text, type_text(param).text, osm_param_summary(param));
}

int cli_ops(int argc, char **argv) {
    if (argc > 3)
        return cli_refuse("ops takes one operator at most");
    if (argc == 2) {
        for (size_t i = 0; osm_op_at(i); i++)
            printf("%s\n    %s\n", signature(osm_op_at(i)).text, osm_op_summary(osm_op_at(i)));
    } else if (strcmp(argv[2], "--markdown") == 0) {
        printf("# Operators\n\n<!-- Written by `make docs`, from the declarations in src/ops/. -->\n\n"
               "All of them keep the [rules for every call](c-api.md#rules-for-every-call).\n");
        for (size_t i = 0; osm_op_at(i); i++)
            print_op(osm_op_at(i), true);
    } else {
        bool in_place = false;
        const chk_op *match = chk_op_matching(argv[2], &in_place);
        if (!match)
            return cli_refuse("there is no operator \"%s\"; opsmith ops lists them", argv[2]);
        print_op(osm_op_find(match->name), false);
    }
    return CLI_SUCCESS;
}
