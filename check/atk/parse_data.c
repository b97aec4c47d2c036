#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "check/atk/parse.h"

static bool parse_bound(chk_parser *parser, const char *field, json_object *value, long double *bound) {
    return chk_as_number(value, bound) ||
           chk_complain(parser, field, value, value ? "expected a number" : "has a null; expected a number");
}

/* v, [v] or [low, high] */
static bool parse_bounds(chk_parser *parser, const char *field, json_object *value, osm_dtype dtype,
                         long double *low, long double *high) {
    const bool is_list = json_object_is_type(value, json_type_array);
    const size_t length = is_list ? json_object_array_length(value) : 1;
    if (!value || length < 1 || length > 2)
        return chk_complain(parser, field, value, value ? "expected a value or [low, high]" : "is missing");
    if (!parse_bound(parser, field, is_list ? json_object_array_get_idx(value, 0) : value, low) ||
        !parse_bound(parser, field, is_list ? json_object_array_get_idx(value, length - 1) : value, high))
        return false;
    if (dtype == OSM_BOOL && *low > *high) { /* as in [true, false] */
        *low = 0;
        *high = 1;
    }
    return *low <= *high || (isnan(*low) && isnan(*high)) ||
           chk_complain(parser, field, value, "expected low <= high");
}

static bool parse_parameter(chk_parser *parser, const char *field, json_object *value, bool is_spread,
                            double *range) {
    long double low = 0, high = 0;
    if (!parse_bounds(parser, field, value, OSM_FP64, &low, &high))
        return false;
    range[0] = (double)low;
    range[1] = (double)high;
    if (!isfinite(range[0]) || !isfinite(range[1]))
        return chk_complain(parser, field, value, "expected finite numbers");
    return !is_spread || low >= 0 || chk_complain(parser, field, value, "expected no negative number");
}

bool chk_parse_range(chk_parser *parser, json_object *range, osm_dtype dtype, chk_data *data) {
    if (!json_object_is_type(range, json_type_object)) {
        data->kind = CHK_UNIFORM;
        return parse_bounds(parser, "range_values", range, dtype, &data->low, &data->high);
    }
    chk_warn_of_slips(parser, "range_values.", range, "name, mean, std");
    json_object *name = chk_field(parser, range, "name");
    if (name && !chk_is_word(name, "nd"))
        return chk_unsupported(parser,
                               chk_format("inputs[%d] has the distribution %.40s; only \"nd\" is known",
                                          parser->input, chk_json_source(name, JSON_C_TO_STRING_SPACED)));
    data->kind = CHK_NORMAL;
    return parse_parameter(parser, "range_values.mean", chk_field(parser, range, "mean"), false,
                           data->mean) &&
           parse_parameter(parser, "range_values.std", chk_field(parser, range, "std"), true, data->std);
}

/* "0x7fc00000" */
static bool parse_pattern(json_object *value, int64_t width, char *dst) {
    const char *text = json_object_is_type(value, json_type_string) ? json_object_get_string(value) : "";
    char *end = NULL;
    errno = 0;
    const uint64_t bits = strtoull(text, &end, 16);
    memcpy(dst, &bits, (size_t)width);
    return strncasecmp(text, "0x", 2) == 0 && *end == '\0' && errno == 0 &&
           (width == 8 || bits >> 8 * width == 0);
}

static bool parse_bits(chk_parser *parser, json_object *bits, osm_dtype dtype, chk_data *data) {
    if (chk_is_word(bits, "random")) {
        data->kind = CHK_RANDOM_BITS;
        return true;
    }
    const int64_t count =
        json_object_is_type(bits, json_type_array) ? (int64_t)json_object_array_length(bits) : 0;
    const int64_t width = chk_dtype(chk_dtype(dtype)->part)->width;
    if (count == 0 || count % chk_parts(dtype) != 0)
        return chk_complain(parser, "opsmith.bits", bits,
                            "expected \"random\", or a list with a pattern per element (two if complex)");
    data->kind = CHK_LISTED;
    data->listed_count = count / chk_parts(dtype);
    data->listed = chk_allocate((size_t)count, (size_t)width);
    for (int64_t i = 0; i < count; i++) {
        json_object *pattern = json_object_array_get_idx(bits, (size_t)i);
        if (!parse_pattern(pattern, width, data->listed + i * width))
            return chk_complain(parser, "opsmith.bits", pattern,
                                "expected a string like \"0x3c00\" that fits the dtype");
    }
    return true;
}

bool chk_parse_own_data(chk_parser *parser, json_object *own, osm_dtype dtype, chk_data *data) {
    json_object *density = chk_field(parser, own, "density"), *bits = chk_field(parser, own, "bits");
    long double share = 0;
    if (density && !(chk_as_number(density, &share) && share >= 0 && share <= 1))
        return chk_complain(parser, "opsmith.density", density, "expected a number from 0 to 1");
    data->thinned = density != NULL;
    data->density = (double)share;
    return !bits || parse_bits(parser, bits, dtype, data);
}
