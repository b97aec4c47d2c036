/* Prints one of the files that only restate the declarations. `make generate` lays out the C and stores it.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/describe.h"

#define NOTICE "/* Written by `make generate`, from the declarations in src/ops/. Do not edit. */\n"

enum {
    COLUMNS = 107, /* .clang-format's limit, less the end of a comment */
    LONGEST_LINE = 400
};

static bool has(const osm_param *param, osm_param_flag flag) {
    return (osm_param_flags(param) & flag) != 0;
}

/* Its function is in operators_extra.h, since it takes an attribute from an output. */
static bool is_written_by_hand(const osm_op *op) {
    return strcmp(osm_op_name(op), "cond_take") == 0;
}

/* The function of an operator whose name ends in an underscore writes to its first input. */
static bool is_first_input_again(const osm_op *op, const osm_param *param) {
    const char *name = osm_op_name(op);
    return osm_param_role(param) == OSM_ROLE_OUTPUT && name[strlen(name) - 1] == '_';
}

/* How a parameter is written in C. `@` stands for its name, and `$` for that without a final s. */
typedef struct spelling {
    const char *declared, *passed, *name, *note;
} spelling;

static const spelling *attribute_spelling(const osm_param *param) {
    static const spelling present[] = {
        [OSM_VALUE_INT] = {"int64_t @", "{OSM_VALUE_INT, .as.i = @}", "@", ""},
        [OSM_VALUE_UINT] = {"uint64_t @", "{OSM_VALUE_UINT, .as.u = @}", "@", ""},
        [OSM_VALUE_REAL] = {"double @", "{OSM_VALUE_REAL, .as.real = @}", "@", ""},
        [OSM_VALUE_NUMBER] = {"osm_value @", "@", "@", ""},
        [OSM_VALUE_STRING] = {"const char *@", "{OSM_VALUE_STRING, .as.string = @}", "@", ""},
        [OSM_VALUE_DTYPE] = {"osm_dtype @", "{OSM_VALUE_DTYPE, .as.dtype = @}", "@", ""},
        [OSM_VALUE_INTS] = {"const int64_t *$s, size_t $_count", "{OSM_VALUE_INTS, .as.ints = {$s, $_count}}",
                            "$s", ""}};
    static const spelling maybe_absent[] = {
        [OSM_VALUE_INT] = {"const int64_t *@", "{@ ? OSM_VALUE_INT : OSM_VALUE_NONE, .as.i = @ ? *@ : 0}",
                           "@", " May be NULL."},
        [OSM_VALUE_UINT] = {"const uint64_t *@", "{@ ? OSM_VALUE_UINT : OSM_VALUE_NONE, .as.u = @ ? *@ : 0}",
                            "@", " May be NULL."},
        [OSM_VALUE_REAL] = {"const double *@", "{@ ? OSM_VALUE_REAL : OSM_VALUE_NONE, .as.real = @ ? *@ : 0}",
                            "@", " May be NULL."},
        [OSM_VALUE_NUMBER] = {"osm_value @", "@", "@", " May be of kind OSM_VALUE_NONE."},
        [OSM_VALUE_STRING] = {"const char *@", "{@ ? OSM_VALUE_STRING : OSM_VALUE_NONE, .as.string = @}", "@",
                              " May be NULL."},
        [OSM_VALUE_DTYPE] = {"osm_dtype @", "{@ ? OSM_VALUE_DTYPE : OSM_VALUE_NONE, .as.dtype = @}", "@",
                             " May be OSM_NO_DTYPE."},
        [OSM_VALUE_INTS] = {"const int64_t *$s, size_t $_count",
                            "{$s || $_count > 0 ? OSM_VALUE_INTS : OSM_VALUE_NONE, .as.ints = {$s, $_count}}",
                            "$s", " NULL, with a count of 0, leaves it out."}};
    static const spelling boolean = {"bool @", "{OSM_VALUE_INT, .as.i = @}", "@", ""};
    if (has(param, OSM_PARAM_BOOLEAN))
        return &boolean;
    const bool optional = has(param, OSM_PARAM_OPTIONAL) && osm_param_default(param).kind == OSM_VALUE_NONE;
    return &(optional ? maybe_absent : present)[osm_param_kind(param)];
}

static const spelling *spelling_of(const osm_param *param) {
    static const spelling input = {"const osm_tensor *@", "@", "@", ""},
                          output = {"const osm_tensor *@", "(osm_tensor *)@", "@", ""},
                          list = {"const osm_tensor *const *$s, size_t $_count", "$s, $_count", "$s", ""},
                          view = {"osm_tensor *@", "@", "@", " It is filled in, and may be the input."};
    if (osm_param_role(param) == OSM_ROLE_ATTRIBUTE)
        return attribute_spelling(param);
    if (osm_param_role(param) == OSM_ROLE_INPUT)
        return has(param, OSM_PARAM_LIST) ? &list : &input;
    return has(param, OSM_PARAM_VIEW) ? &view : &output;
}

static void spell(const char *pattern, const osm_param *param) {
    const char *name = osm_param_name(param);
    const int length = (int)strlen(name), stem = length - (name[length - 1] == 's');
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it takes static tables to be zero */
    for (; *pattern; pattern++) {
        if (*pattern == '@' || *pattern == '$')
            printf("%.*s", *pattern == '@' ? length : stem, name);
        else
            putchar(*pattern);
    }
}

static void print_prototype(const osm_op *op) {
    printf("osm_status osm_%s(const osm_context *context", osm_op_name(op));
    const osm_param *param = NULL;
    for (size_t p = 0; (param = osm_op_param(op, p)) && !is_first_input_again(op, param); p++) {
        printf(", ");
        spell(spelling_of(param)->declared, param);
    }
    printf(")");
}

static void print_comment(const osm_op *op) {
    printf("\n/* ");
    cli_print_wrapped(osm_op_summary(op), " * ", COLUMNS);
    printf("\n * ");
    cli_print_wrapped(osm_op_details(op), " * ", COLUMNS);
    const osm_param *param = NULL;
    for (size_t p = 0; (param = osm_op_param(op, p)) && !is_first_input_again(op, param); p++) {
        char line[LONGEST_LINE];
        const bool is_tensor = osm_param_role(param) != OSM_ROLE_ATTRIBUTE;
        snprintf(line, sizeof line, "%s%s%s%s%s", osm_param_summary(param), spelling_of(param)->note,
                 has(param, OSM_PARAM_NUMBER) ? " May be an osm_number." : "",
                 is_tensor && has(param, OSM_PARAM_OPTIONAL) ? " May be NULL." : "",
                 has(param, OSM_PARAM_IN_PLACE) ? " May be exactly an input." : "");
        printf("\n *   ");
        spell(spelling_of(param)->name, param);
        printf(": ");
        cli_print_wrapped(line, " *     ", COLUMNS - strlen(osm_param_name(param)) - 1);
    }
    printf(" */\n");
}

static void print_header(void) {
    printf(
        NOTICE
        "/* The operators. Callers own every output. A call that is refused writes nothing, and\n"
        " * osm_last_error() names the argument. docs/operators.md adds the dtypes and defaults.\n"
        " * An osm_value is a number of any kind, such as (osm_value){OSM_VALUE_REAL, .as.real = 0.5}. */\n"
        "#ifndef OPSMITH_OPERATORS_H\n#define OPSMITH_OPERATORS_H\n\n#include <stdbool.h>\n\n"
        "#include \"opsmith/operators_extra.h\"\n#include \"opsmith/registry.h\"\n\n"
        "#ifdef __cplusplus\nextern \"C\" {\n#endif\n");
    const osm_op *op = NULL;
    for (size_t i = 0; (op = osm_op_at(i)); i++) {
        if (is_written_by_hand(op))
            continue;
        print_comment(op);
        printf("OSM_API OSM_NODISCARD ");
        print_prototype(op);
        printf(";\n");
    }
    printf("\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n");
}

/* Prints osm_op_call's array and count for one role. */
static void print_arguments(const osm_op *op, osm_role role) {
    static const char *const arrays[] = {[OSM_ROLE_INPUT] = "(const osm_tensor *const[]){",
                                         [OSM_ROLE_ATTRIBUTE] = "(const osm_value[]){",
                                         [OSM_ROLE_OUTPUT] = "(osm_tensor *const[]){"};
    size_t count = 0;
    const osm_param *param = NULL;
    printf(", ");
    for (size_t p = 0; (param = osm_op_param(op, p)); p++) {
        if (osm_param_role(param) != role)
            continue;
        if (has(param, OSM_PARAM_LIST) && count > 0) {
            fprintf(stderr, "%s has a list after another input, so its function must be written by hand\n",
                    osm_op_name(op));
            exit(EXIT_FAILURE);
        }
        if (has(param, OSM_PARAM_LIST)) {
            spell(spelling_of(param)->passed, param);
            return;
        }
        printf("%s", count++ == 0 ? arrays[role] : ", ");
        spell(spelling_of(param)->passed, is_first_input_again(op, param) ? osm_op_param(op, 0) : param);
    }
    printf("%s, %zu", count > 0 ? "}" : "NULL", count);
}

static void print_functions(void) {
    printf(NOTICE "#include \"ops/call/op.h\"\n");
    const osm_op *op = NULL;
    for (size_t i = 0; (op = osm_op_at(i)); i++) {
        if (is_written_by_hand(op))
            continue;
        printf("\n");
        print_prototype(op);
        printf(" {\nreturn osm_op_call(context, &osm_op_%s", osm_op_name(op));
        for (osm_role role = OSM_ROLE_INPUT; role <= OSM_ROLE_OUTPUT; role++)
            print_arguments(op, role);
        printf(");\n}\n");
    }
}

/* Without an argument, it lists the files. */
int main(int argc, char **argv) {
    static const struct {
        const char *path;
        void (*print)(void);
    } files[] = {{"include/opsmith/operators.h", print_header},
                 {"src/ops/call/functions.c", print_functions},
                 {"docs/operators.md", cli_print_reference_page}};
    bool known = argc == 1;
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        if (argc == 1) {
            puts(files[i].path);
        } else if (strcmp(argv[1], files[i].path) == 0) {
            files[i].print();
            known = true;
        }
    }
    if (!known)
        fprintf(stderr, "%s is not a generated file\n", argv[1]);
    return known && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
