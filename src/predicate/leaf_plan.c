/* Literals become ranges or sets of the operand's own values, so that rows are tested with no conversion. */
#include <stdlib.h>

#include "engine/bitmap.h"
#include "predicate/leaf.h"

static const char *kind_of(bool is_text, osm_meaning meaning) {
    static const char *const kinds[] = {[OSM_PLAIN] = "a number",
                                        [OSM_EXACT] = "a number",
                                        [OSM_INSTANT] = "a date or time with no time zone",
                                        [OSM_ZONED_INSTANT] = "a time with a time zone",
                                        [OSM_DURATION] = "a duration",
                                        [OSM_TIME_OF_DAY] = "a time of day"};
    return is_text ? "a string" : kinds[osm_is_time(meaning) ? meaning : OSM_PLAIN];
}

static const char *kind_of_type(const osm_type *type) {
    return kind_of(type->reading == OSM_READ_TEXT, type->measure.meaning);
}

static osm_status require_kind(const osm_source *source, const char *kind, osm_test test) {
    const char *own = kind_of_type(&source->type);
    if (own != kind)
        return OSM_FAIL(OSM_ERR_DTYPE, "%s holds %s, and is compared with %s", source->name, own, kind);
    if (source->type.reading == OSM_READ_TEXT && test != OSM_TEST_EQ && test != OSM_TEST_IN)
        return OSM_FAIL(OSM_ERR_DTYPE, "%s holds a string, which is tested only for equality", source->name);
    return OSM_OK;
}

static bool is_text(const osm_literal *literal) {
    return literal->value.kind == OSM_VALUE_STRING && literal->value.as.string &&
           literal->unit.meaning != OSM_EXACT;
}

static const unsigned relations_of[] = {[OSM_TEST_EQ] = OSM_EQUAL,
                                        [OSM_TEST_LT] = OSM_LESS,
                                        [OSM_TEST_LE] = OSM_LESS | OSM_EQUAL,
                                        [OSM_TEST_GT] = OSM_GREATER,
                                        [OSM_TEST_GE] = OSM_GREATER | OSM_EQUAL};

/* The source's values that equal the literal, as osm_values_equal_to gives them. A string gives {0}. */
static osm_status range_of(const osm_source *source, const osm_literal *literal, osm_test test,
                           osm_range *range) {
    osm_quantity quantity = {0};
    osm_measure measure = {0};
    const osm_status status = is_text(literal) ? OSM_OK : osm_read_literal(literal, &quantity, &measure);
    if (status != OSM_OK) {
        osm_prefix_error(source->name);
        return status;
    }
    const osm_type *type = &source->type;
    const bool is_nan = quantity.is_real && isnan(quantity.real);
    /* pandas has one NaT for every kind of time, and lists a missing value of any kind as NaN. */
    if (!is_nan ||
        !(test == OSM_TEST_IN || (osm_is_time(measure.meaning) && osm_is_time(type->measure.meaning))))
        OSM_TRY(require_kind(source, kind_of(is_text(literal), measure.meaning), test));
    *range = (osm_range){.real_low = is_nan ? NAN : 0};
    if (!is_nan && type->reading != OSM_READ_TEXT)
        *range = osm_stored_equal_to(type, quantity, &measure, osm_steps_in(&measure, &type->measure));
    return OSM_OK;
}

/* Cuts a range down to what the source can hold. False if nothing is left. */
static bool clip(const osm_source *source, osm_range *range) {
    if (osm_has_nat(source) && range->low <= INT64_MIN)
        range->low = INT64_MIN + 1;
    return osm_limit_to_dtype(source->type.reading == OSM_READ_DTYPE ? source->type.dtype : OSM_NO_DTYPE,
                              range);
}

static void add_range(osm_leaf *leaf, osm_range range) {
    if (!clip(&leaf->source, &range))
        return;
    leaf->range_tests[leaf->range_count] = osm_range_test(leaf->source.type.dtype, &range);
    leaf->ranges[leaf->range_count++] = range;
}

static osm_status plan_bounds(osm_leaf *leaf, osm_test test, const osm_literal *literals) {
    osm_range first, last;
    OSM_TRY(range_of(&leaf->source, &literals[0], test, &first));
    if (test != OSM_TEST_BETWEEN) {
        add_range(leaf, osm_values_related_to(leaf->source.type.dtype, relations_of[test], first));
        return OSM_OK;
    }
    OSM_TRY(range_of(&leaf->source, &literals[1], test, &last));
    if (!isnan(last.real_low))
        add_range(leaf, (osm_range){first.low, last.high, first.real_low, last.real_high});
    return OSM_OK;
}

static uint64_t signature_of(const char *text, size_t length, osm_layout layout) {
    char padded[16] = {0};
    if (layout != OSM_LAYOUT_VIEWS)
        return osm_text_signature(length < 8 ? memcpy(padded, text, length) : text, length);
    osm_store_bits(padded, length, 4);
    memcpy(padded + 4, text, length < 12 ? length : 12);
    return osm_view_signature(padded);
}

static void add_member(osm_leaf *leaf, const osm_literal *literal, const osm_range *range) {
    const osm_type *type = &leaf->source.type;
    if (type->reading == OSM_READ_TEXT) {
        const char *text = literal->value.as.string;
        const size_t length = literal->length > 0 ? literal->length : strlen(text);
        osm_set_add(&leaf->set, osm_text_member(text, length), signature_of(text, length, type->layout));
    } else if (type->reading == OSM_READ_INT128) {
        const char *member = memcpy(leaf->members + leaf->member_count++ * (int64_t)sizeof range->low,
                                    &range->low, sizeof range->low);
        osm_set_add(&leaf->set, osm_text_member(member, sizeof range->low), 0);
    } else {
        char *member = leaf->members + leaf->member_count++ * osm_width(type->dtype);
        if (osm_is_floating(type))
            osm_cast_any((const char *)&range->real_low, OSM_FP64, member, type->dtype);
        else
            osm_store_bits(member, (uint64_t)range->low, (size_t)osm_width(type->dtype));
    }
}

static osm_status plan_members(const osm_kernels *kernels, osm_leaf *leaf, osm_test test,
                               const osm_literal *literals, size_t count) {
    const osm_type *type = &leaf->source.type;
    const bool is_text = type->reading == OSM_READ_TEXT, has_keys = type->reading == OSM_READ_DTYPE;
    if (is_text || count > OSM_MOST_RANGES) {
        leaf->method = OSM_BY_SET;
        if ((!has_keys && !osm_set_open(&leaf->set, count)) ||
            (!is_text && !(leaf->members = calloc(count, has_keys ? 8 : sizeof(osm_int128)))))
            return OSM_FAIL_FOR_MEMORY();
    }
    bool has_null = false;
    for (size_t i = 0; i < count; i++) {
        osm_range range;
        if (literals[i].value.kind == OSM_VALUE_NONE) {
            has_null = true;
            continue;
        }
        OSM_TRY(range_of(&leaf->source, &literals[i], test, &range));
        if (!clip(&leaf->source, &range))
            continue;
        if (leaf->method == OSM_BY_RANGES)
            add_range(leaf, range);
        else if (range.low == range.high)
            add_member(leaf, &literals[i], &range);
        else
            return OSM_FAIL(OSM_ERR_DTYPE,
                            "%s has more digits than a real; expected exact numbers in a set of more than %d",
                            leaf->source.name, OSM_MOST_RANGES);
    }
    if (leaf->method == OSM_BY_SET && has_keys)
        OSM_TRY(osm_key_set_open(
            &leaf->keys, &(osm_team){NULL, kernels, true},
            &(osm_line){leaf->members, leaf->member_count, osm_width(type->dtype), type->dtype}));
    if (has_null && leaf->negates) { /* a row that is not found might still equal the null */
        leaf->method = OSM_BY_RANGES;
        leaf->range_count = 0;
        leaf->negates = false;
    }
    return OSM_OK;
}

/* A null on either side makes a comparison null, and so does nothing to its opposite. */
static osm_status plan_test(const osm_kernels *kernels, osm_leaf *leaf, const osm_term *term) {
    const osm_type *type = &leaf->source.type;
    const osm_test test = term->test == OSM_TEST_NE ? OSM_TEST_EQ : term->test;
    leaf->negates = leaf->negates != (term->test == OSM_TEST_NE);
    if (test == OSM_TEST_NULL) {
        leaf->method = OSM_BY_NULLS;
    } else if (type->layout == OSM_LAYOUT_NULL ||
               (term->other && leaf->other.type.layout == OSM_LAYOUT_NULL)) {
        leaf->negates = false;
    } else if (type->reading == OSM_READ_NEVER ||
               (term->other && leaf->other.type.reading == OSM_READ_NEVER)) {
        return OSM_FAIL(OSM_ERR_DTYPE, "%s has a type that can be tested only for nulls",
                        type->reading == OSM_READ_NEVER ? leaf->source.name : leaf->other.name);
    } else if (test == OSM_TEST_TRUE) {
        if (type->dtype != OSM_BOOL && type->dtype != OSM_UINT8)
            return OSM_FAIL(OSM_ERR_DTYPE, "%s is not of bool; expected that, or a comparison",
                            leaf->source.name);
        add_range(leaf, (osm_range){1, UINT8_MAX});
    } else if (test == OSM_TEST_NAN) {
        if (kind_of_type(type) != kind_of(false, OSM_PLAIN))
            return OSM_FAIL(OSM_ERR_DTYPE, "%s holds %s; only a number can be NaN", leaf->source.name,
                            kind_of_type(type));
        add_range(leaf, (osm_range){-OSM_HUGE, OSM_HUGE, -INFINITY, INFINITY});
        leaf->negates = !leaf->negates;
    } else if (term->other) {
        OSM_TRY(require_kind(&leaf->source, kind_of_type(&leaf->other.type), test));
        osm_plan_pair(leaf, relations_of[test]);
    } else if (test == OSM_TEST_EQ || test == OSM_TEST_IN) {
        return plan_members(kernels, leaf, test, term->literals, term->literal_count);
    } else {
        return plan_bounds(leaf, test, term->literals);
    }
    return OSM_OK;
}

static bool are_same_entries(const struct ArrowArray *a, const struct ArrowArray *b) {
    return a->length == b->length && a->offset == b->offset && a->n_buffers == b->n_buffers &&
           (a->n_buffers == 0 ||
            memcmp(a->buffers, b->buffers, (size_t)a->n_buffers * sizeof *a->buffers) == 0);
}

static osm_status plan_lookup(const osm_kernels *kernels, const osm_leaf *leaf, const osm_stretch *codes,
                              osm_lookup *lookup) {
    osm_stretch entries = osm_dictionary_of(codes);
    const int64_t count = entries.length;
    if (!(lookup->passes = calloc((size_t)osm_words(count) + 1, sizeof *lookup->passes)))
        return OSM_FAIL_FOR_MEMORY();
    for (int64_t done = 0; done < count; done += OSM_BLOCK_ROWS, entries.first += OSM_BLOCK_ROWS)
        osm_leaf_test(kernels, leaf, &entries, NULL, osm_min(count - done, OSM_BLOCK_ROWS), NULL,
                      lookup->passes + done / 64);
    const bool first_passes = lookup->passes[0] & 1;
    const int64_t begin = osm_find_bit(lookup->passes, 0, count, !first_passes),
                  end = osm_find_bit(lookup->passes, begin, count, first_passes);
    const int spare = 64 - 8 * (int)codes->type->width;
    lookup->is_range = osm_find_bit(lookup->passes, end, count, !first_passes) == count &&
                       (uint64_t)count - 1 <= UINT64_MAX >> spare;
    lookup->range = begin < end
                        ? (osm_predicate){first_passes, {(uint64_t)begin, (uint64_t)(end - begin - 1)}}
                        : (osm_predicate){!first_passes, {0, UINT64_MAX >> spare}};
    return OSM_OK;
}

static osm_status plan_lookups(const osm_kernels *kernels, osm_leaf *leaf) {
    const osm_column *column = leaf->source.operand->column;
    if (!(leaf->lookups = calloc(column->piece_count + 1, sizeof *leaf->lookups)))
        return OSM_FAIL_FOR_MEMORY();
    osm_stretch last = {0};
    for (int64_t row = 0; row < column->length; row += last.length) {
        const osm_stretch codes = osm_stretch_at(&leaf->source, row);
        if (last.array && are_same_entries(last.array->dictionary, codes.array->dictionary))
            leaf->lookups[codes.piece] = leaf->lookups[last.piece];
        else
            OSM_TRY(plan_lookup(kernels, leaf, &codes, &leaf->lookups[codes.piece]));
        last = codes;
    }
    return OSM_OK;
}

static osm_status check_parts(const osm_term *term, const char *name) {
    const bool compares = term->test <= OSM_TEST_GE;
    const size_t literals = term->test == OSM_TEST_IN        ? term->literal_count
                            : term->test == OSM_TEST_BETWEEN ? 2
                                                             : compares && !term->other;
    if (term->literal_count != literals || (literals > 0 && !term->literals) || (term->other && !compares) ||
        literals > (size_t)1 << 40)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "%s has %zu literals%s, which does not fit its test", name,
                        term->literals ? term->literal_count : 0, term->other ? " and another operand" : "");
    for (size_t i = 0; i < literals && term->test != OSM_TEST_IN; i++)
        if (term->literals[i].value.kind == OSM_VALUE_NONE)
            return OSM_FAIL(OSM_ERR_DTYPE,
                            "%s is compared with a null, which is never true; test for null instead", name);
    return OSM_OK;
}

osm_status osm_leaf_open(const osm_kernels *kernels, osm_leaf *leaf, const osm_term *term, bool negates) {
    leaf->method = OSM_BY_RANGES;
    leaf->negates = negates;
    leaf->range_count = 0;
    leaf->set.slots = NULL;
    leaf->keys.scratch.memory = leaf->members = NULL;
    leaf->member_count = 0;
    leaf->lookups = NULL;
    leaf->other.operand = NULL;
    OSM_TRY(osm_source_open(&leaf->source, &term->operand));
    OSM_TRY(check_parts(term, leaf->source.name));
    if (term->other)
        OSM_TRY(osm_source_open(&leaf->other, term->other));
    OSM_TRY(plan_test(kernels, leaf, term));
    const bool looks_up = leaf->source.codes.dtype != OSM_NO_DTYPE && leaf->method != OSM_BY_PAIR;
    return looks_up ? plan_lookups(kernels, leaf) : OSM_OK;
}

void osm_leaf_close(osm_leaf *leaf) {
    const uint64_t *freed = NULL;
    for (size_t i = 0; leaf->lookups && i < leaf->source.operand->column->piece_count; i++) {
        uint64_t *passes = leaf->lookups[i].passes;
        if (passes && passes != freed) {
            freed = passes;
            free(passes);
        }
    }
    free(leaf->lookups);
    free(leaf->members);
    osm_key_set_close(&leaf->keys, NULL);
    osm_set_close(&leaf->set);
}
