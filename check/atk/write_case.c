#include "check/atk/write_case.h"

#include <math.h>
#include <string.h>

#include "check/atk/seal.h"
#include "check/base/files.h"
#include "check/reference/catalog.h"
#include "check/reference/entry_points.h"

/* Strings have come through the reader, so only what JSON forbids needs escaping. */
static void write_string(const char *text, FILE *file) {
    fputc('"', file);
    for (; *text; text++) {
        if ((unsigned char)*text < 0x20 || *text == '"' || *text == '\\')
            fprintf(file, "\\u%04x", *text);
        else
            fputc(*text, file);
    }
    fputc('"', file);
}

static void write_number(long double value, FILE *file) {
    if (!isfinite(value))
        fprintf(file, "\"%s\"", isnan(value) ? "nan" : value > 0 ? "inf" : "-inf");
    else if (value == truncl(value) && value > -0x1p63L && value < 0x1p64L)
        fprintf(file, value == 0 && signbit(value) ? "%.1Lf" : "%.0Lf", value);
    else
        fprintf(file, fabsl(value) >= 0x1p63L ? "%.17e" : "%.17g", (double)value);
}

static void write_pair(long double low, long double high, FILE *file) {
    fputc('[', file);
    write_number(low, file);
    if (!isnan(low) && !(isinf(low) && low == high)) {
        fputs(", ", file);
        write_number(high, file);
    }
    fputc(']', file);
}

/* Data that ATK cannot describe get an ordinary range, and the truth in the `opsmith` object. */
static void write_range(const chk_arg *arg, FILE *file) {
    const chk_data *data = &arg->data;
    fputs("\"range_values\": ", file);
    if (data->kind == CHK_NORMAL) {
        fputs("{\"name\": \"nd\", \"mean\": ", file);
        write_pair(data->mean[0], data->mean[1], file);
        fputs(", \"std\": ", file);
        write_pair(data->std[0], data->std[1], file);
        fputc('}', file);
    } else if (data->kind != CHK_UNIFORM) {
        write_pair(-5, 5, file);
    } else if (arg->kind == CHK_TENSOR || data->low < data->high) {
        write_pair(data->low, data->high, file);
    } else {
        write_number(data->low, file);
    }
}

static void write_bits(const chk_arg *arg, FILE *file) {
    const int width = (int)chk_dtype(chk_dtype(arg->layout.dtype)->part)->width;
    for (int64_t i = 0; i < arg->data.listed_count * chk_parts(arg->layout.dtype); i++) {
        uint64_t bits = 0;
        memcpy(&bits, arg->data.listed + i * width, (size_t)width);
        fprintf(file, "%s\"0x%0*" PRIx64 "\"", i > 0 ? ", " : "[", 2 * width, bits);
    }
    fputc(']', file);
}

/* Starts a member of the `opsmith` object, and the object with the first. */
static void own_key(const char *key, bool *is_open, FILE *file) {
    fprintf(file, ", %s\"%s\": ", *is_open ? "" : "\"opsmith\": {", key);
    *is_open = true;
}

static void write_tensor(const chk_arg *arg, const char *type, bool with_bits, FILE *file) {
    const osm_tensor *layout = &arg->layout;
    bool is_open = false;
    fprintf(file, "\"type\": \"%s\", \"dtype\": \"%s\", \"shape\": %s, ", type, chk_tensor_dtype_name(arg),
            chk_list_text(layout->rank, layout->shape).text);
    write_range(arg, file);
    if (!chk_is_dense(layout) || arg->offset != 0) {
        own_key("strides", &is_open, file);
        fprintf(file, "%s, \"offset\": %" PRId64, chk_list_text(layout->rank, layout->strides).text,
                arg->offset);
    }
    if (arg->data.thinned) {
        own_key("density", &is_open, file);
        write_number(arg->data.density, file);
    }
    if (arg->is_shared) {
        own_key("shared", &is_open, file);
        fputs("true", file);
    }
    if (with_bits && (arg->data.kind == CHK_RANDOM_BITS || arg->data.kind == CHK_LISTED)) {
        own_key("bits", &is_open, file);
        if (arg->data.kind == CHK_LISTED)
            write_bits(arg, file);
        else
            fputs("\"random\"", file);
    }
    fputs(is_open ? "}" : "", file);
}

/* An outside case keeps its author's word, on which the argument's type in Python and in C depends. */
static const char *type_of(const chk_case *c, const chk_arg *arg) {
    const chk_arg *whole = arg->owner >= 0 ? &c->args[arg->owner] : arg;
    const bool is_item = arg->owner >= 0 || arg->kind == CHK_LIST,
               has_items = strchr(whole->type, '_') || strstr(whole->type, "rs");
    const bool fits = is_item == has_items && (arg->kind == CHK_TENSOR) == (*whole->type == 't');
    if (c->is_outside && *whole->type && (fits || arg->kind == CHK_ABSENT))
        return whole->type;
    return arg->kind == CHK_TENSOR ? "tensor" : is_item ? "attrs" : arg->is_operand ? "scalar" : "attr";
}

static const char *dtype_of(const chk_case *c, const chk_arg *arg) {
    static const char *const kinds[] = {"bool", "int", "double", "complex128"};
    const bool is_number = arg->kind == CHK_NUMBER;
    if (c->is_outside && *arg->dtype && arg->kind != CHK_STRING)
        return arg->dtype;
    if (is_number)
        return kinds[chk_kind_of(c->is_outside && arg->written_as ? arg->written_as : arg->layout.dtype)];
    return arg->kind == CHK_LIST ? "int" : arg->kind == CHK_DROPPED ? "non_param" : "string";
}

static void write_arg(const chk_case *c, int position, const char *name, bool with_bits, FILE *file) {
    const chk_arg *arg = &c->args[position];
    if (arg->kind == CHK_LIST) {
        int written = 0;
        for (int a = position + 1; a < c->arg_count; a++) {
            if (c->args[a].owner == position) {
                fputs(written++ > 0 ? ", " : "[", file);
                write_arg(c, a, name, with_bits, file);
            }
        }
        if (written > 0) {
            fputc(']', file);
            return;
        }
    }
    fputs("{\"name\": ", file);
    write_string(name ? name : "", file);
    fputs(", \"required\": true, ", file);
    if (arg->backward)
        fputs("\"backward\": true, ", file);
    if (arg->kind == CHK_TENSOR)
        write_tensor(arg, type_of(c, arg), with_bits, file);
    else
        fprintf(file, "\"type\": \"%s\", \"dtype\": \"%s\", ", type_of(c, arg), dtype_of(c, arg));
    if (arg->kind == CHK_NUMBER) {
        write_range(arg, file);
        if (arg->imaginary != 0) {
            fputs(", \"opsmith\": {\"imaginary\": ", file);
            write_number(arg->imaginary, file);
            fputc('}', file);
        }
    } else if (arg->kind == CHK_LIST) {
        fputs("\"range_values\": []", file);
    } else if (arg->kind != CHK_TENSOR) {
        fputs("\"range_values\": ", file);
        write_string(arg->string ? arg->string : "default", file);
    }
    fputc('}', file);
}

static void write_option(const char *dtype, const char *name, chk_option option, int *written, FILE *file) {
    if (!option.is_given)
        return;
    fprintf(file, "%s\"%s%s%s\": ", (*written)++ > 0 ? ", " : "", dtype, *dtype ? "_" : "", name);
    write_number(option.value, file);
}

static void write_options(const chk_options *options, FILE *file) {
    int written = 0, overridden = 0;
    for (chk_ratio ratio = 0; ratio < CHK_RATIOS; ratio++)
        write_option("", chk_ratio_name(ratio), options->ratios[ratio], &written, file);
    for (chk_row row = CHK_ROW_E4M3; row < CHK_ROWS; row++)
        for (chk_limit limit = 0; limit < CHK_LIMITS; limit++)
            write_option(chk_row_name(row), chk_limit_name(limit), options->limits[row][limit], &written,
                         file);
    for (int output = 0; output < CHK_MAX_RESULTS; output++) {
        if (options->rows[output] && overridden++ == 0)
            fprintf(file, "%s\"output_dtype_overrides\": {", written > 0 ? ", " : "");
        if (options->rows[output])
            fprintf(file, "%s\"%d\": \"%s\"", overridden > 1 ? ", " : "", output,
                    chk_row_name(options->rows[output]));
    }
    fputs(overridden > 0 ? "}" : "", file);
}

static void write_standard(const chk_case *c, FILE *file) {
    chk_new_text text;
    chk_begin_text(&text);
    if (c->options)
        write_options(c->options, text.file);
    CHK_SCOPED_TEXT char *options = chk_end_text(&text);
    fprintf(file, "\"standard\": {\"acc\": %s", *options ? "{" : "");
    write_string(c->unknown_standard       ? c->unknown_standard
                 : c->has_default_standard ? "default"
                                           : chk_standard_text(c->standard, c->ulps).text,
                 file);
    if (*options)
        fprintf(file, ": {%s}}", options);
    fputs(", \"perf\": \"not_key\"}", file);
}

static void write_results(const chk_case *c, FILE *file) {
    int written = 0;
    for (int result = 1, last = -1; result <= CHK_MAX_RESULTS; result++) {
        for (int a = 0; a < c->arg_count; a++) {
            const int whole = c->args[a].owner >= 0 ? c->args[a].owner : a;
            if (c->args[a].result == result && whole != last)
                fprintf(file, "%s%d", written++ > 0 ? ", " : ", \"outputs\": [", last = whole);
        }
    }
    fputs(written > 0 ? "]" : "", file);
}

static void write_group(const chk_case *c, chk_group group, bool with_bits, FILE *file) {
    int written = 0;
    for (int a = 0; a < c->arg_count && c->args[a].owner < 0; a++) {
        if (c->args[a].group != group)
            continue;
        if (written == 0)
            fprintf(file, ", \"%s\": [", chk_group_name(group));
        fputs(written++ > 0 ? ",\n  " : "\n  ", file);
        write_arg(c, a, c->args[a].name, with_bits, file);
    }
    fputs(written > 0 ? "]" : group == CHK_INPUTS ? ", \"inputs\": []" : "", file);
}

static bool suits_entry_point(const chk_case *c, const osm_acl_signature *entry, bool in_place) {
    const osm_op *op = osm_op_find(entry->op);
    const osm_param *param = NULL;
    bool has_numbers = false, takes_numbers = false;
    for (int a = 0; a < c->arg_count; a++)
        has_numbers |= c->args[a].is_operand;
    for (size_t p = 0; (param = osm_op_param(op, p)); p++)
        takes_numbers |=
            osm_param_role(param) == OSM_ROLE_INPUT && chk_takes_scalar(entry, osm_param_name(param));
    return !chk_takes_out_first(entry) && (in_place || !chk_is_in_place(entry)) &&
           has_numbers == takes_numbers;
}

static void write_names(const chk_case *c, FILE *file) {
    bool in_place = false;
    const chk_op *op = chk_op_matching(c->op_name, &in_place);
    fputs("\"name\": ", file);
    write_string(c->op_name, file);
    in_place |= c->changed_arg == 0;
    const osm_acl_signature *entry = op ? chk_entry_point_for(op->name) : NULL;
    if (entry && suits_entry_point(c, entry, in_place))
        fprintf(file, ", \"aclnn_name\": \"%s%s\"", in_place ? "Inplace" : "", chk_bare_name(entry));
    fputs(", ", file);
}

void chk_write_case(const chk_case *c, bool with_bits, FILE *file) {
    bool is_open = false;
    fprintf(file, "{\"id\": %" PRId64 ", %s", c->id, c->labels ? c->labels : "");
    if (!c->labels)
        write_names(c, file);
    write_standard(c, file);
    write_results(c, file);
    if (c->changed_arg >= 0)
        fprintf(file, ", \"outputs\": %d", c->changed_arg);
    if (c->backward)
        fputs(", \"backward\": true", file);
    if (c->expects_error) {
        fputs(", \"expected_error_msg\": ", file);
        write_string(c->expected_message ? c->expected_message : "any", file);
    }
    if (c->has_seed) {
        own_key("seed", &is_open, file);
        fprintf(file, "%" PRId64, (int64_t)c->seed);
    }
    if (c->is_variant) {
        own_key("variant", &is_open, file);
        fputs("true", file);
    }
    if (c->repeats) {
        own_key("repeat", &is_open, file);
        fputs("true", file);
    }
    fputs(is_open ? "}" : "", file);
    for (chk_group group = CHK_INPUTS; group < CHK_GROUPS; group++)
        write_group(c, group, with_bits, file);
    fputc('}', file);
}

void chk_write_cases(const chk_case *cases, size_t count, FILE *file) {
    fputc('[', file);
    for (size_t i = 0; i < count; i++) {
        fputs(i > 0 ? ",\n" : "\n", file);
        chk_write_case(&cases[i], true, file);
    }
    fputs("\n]\n", file);
}

char *chk_case_file_text(const chk_case *c) {
    chk_new_text text;
    chk_begin_text(&text);
    chk_write_cases(c, 1, text.file);
    return chk_end_text(&text);
}

bool chk_save_case(const char *path, const chk_case *c, chk_text *problem) {
    CHK_SCOPED_TEXT char *text = chk_case_file_text(c);
    chk_make_parents(path);
    return chk_save_sealed(path, text, problem);
}
