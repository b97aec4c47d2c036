#include "check/case/case.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

chk_case *chk_add_case(chk_cases *cases) {
    if (cases->count == cases->capacity) {
        cases->capacity = 2 * cases->capacity + 16;
        cases->items = chk_resize(cases->items, cases->capacity, sizeof *cases->items);
    }
    cases->items[cases->count] =
        (chk_case){.id = (int64_t)cases->count, .changed_arg = -1, .is_outside = cases->are_outside};
    return &cases->items[cases->count++];
}

chk_arg *chk_add_arg(chk_case *c, chk_arg_kind kind) {
    c->args = chk_resize(c->args, (size_t)c->arg_count + 1, sizeof *c->args);
    c->args[c->arg_count] = (chk_arg){.kind = kind, .owner = -1};
    return &c->args[c->arg_count++];
}

chk_arg *chk_add_passed_arg(chk_case *c, chk_arg_kind kind) {
    const chk_arg blank = *chk_add_arg(c, kind);
    int position = c->arg_count - 1;
    for (; position > 0 && c->args[position - 1].owner >= 0; position--)
        c->args[position] = c->args[position - 1];
    c->args[position] = blank;
    return &c->args[position];
}

chk_arg *chk_make_number(chk_arg *arg, long double value, bool is_integer) {
    arg->kind = CHK_NUMBER;
    arg->layout.dtype = !is_integer ? OSM_FP64 : value > INT64_MAX ? OSM_UINT64 : OSM_INT64;
    arg->data = (chk_data){CHK_UNIFORM, .low = value, .high = value};
    return arg;
}

chk_arg *chk_add_number(chk_case *c, long double value, bool is_integer) {
    return chk_make_number(chk_add_arg(c, CHK_NUMBER), value, is_integer);
}

static void *copy_of(const void *memory, size_t bytes) {
    return memory ? memcpy(chk_resize(NULL, bytes, 1), memory, bytes) : NULL;
}

static char *copy_string(const char *string) {
    return string ? chk_format("%s", string) : NULL;
}

chk_case chk_copy_case(const chk_case *c) {
    chk_case copy = *c;
    copy.op_name = copy_string(c->op_name);
    copy.unsupported = copy_string(c->unsupported);
    copy.unknown_standard = copy_string(c->unknown_standard);
    copy.expected_message = copy_string(c->expected_message);
    copy.labels = copy_string(c->labels);
    copy.options = copy_of(c->options, sizeof *c->options);
    copy.args = chk_allocate((size_t)c->arg_count, sizeof *c->args);
    for (int a = 0; a < c->arg_count; a++) {
        chk_arg *arg = &copy.args[a];
        *arg = c->args[a];
        arg->name = copy_string(arg->name);
        arg->string = copy_string(arg->string);
        arg->data.listed =
            copy_of(arg->data.listed, (size_t)(arg->data.listed_count * chk_dtype(arg->layout.dtype)->width));
    }
    return copy;
}

void chk_free_case(chk_case *c) {
    for (int a = 0; a < c->arg_count; a++) {
        free(c->args[a].name);
        free(c->args[a].string);
        free(c->args[a].data.listed);
    }
    free(c->args);
    free(c->op_name);
    free(c->unsupported);
    free(c->unknown_standard);
    free(c->expected_message);
    free(c->labels);
    free(c->options);
    *c = (chk_case){0};
}

void chk_free_cases(chk_cases *cases) {
    for (size_t i = 0; i < cases->count; i++)
        chk_free_case(&cases->items[i]);
    free(cases->items);
    *cases = (chk_cases){0};
}

static const struct {
    const char *name;
    chk_standard standard;
} standards[] = {{"md5", CHK_MD5},
                 {"bits", CHK_MD5},
                 {"equal", CHK_EQUAL},
                 {"single_bm", CHK_SINGLE_BM},
                 {"mixed_tolerance_bm", CHK_MIXED_TOLERANCE},
                 {"default", CHK_MIXED_TOLERANCE}};

bool chk_standard_named(const char *name, chk_standard *standard, uint64_t *ulps) {
    for (size_t i = 0; i < CHK_LENGTH(standards); i++) {
        if (strcasecmp(name, standards[i].name) == 0) {
            *standard = standards[i].standard;
            return true;
        }
    }
    const char *count = strncasecmp(name, "ulp:", strlen("ulp:")) == 0 ? name + strlen("ulp:") : "";
    if (!*count || count[strspn(count, "0123456789")] != '\0')
        return false;
    *standard = CHK_ULP;
    *ulps = strtoull(count, NULL, 10);
    return true;
}

chk_text chk_standard_text(chk_standard standard, uint64_t ulps) {
    chk_text text;
    chk_say(&text, "ulp:%" PRIu64, ulps);
    for (size_t i = CHK_LENGTH(standards); i-- > 0;)
        if (standards[i].standard == standard)
            chk_say(&text, "%s", standards[i].name);
    return text;
}

void chk_set_standard(chk_case *c, chk_standard standard, uint64_t ulps) {
    free(c->unknown_standard);
    c->unknown_standard = NULL;
    c->standard = standard;
    c->has_default_standard = false;
    c->ulps = ulps;
    free(c->options);
    c->options = NULL;
}

bool chk_has_two_benchmarks(const chk_case *c) {
    return c->unknown_standard && strcasecmp(c->unknown_standard, "cv_fused_double_benchmark") == 0;
}

const char *chk_group_name(chk_group group) {
    static const char *const names[CHK_GROUPS] = {"inputs", "method_inputs", "tensor_input"};
    return names[group];
}

int chk_next_tensor(const chk_case *c, int position) {
    int top = position < 0 ? 0 : c->args[position].owner < 0 ? position : c->args[position].owner;
    for (int each = position + 1; top < c->arg_count && c->args[top].owner < 0; each = ++top)
        for (; each < c->arg_count; each++)
            if (c->args[each].kind == CHK_TENSOR && (each == top || c->args[each].owner == top))
                return each;
    return -1;
}

const char *chk_tensor_dtype_name(const chk_arg *tensor) {
    return tensor->fp8 ? chk_format8_name(tensor->fp8) : osm_dtype_name(tensor->layout.dtype);
}

int64_t chk_storage_count(const chk_arg *tensor) {
    int64_t lowest = 0, highest = 0;
    if (chk_count(&tensor->layout) == 0)
        return 0;
    chk_reach(&tensor->layout, &lowest, &highest);
    return tensor->offset + highest + 1;
}

static void describe_constant(const chk_arg *arg, bool is_outside, chk_text *text) {
    const bool is_real = chk_is_floating(arg->layout.dtype);
    const size_t start = strlen(text->text);
    if (arg->layout.dtype == OSM_BOOL || (is_outside && arg->written_as == OSM_BOOL))
        chk_append(text, arg->data.low != 0 ? "true" : "false");
    else
        chk_append(text, is_real ? "%.15Lg" : "%.0Lf", arg->data.low);
    if (arg->is_operand && is_real && !strpbrk(text->text + start, ".en"))
        chk_append(text, ".0");
}

static void describe_arg(const chk_case *c, int position, chk_text *text) {
    const chk_arg *arg = &c->args[position];
    if (arg->kind == CHK_LIST) {
        chk_append(text, "[");
        for (int a = position + 1, shown = 0; a < c->arg_count && shown < OSM_MAX_RANK; a++) {
            if (c->args[a].owner == position) {
                chk_append(text, "%s", shown++ > 0 ? "," : "");
                describe_arg(c, a, text);
            }
        }
        chk_append(text, "]");
    } else if (arg->kind == CHK_TENSOR) {
        chk_append(text, "%s%s", chk_tensor_dtype_name(arg),
                   chk_list_text(arg->layout.rank, arg->layout.shape).text);
        if (chk_count(&arg->layout) > 0 && !chk_is_dense(&arg->layout))
            chk_append(text, " strides %s", chk_list_text(arg->layout.rank, arg->layout.strides).text);
    } else if (arg->kind == CHK_STRING)
        chk_append(text, "\"%.24s\"", arg->string);
    else if (arg->kind == CHK_ABSENT)
        chk_append(text, "default");
    else if (arg->data.kind != CHK_UNIFORM || arg->data.low < arg->data.high)
        chk_append(text, "random");
    else
        describe_constant(arg, c->is_outside, text);
    if (arg->imaginary != 0 || (arg->kind == CHK_NUMBER && arg->layout.dtype == OSM_COMPLEX128))
        chk_append(text, "%+.15gi", arg->imaginary);
}

chk_text chk_arguments_text(const chk_case *c) {
    enum {
        MOST_SHOWN = 7
    };
    chk_text text = {""};
    for (int a = 0, shown = 0; a < c->arg_count && shown <= MOST_SHOWN; a++) {
        if (!chk_is_passed(&c->args[a]))
            continue;
        chk_append(&text, "%s", shown > 0 ? ", " : "");
        if (shown++ < MOST_SHOWN)
            describe_arg(c, a, &text);
        else
            chk_append(&text, "...");
    }
    if (c->backward)
        chk_append(&text, "; backward");
    return text;
}

bool chk_names_any(const chk_case *c, const char *const *names, size_t count) {
    for (const char *next = c->op_name; *next; next += *next == '.') {
        char letters[32] = "", *part = letters;
        for (size_t used = 0; *next && *next != '.'; next++)
            if (*next != '_' && used + 1 < sizeof letters)
                letters[used++] = (char)tolower((unsigned char)*next);
        part += strncmp(part, "aclnn", strlen("aclnn")) == 0 ? strlen("aclnn") : 0;
        part += strncmp(part, "inplace", strlen("inplace")) == 0 ? strlen("inplace") : 0;
        for (size_t i = 0; i < count; i++)
            if (strcmp(part, names[i]) == 0)
                return true;
    }
    return false;
}
