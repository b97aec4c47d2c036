/* From one JSON case to a chk_case. docs/cases.md is the specification. */
#ifndef CHK_PARSE_H
#define CHK_PARSE_H

#include "check/atk/fields.h"

enum {
    CHK_MAX_INPUTS = 256,
    CHK_MAX_ARGS = 4096 /* with the items of lists */
};

/* Fills in parser->c. */
bool chk_parse_case(chk_parser *parser, json_object *object);

/* The field "standard", with its options. */
bool chk_parse_standard(chk_parser *parser, json_object *standard);

/* Appends to parser->c. */
bool chk_parse_input(chk_parser *parser, json_object *object);

/* Appends the items of the list that input `parser->input` is. */
bool chk_parse_items(chk_parser *parser, json_object *list);

/* `range_values`, for numbers of that dtype. */
bool chk_parse_range(chk_parser *parser, json_object *range, osm_dtype dtype, chk_data *data);

/* The `density` and `bits` of an input's `opsmith` object. */
bool chk_parse_own_data(chk_parser *parser, json_object *own, osm_dtype dtype, chk_data *data);

/* A field such as "backward", or "opsmith.repeat" if `object` is the `opsmith` object. */
bool chk_parse_flag(chk_parser *parser, json_object *object, const char *field, bool *is_set);

/* Rewrites what ATK spells in its own way in the terms of the operator's declaration. */
void chk_adopt_dialect(chk_case *c);

#endif
