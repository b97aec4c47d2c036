#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "check/atk/parse.h"

static bool is_one_of(const char *word, const char *const *words, size_t count) {
    for (size_t i = 0; word && i < count; i++)
        if (strcasecmp(word, words[i]) == 0)
            return true;
    return false;
}

static bool parse_strides(chk_parser *parser, json_object *own, chk_arg *arg) {
    json_object *strides = chk_field(parser, own, "strides"), *offset = chk_field(parser, own, "offset");
    size_t count = 0;
    if (strides && !chk_integers(parser, "opsmith.strides", strides, arg->layout.strides, &count))
        return false;
    if (strides && count != (size_t)arg->layout.rank)
        return chk_complain(parser, "opsmith.strides", strides, "expected one for each axis of the shape");
    int64_t lowest = 0, highest = 0;
    if (chk_count(&arg->layout) > 0 && !chk_reach(&arg->layout, &lowest, &highest))
        return chk_complain(parser, "opsmith.strides", strides,
                            "expected them to span fewer than 2^62 elements");
    arg->offset = -lowest;
    if (offset && !chk_integer(parser, "opsmith.offset", offset, &arg->offset))
        return false;
    if (arg->offset < -lowest || arg->offset >= (int64_t)1 << 62)
        return chk_complain(parser, "opsmith.offset", offset,
                            "expected one that puts every element within the storage");
    return true;
}

static bool parse_tensor(chk_parser *parser, json_object *object, const char *dtype_name, json_object *range,
                         chk_arg *arg) {
    const bool empty = chk_is_word(range, "null");
    json_object *sizes = chk_field(parser, object, "shape");
    json_object *own = chk_own_object(parser, object, "strides, offset, density, bits, shared");
    chk_shape shape = {0};
    size_t rank = 0;
    if (!sizes && (!range || (empty && !dtype_name)))
        return true; /* an optional tensor that is left out */
    if (!dtype_name)
        return chk_complain(parser, "dtype", NULL, "is missing");
    if ((sizes || !empty) && !chk_integers(parser, "shape", sizes, shape.sizes, &rank))
        return false;
    if (rank > OSM_MAX_RANK)
        return chk_unsupported(parser, chk_format("inputs[%d] has rank %zu; the limit is %d", parser->input,
                                                  rank, OSM_MAX_RANK));
    for (; (size_t)shape.rank < rank; shape.rank++)
        if (shape.sizes[shape.rank] < 0)
            return chk_complain(parser, "shape", sizes, "expected no negative size");
    if (chk_shape_count(&shape) < 0)
        return chk_complain(parser, "shape", sizes, "expected fewer than 2^62 elements");
    arg->fp8 = chk_format8_named(dtype_name);
    const osm_dtype dtype = arg->fp8 ? OSM_UINT8 : chk_dtype_named(dtype_name);
    if (dtype == OSM_NO_DTYPE || (arg->fp8 && !parser->c->is_outside))
        return chk_unsupported(parser, chk_format("inputs[%d] has the dtype \"%.40s\", which Opsmith lacks",
                                                  parser->input, dtype_name));

    arg->kind = CHK_TENSOR;
    if (empty && chk_shape_count(&shape) > 0) {
        shape.rank += shape.rank == 0;
        shape.sizes[0] = 0;
    }
    arg->layout = chk_dense(dtype, &shape);
    arg->data = (chk_data){CHK_UNIFORM, .low = -5, .high = 5};
    if (range && !empty && !chk_parse_range(parser, range, dtype, &arg->data))
        return false;
    if (own && !json_object_is_type(own, json_type_object))
        return chk_complain(parser, "opsmith", own, "expected an object");
    return !own || (parse_strides(parser, own, arg) && chk_parse_own_data(parser, own, dtype, &arg->data) &&
                    chk_parse_flag(parser, own, "opsmith.shared", &arg->is_shared));
}

static bool is_whole(const chk_data *data) {
    return data->kind == CHK_UNIFORM && fabsl(data->low) < 0x1p63L && fabsl(data->high) < 0x1p63L &&
           data->low == truncl(data->low) && data->high == truncl(data->high);
}

static bool is_range(json_object *list) {
    long double low = 0, high = 0;
    return json_object_array_length(list) == 2 && chk_as_number(json_object_array_get_idx(list, 0), &low) &&
           chk_as_number(json_object_array_get_idx(list, 1), &high) && low <= high;
}

static bool is_both_truths(json_object *range) {
    return strcasecmp(chk_json_source(range, JSON_C_TO_STRING_PLAIN), "[true,false]") == 0;
}

static void keep_spelling(const char *word, char kept[16]) {
    for (size_t i = 0; word && word[i] && i < 15; i++)
        kept[i] = isalnum((unsigned char)word[i]) ? (char)tolower(word[i]) : '_';
}

/* By its dtype, or without one, by its spelling. */
static osm_dtype written_as(const char *dtype_name, json_object *range) {
    if (!dtype_name) {
        const char *text = chk_json_text(range);
        return strcasestr(text, "true") || strcasestr(text, "false") ? OSM_BOOL
               : strpbrk(text, ".eE")                                ? OSM_FP64
                                                                     : OSM_NO_DTYPE;
    }
    return strcasestr(dtype_name, "bool")                 ? OSM_BOOL
           : strcasestr(dtype_name, "complex")            ? OSM_COMPLEX128
           : chk_is_floating(chk_dtype_named(dtype_name)) ? OSM_FP64
                                                          : OSM_NO_DTYPE;
}

static bool parse_attribute(chk_parser *parser, const char *dtype_name, json_object *range, chk_arg *arg) {
    static const char *const string_dtypes[] = {"string", "str"};
    long double number = 0;
    if (!range || chk_is_word(range, "null"))
        return true;
    if (parser->c->is_outside && is_both_truths(range)) {
        chk_make_number(arg, 0, true)->data.high = 1;
        arg->written_as = OSM_BOOL;
        return true;
    }
    if (json_object_is_type(range, json_type_array) && !is_range(range)) {
        arg->kind = CHK_LIST;
        return true;
    }
    const bool numeric = dtype_name && (strcasestr(dtype_name, "int") || strcasestr(dtype_name, "bool"));
    const bool real = dtype_name && chk_dtype_named(dtype_name) != OSM_NO_DTYPE && !numeric;
    if (json_object_is_type(range, json_type_string) &&
        (is_one_of(dtype_name, string_dtypes, CHK_LENGTH(string_dtypes)) ||
         (!numeric && !real && !chk_as_number(range, &number)))) {
        arg->kind = CHK_STRING;
        arg->string = chk_format("%s", json_object_get_string(range));
        return true;
    }
    if (!chk_parse_range(parser, range, numeric ? OSM_INT64 : OSM_FP64, &arg->data))
        return false;
    /* A constant keeps its value whatever its dtype says: 2.5 groups must be refused, not read as 2. */
    const bool drawn = arg->data.kind == CHK_NORMAL || arg->data.low < arg->data.high;
    arg->kind = CHK_NUMBER;
    arg->written_as = written_as(dtype_name, range);
    arg->is_pair = json_object_is_type(range, json_type_array);
    arg->layout.dtype =
        (drawn && numeric) || (!(drawn && real) && is_whole(&arg->data)) ? OSM_INT64 : OSM_FP64;
    const long double value = arg->data.low;
    if (!drawn && value >= 0x1p63L && value < 0x1p64L && value == truncl(value))
        arg->layout.dtype = OSM_UINT64;
    if (!drawn && value == INT64_MIN)
        arg->layout.dtype = OSM_INT64;
    if (!drawn && !numeric && value == 0 && signbit(value))
        arg->layout.dtype = OSM_FP64;
    return true;
}

static bool parse_imaginary(chk_parser *parser, json_object *own, chk_arg *arg) {
    const bool is_object = json_object_is_type(own, json_type_object);
    if (own && !is_object)
        chk_warn_of_field(parser, "opsmith", "is no object, and is ignored");
    json_object *imaginary = is_object ? chk_field(parser, own, "imaginary") : NULL;
    long double part = 0;
    if (imaginary && !chk_as_number(imaginary, &part))
        return chk_complain(parser, "opsmith.imaginary", imaginary, "expected a number");
    arg->imaginary = (double)part;
    return true;
}

/* A list is a nested array of inputs, which may each have the list's type. Or else one input stands for it:
 * with values, or with the shape of a single tensor. */
static bool parse_argument(chk_parser *parser, json_object *object, int owner) {
    static const char *const tensors[] = {"tensor", "tensors", "tensor_tuple"};
    static const char *const values[] = {"attr", "scalar", "scalars", "attrs", "scalar_tuple", "attr_tuple"};
    chk_arg *arg = chk_add_arg(parser->c, CHK_ABSENT);
    arg->owner = owner;
    if (json_object_is_type(object, json_type_array)) {
        json_object *first = json_object_array_get_idx(object, 0);
        const char *name =
            json_object_is_type(first, json_type_object) ? chk_string_field(parser, first, "name") : NULL;
        arg->kind = CHK_LIST;
        if (json_object_is_type(first, json_type_object))
            keep_spelling(chk_string_field(parser, first, "type"), arg->type);
        arg->name = name ? chk_format("%s", name) : NULL;
        return true;
    }
    if (!json_object_is_type(object, json_type_object))
        return !object || chk_complain(parser, "", object, "expected an object");

    const char *type = chk_string_field(parser, object, "type");
    const char *name = chk_string_field(parser, object, "name"),
               *dtype = chk_string_field(parser, object, "dtype");
    const bool is_tensor =
        type ? is_one_of(type, tensors, CHK_LENGTH(tensors)) : chk_field(parser, object, "shape") != NULL;
    arg->name = name ? chk_format("%s", name) : NULL;
    keep_spelling(type, arg->type);
    keep_spelling(dtype, arg->dtype);
    json_object *range = chk_field(parser, object, "range_values");
    if (json_object_is_type(range, json_type_array) && json_object_array_length(range) == 1)
        range = json_object_array_get_idx(range, 0);
    if (dtype && strcasecmp(dtype, "non_param") == 0) {
        arg->kind = CHK_DROPPED;
        arg->string = range ? chk_format("%s", chk_json_text(range)) : NULL;
    }
    if (arg->kind == CHK_DROPPED || chk_is_word(range, "default"))
        return true;
    if (type && !is_tensor && !is_one_of(type, values, CHK_LENGTH(values)))
        return chk_complain(parser, "type", chk_field(parser, object, "type"),
                            "expected tensor, scalar or attr, or a list of them");
    if (owner < 0 && type && !is_one_of(type, tensors, 1) && !is_one_of(type, values, 2)) {
        arg->kind = is_tensor || (range && !chk_is_word(range, "null")) ? CHK_LIST : CHK_ABSENT;
        return true;
    }
    return is_tensor ? parse_tensor(parser, object, dtype, range, arg) &&
                           chk_parse_flag(parser, object, "backward", &arg->backward)
                     : parse_attribute(parser, dtype, range, arg) &&
                           parse_imaginary(parser, chk_own_object(parser, object, "imaginary"), arg);
}

static void warn_of_slips(chk_parser *parser, json_object *input) {
    chk_warn_of_slips(parser, "", input,
                      "name, dtype, type, shape, range_values, backward, opsmith, required");
}

bool chk_parse_input(chk_parser *parser, json_object *object) {
    warn_of_slips(parser, object);
    return parse_argument(parser, object, -1);
}

static bool parse_item(chk_parser *parser, json_object *item, const char *dtype) {
    if (parser->c->arg_count >= CHK_MAX_ARGS)
        return chk_complain(parser, "", NULL, "brings the case past the limit of 4096 inputs and list items");
    bool parsed = false;
    if (json_object_is_type(item, json_type_object)) {
        parsed = parse_argument(parser, item, parser->input);
    } else {
        chk_arg *arg =
            chk_add_arg(parser->c, json_object_is_type(item, json_type_array) ? CHK_LIST : CHK_ABSENT);
        arg->owner = parser->input;
        keep_spelling(dtype, arg->dtype);
        parsed = arg->kind == CHK_LIST || parse_attribute(parser, dtype, item, arg);
    }
    return parsed && (parser->c->args[parser->c->arg_count - 1].kind != CHK_LIST ||
                      chk_unsupported(parser, chk_format("inputs[%d] is a list of lists", parser->input)));
}

bool chk_parse_items(chk_parser *parser, json_object *list) {
    const char *dtype = NULL;
    if (json_object_is_type(list, json_type_object)) {
        const char *type = chk_string_field(parser, list, "type");
        json_object *values = chk_field(parser, list, "range_values");
        if ((type && strcasestr(type, "tensor")) || !json_object_is_type(values, json_type_array))
            return parse_item(parser, list, NULL);
        json_object *first = json_object_array_get_idx(values, 0);
        dtype = chk_string_field(parser, list, "dtype");
        list = json_object_array_length(values) == 1 && json_object_is_type(first, json_type_array) ? first
                                                                                                    : values;
    }
    for (size_t i = 0; i < json_object_array_length(list); i++) {
        warn_of_slips(parser, json_object_array_get_idx(list, i));
        if (!parse_item(parser, json_object_array_get_idx(list, i), dtype))
            return false;
    }
    return true;
}
