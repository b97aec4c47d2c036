#include "check/atk/write_case.h"

#include <math.h>
#include <string.h>

#include "check/base/files.h"
#include "check/reference/catalog.h"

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

static void write_tensor(const chk_arg *arg, FILE *file) {
    const osm_tensor *layout = &arg->layout;
    bool is_open = false;
    fprintf(file, "\"type\": \"tensor\", \"dtype\": \"%s\", \"shape\": %s, ", osm_dtype_name(layout->dtype),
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
    if (arg->data.kind == CHK_RANDOM_BITS || arg->data.kind == CHK_LISTED) {
        own_key("bits", &is_open, file);
        if (arg->data.kind == CHK_LISTED)
            write_bits(arg, file);
        else
            fputs("\"random\"", file);
    }
    fputs(is_open ? "}" : "", file);
}

static void write_arg(const chk_case *c, int position, const char *name, FILE *file) {
    static const char *const kinds[] = {"bool", "int", "double", "complex128"};
    const chk_arg *arg = &c->args[position];
    if (arg->kind == CHK_LIST) {
        int written = 0;
        for (int a = position + 1; a < c->arg_count; a++) {
            if (c->args[a].owner == position) {
                fputs(written++ > 0 ? ", " : "[", file);
                write_arg(c, a, name, file);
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
    if (arg->kind == CHK_TENSOR) {
        write_tensor(arg, file);
    } else if (arg->kind == CHK_LIST) {
        fputs("\"type\": \"attrs\", \"dtype\": \"int\", \"range_values\": []", file);
    } else if (arg->kind == CHK_NUMBER) {
        fprintf(file, "\"type\": \"%s\", \"dtype\": \"%s\", ",
                arg->owner >= 0   ? "attrs"
                : arg->is_operand ? "scalar"
                                  : "attr",
                kinds[chk_kind_of(arg->layout.dtype)]);
        write_range(arg, file);
        if (arg->imaginary != 0) {
            fputs(", \"opsmith\": {\"imaginary\": ", file);
            write_number(arg->imaginary, file);
            fputc('}', file);
        }
    } else {
        fprintf(file, "\"type\": \"attr\", \"dtype\": \"%s\", \"range_values\": ",
                arg->kind == CHK_DROPPED ? "non_param" : "string");
        write_string(arg->string ? arg->string : "default", file);
    }
    fputc('}', file);
}

static bool suits_entry_point(const chk_case *c, const chk_op *op, bool in_place) {
    bool has_numbers = false;
    for (int a = 0; a < c->arg_count; a++)
        has_numbers |= c->args[a].is_operand;
    return op->aclnn.name && !op->aclnn.out_first && (in_place || !op->aclnn.only_in_place) &&
           has_numbers == op->aclnn.takes_numbers;
}

static void write_case(const chk_case *c, FILE *file) {
    bool in_place = false, is_open = false;
    const chk_op *op = chk_op_matching(c->op_name, &in_place);
    fprintf(file, "{\"id\": %" PRId64 ", \"name\": ", c->id);
    write_string(c->op_name, file);
    in_place |= c->changed_arg == 0;
    if (op && suits_entry_point(c, op, in_place))
        fprintf(file, ", \"aclnn_name\": \"%s%s\"", in_place ? "Inplace" : "", op->aclnn.name);
    fputs(", \"standard\": {\"acc\": ", file);
    write_string(c->unknown_standard ? c->unknown_standard : chk_standard_text(c->standard, c->ulps).text,
                 file);
    fputs(", \"perf\": \"not_key\"}", file);
    if (c->changed_arg >= 0)
        fprintf(file, ", \"outputs\": %d", c->changed_arg);
    if (c->backward)
        fputs(", \"backward\": true", file);
    if (c->expects_error)
        fputs(", \"expected_error_msg\": \"any\"", file);
    if (c->has_seed) {
        own_key("seed", &is_open, file);
        fprintf(file, "%" PRId64, (int64_t)c->seed);
    }
    if (c->repeats) {
        own_key("repeat", &is_open, file);
        fputs("true", file);
    }
    fprintf(file, "%s, \"inputs\": [", is_open ? "}" : "");
    for (int a = 0; a < c->arg_count && c->args[a].owner < 0; a++) {
        fputs(a > 0 ? ",\n  " : "\n  ", file);
        write_arg(c, a, c->args[a].name, file);
    }
    fputs("]}", file);
}

void chk_write_cases(const chk_case *cases, size_t count, FILE *file) {
    fputc('[', file);
    for (size_t i = 0; i < count; i++) {
        fputs(i > 0 ? ",\n" : "\n", file);
        write_case(&cases[i], file);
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
    chk_new_file file;
    chk_make_parents(path);
    if (!chk_begin_file(&file, path, problem))
        return false;
    chk_write_cases(c, 1, file.file);
    return chk_commit_file(&file, problem);
}
