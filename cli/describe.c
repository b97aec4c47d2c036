#include "cli/describe.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static bool has(const osm_param *param, osm_param_flag flag) {
    return (osm_param_flags(param) & flag) != 0;
}

static void print_dtypes(uint64_t dtypes) {
    bool all = true;
    for (osm_dtype dtype = OSM_BOOL; osm_dtype_name(dtype); dtype++)
        all = all && (dtypes >> dtype & 1) != 0;
    if (all) {
        printf("any dtype");
        return;
    }
    const char *separator = "";
    for (osm_dtype dtype = OSM_BOOL; osm_dtype_name(dtype); dtype++) {
        if ((dtypes >> dtype & 1) != 0) {
            printf("%s%s", separator, osm_dtype_name(dtype));
            separator = ", ";
        }
    }
}

static void print_type(const osm_param *param) {
    static const char *const kinds[] = {
        [OSM_VALUE_INT] = "integer",      [OSM_VALUE_UINT] = "unsigned integer",
        [OSM_VALUE_REAL] = "real number", [OSM_VALUE_NUMBER] = "number",
        [OSM_VALUE_STRING] = "string",    [OSM_VALUE_INTS] = "list of integers"};
    if (has(param, OSM_PARAM_LIST))
        printf("list of tensors of ");
    if (has(param, OSM_PARAM_NUMBER))
        printf("number, or tensor of ");
    if (osm_param_dtypes(param) != 0)
        print_dtypes(osm_param_dtypes(param));
    else
        printf("%s", has(param, OSM_PARAM_BOOLEAN) ? "boolean" : kinds[osm_param_kind(param)]);
}

static void print_role(const osm_param *param) {
    static const char *const roles[] = {
        [OSM_ROLE_INPUT] = "input", [OSM_ROLE_ATTRIBUTE] = "attribute", [OSM_ROLE_OUTPUT] = "output"};
    printf("%s%s%s%s%s", roles[osm_param_role(param)], has(param, OSM_PARAM_OPTIONAL) ? ", optional" : "",
           has(param, OSM_PARAM_VARIABLE_LENGTH) ? ", any capacity" : "",
           has(param, OSM_PARAM_IN_PLACE) ? ", may be in place" : "",
           has(param, OSM_PARAM_DIFFERENTIABLE) ? ", differentiable" : "");
}

static void print_default(const osm_param *param) {
    const osm_value value = osm_param_default(param);
    if (!has(param, OSM_PARAM_OPTIONAL))
        return;
    switch (value.kind) {
    case OSM_VALUE_NONE: printf("=none"); break;
    case OSM_VALUE_INT:
        if (has(param, OSM_PARAM_BOOLEAN))
            printf("=%s", value.as.i ? "true" : "false");
        else
            printf("=%" PRId64, value.as.i);
        break;
    case OSM_VALUE_UINT: printf("=%" PRIu64, value.as.u); break;
    case OSM_VALUE_REAL: printf("=%g", value.as.real); break;
    case OSM_VALUE_COMPLEX: printf("=%g%+gi", value.as.parts[0], value.as.parts[1]); break;
    case OSM_VALUE_STRING: printf("=\"%s\"", value.as.string); break;
    case OSM_VALUE_DTYPE: printf("=%s", osm_dtype_name(value.as.dtype)); break;
    case OSM_VALUE_INTS:
        printf("=[");
        for (size_t i = 0; i < value.as.ints.count; i++)
            printf("%s%" PRId64, i > 0 ? ", " : "", value.as.ints.items[i]);
        printf("]");
        break;
    }
}

static void print_signature(const osm_op *op) {
    const osm_param *param = NULL;
    printf("%s(", osm_op_name(op));
    for (size_t p = 0; (param = osm_op_param(op, p)); p++) {
        if (osm_param_role(param) != OSM_ROLE_OUTPUT) {
            printf(has(param, OSM_PARAM_LIST) ? "%s[%s]" : "%s%s", p > 0 ? ", " : "", osm_param_name(param));
            print_default(param);
        }
    }
    const char *separator = ") -> ";
    for (size_t p = 0; (param = osm_op_param(op, p)); p++) {
        if (osm_param_role(param) == OSM_ROLE_OUTPUT) {
            printf("%s%s", separator, osm_param_name(param));
            separator = ", ";
        }
    }
}

/* It does not end the last line. */
static void print_wrapped(const char *text) {
    const size_t columns = 100;
    const char *end = NULL;
    for (; strlen(text) > columns && (end = memrchr(text, ' ', columns + 1)); text = end + 1)
        printf("%.*s\n", (int)(end - text), text);
    printf("%s", text);
}

static void print_operator(const osm_op *op, bool markdown) {
    const char *const paragraphs[] = {osm_op_summary(op), osm_op_details(op)};
    print_signature(op);
    for (size_t i = 0; i < 2; i++) {
        printf("\n\n");
        print_wrapped(paragraphs[i]);
    }
    printf("\n\n%s", markdown ? "| Parameter | Role | Takes | Meaning |\n|---|---|---|---|\n" : "");
    const osm_param *param = NULL;
    for (size_t p = 0; (param = osm_op_param(op, p)); p++) {
        printf(markdown ? "| `%s` | " : "  %-12s ", osm_param_name(param));
        print_role(param);
        printf(markdown ? " | " : ": ");
        print_type(param);
        printf(markdown ? " | %s |\n" : ". %s\n", osm_param_summary(param));
    }
}

void cli_list_operators(void) {
    for (size_t i = 0; osm_op_at(i); i++) {
        print_signature(osm_op_at(i));
        printf("\n    %s\n", osm_op_summary(osm_op_at(i)));
    }
}

void cli_describe_operator(const osm_op *op) {
    print_operator(op, false);
}

void cli_print_reference_page(void) {
    for (size_t i = 0; osm_op_at(i); i++) {
        printf("\n### %s\n\n    ", osm_op_name(osm_op_at(i)));
        print_operator(osm_op_at(i), true);
    }
}
