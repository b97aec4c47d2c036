#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "check/atk/parse.h"

/* The key of an object's one member, with null ones left out unless they stand alone. "" if it has none, and
 * NULL if it has more or is no object. */
static const char *only_key(json_object *object) {
    if (!json_object_is_type(object, json_type_object))
        return NULL;
    const char *key = "";
    const struct json_object_iterator end = json_object_iter_end(object);
    for (struct json_object_iterator at = json_object_iter_begin(object); !json_object_iter_equal(&at, &end);
         json_object_iter_next(&at)) {
        if (!json_object_iter_peek_value(&at) && json_object_object_length(object) > 1)
            continue;
        if (*key)
            return NULL;
        key = json_object_iter_peek_name(&at);
    }
    return key;
}

static bool parse_option(chk_parser *parser, const char *key, json_object *value, chk_option *option) {
    long double number = 0;
    if (value && !(chk_as_number(value, &number) && number >= 0))
        return chk_complain(parser, key, value, "expected a number from 0");
    if (number > 1 && strcasestr(key, chk_limit_name(CHK_MATCHED_RATIO)))
        return chk_complain(parser, key, value, "expected a share from 0 to 1");
    *option = (chk_option){value != NULL, (double)number};
    return true;
}

static chk_option *ratio_named(chk_options *options, const char *key) {
    for (chk_ratio ratio = 0; ratio < CHK_RATIOS; ratio++)
        if (strcasecmp(key, chk_ratio_name(ratio)) == 0)
            return &options->ratios[ratio];
    return NULL;
}

static bool parse_overrides(chk_parser *parser, const char *field, json_object *overrides) {
    static const char expected[] = "expected outputs' numbers and dtypes, as in {\"0\": \"bf16\"}";
    if (!json_object_is_type(overrides, json_type_object))
        return !overrides || chk_complain(parser, field, overrides, expected);
    json_object_iter each;
    json_object_object_foreachC(overrides, each) {
        char *end = NULL;
        const unsigned long output = strtoul(each.key, &end, 10);
        const chk_row row = each.val ? chk_row_named(chk_json_text(each.val)) : CHK_NO_ROW;
        if (end == each.key || *end || output >= CHK_MAX_RESULTS)
            return chk_complain(parser, field, overrides, expected);
        if (each.val && !row)
            chk_warn_of_field(parser, field, "names a dtype that has no limits; that output keeps its own");
        parser->c->options->rows[output] = (uint8_t)row;
    }
    return true;
}

/* For a key such as fp32_rtol. NULL if it is none. */
static chk_option *limit_named(chk_options *options, const char *key) {
    for (chk_limit limit = 0; limit < CHK_LIMITS; limit++) {
        const int dtype_length = (int)strlen(key) - (int)strlen(chk_limit_name(limit)) - 1;
        if (dtype_length <= 0 || strcasecmp(key + dtype_length + 1, chk_limit_name(limit)) != 0)
            continue;
        chk_text dtype;
        chk_say(&dtype, "%.*s", dtype_length, key);
        return chk_row_named(dtype.text) ? &options->limits[chk_row_named(dtype.text)][limit] : NULL;
    }
    return NULL;
}

static bool parse_options(chk_parser *parser, json_object *options) {
    static const char overrides[] = "output_dtype_overrides";
    const bool has_ratios = chk_has_two_benchmarks(parser->c);
    parser->c->options = chk_allocate(1, sizeof *parser->c->options);
    json_object_iter each;
    json_object_object_foreachC(options, each) {
        chk_option *option = (has_ratios ? ratio_named : limit_named)(parser->c->options, each.key);
        if (option && !parse_option(parser, each.key, chk_field(parser, options, each.key), option))
            return false;
        if (!option && each.val && (has_ratios || strcasecmp(each.key, overrides) != 0))
            chk_warn_of_field(parser, each.key, "is no known option of the standard, and is ignored");
    }
    return has_ratios || parse_overrides(parser, overrides, chk_field(parser, options, overrides));
}

bool chk_parse_standard(chk_parser *parser, json_object *standard) {
    if (standard && !json_object_is_type(standard, json_type_object))
        return chk_complain(parser, "standard", standard, "expected an object such as {\"acc\": \"md5\"}");
    chk_warn_of_slips(parser, "standard.", standard, "acc, perf, mem");
    json_object *acc = standard ? chk_field(parser, standard, "acc") : NULL;
    const char *name = !acc                                         ? ""
                       : json_object_is_type(acc, json_type_string) ? json_object_get_string(acc)
                                                                    : only_key(acc);
    if (!name)
        return chk_complain(parser, "standard.acc", acc, "expected a name, or an object with one key");
    if (*name && !chk_standard_named(name, &parser->c->standard, &parser->c->ulps))
        parser->c->unknown_standard = chk_format("%.60s", name);
    json_object *options =
        json_object_is_type(acc, json_type_object) ? json_object_object_get(acc, name) : NULL;
    parser->c->has_default_standard =
        (!*name || strcasecmp(name, "default") == 0) &&
        !(json_object_is_type(options, json_type_object) && json_object_object_length(options) > 0);
    const bool takes_options = parser->c->unknown_standard ? chk_has_two_benchmarks(parser->c)
                                                           : parser->c->standard == CHK_MIXED_TOLERANCE;
    return !takes_options || !json_object_is_type(options, json_type_object) ||
           parse_options(parser, options);
}
