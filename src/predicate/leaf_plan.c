/* Literals become ranges or sets of the operand's own values, so that rows are tested with no conversion. */
#include "predicate/leaf_plan.h"

#include <stdlib.h>

#include "engine/bitmap.h"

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

static osm_status require_kind(const osm_source *source, const char *kind) {
    const char *own = kind_of_type(&source->type);
    if (own != kind)
        return OSM_FAIL(OSM_ERR_DTYPE, "%s holds %s, and is compared with %s", source->name, own, kind);
    return OSM_OK;
}

osm_status osm_require_like(const osm_source *source, const osm_type *other) {
    if (other->reading == OSM_READ_NEVER)
        return OSM_FAIL(OSM_ERR_DTYPE, "%s is compared with a type that can be tested only for nulls",
                        source->name);
    return require_kind(source, kind_of_type(other));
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

osm_status osm_read_cell(const osm_source *source, const osm_literal *literal, osm_test test, osm_cell *cell,
                         osm_measure *measure) {
    *cell = (osm_cell){0};
    *measure = source->type.measure;
    if (is_text(literal)) {
        const char *text = literal->value.as.string;
        cell->text = (osm_text){text, literal->length > 0 ? literal->length : strlen(text)};
        return require_kind(source, kind_of(true, OSM_PLAIN));
    }
    const osm_status status = osm_read_literal(literal, &cell->quantity, measure);
    if (status != OSM_OK) {
        osm_prefix_error(source->name);
        return status;
    }
    /* pandas has one NaT for every kind of time, and lists a missing value of any kind as NaN. */
    const bool is_nan = cell->quantity.is_real && isnan(cell->quantity.real);
    if (is_nan &&
        (test == OSM_TEST_IN || (osm_is_time(measure->meaning) && osm_is_time(source->type.measure.meaning))))
        return OSM_OK;
    return require_kind(source, kind_of(false, measure->meaning));
}

bool osm_clip_range(const osm_source *source, osm_range *range) {
    if (osm_has_nat(source) && range->low <= INT64_MIN)
        range->low = INT64_MIN + 1;
    return osm_limit_to_dtype(source->type.reading == OSM_READ_DTYPE ? source->type.dtype : OSM_NO_DTYPE,
                              range);
}

void osm_add_range(osm_leaf *leaf, const osm_range *range) {
    leaf->range_tests[leaf->range_count] = osm_range_test(leaf->source.type.dtype, range);
    leaf->ranges[leaf->range_count++] = *range;
}

static void add_clipped(osm_leaf *leaf, osm_range range) {
    if (osm_clip_range(&leaf->source, &range))
        osm_add_range(leaf, &range);
}

static osm_status plan_bounds(osm_leaf *leaf, osm_test test, const osm_literal *literals) {
    const osm_type *type = &leaf->source.type;
    const bool is_between = test == OSM_TEST_BETWEEN;
    osm_range equal[2] = {0};
    for (int i = 0; i <= is_between; i++) {
        osm_cell cell;
        osm_measure measure;
        OSM_TRY(osm_read_cell(&leaf->source, &literals[i], test, &cell, &measure));
        if (type->reading == OSM_READ_TEXT)
            osm_add_text_bound(leaf, cell.text,
                               relations_of[!is_between ? test
                                            : i == 0    ? OSM_TEST_GE
                                                        : OSM_TEST_LE]);
        else if (cell.quantity.is_real && isnan(cell.quantity.real))
            equal[i] = (osm_range){.real_low = NAN};
        else
            equal[i] =
                osm_stored_equal_to(type, cell.quantity, &measure, osm_steps_in(&measure, &type->measure));
    }
    if (type->reading == OSM_READ_TEXT)
        return OSM_OK;
    if (!is_between)
        add_clipped(leaf, osm_values_related_to(type->dtype, relations_of[test], equal[0]));
    else if (!isnan(equal[1].real_low))
        add_clipped(leaf, (osm_range){equal[0].low, equal[1].high, equal[0].real_low, equal[1].real_high});
    return OSM_OK;
}

/* A null on either side makes a comparison null, and so does nothing to its opposite. */
static osm_status plan_test(const osm_context *context, osm_leaf *leaf, const osm_term *term) {
    const osm_type *type = &leaf->source.type;
    const osm_test test = term->test == OSM_TEST_NE ? OSM_TEST_EQ : term->test;
    const bool is_pair = term->other && test != OSM_TEST_IN;
    leaf->negates = leaf->negates != (term->test == OSM_TEST_NE);
    if (test == OSM_TEST_NULL) {
        leaf->method = OSM_BY_NULLS;
    } else if (type->layout == OSM_LAYOUT_NULL || (is_pair && leaf->other.type.layout == OSM_LAYOUT_NULL)) {
        leaf->negates = false;
    } else if (type->reading == OSM_READ_NEVER) {
        return OSM_FAIL(OSM_ERR_DTYPE, "%s has a type that can be tested only for nulls", leaf->source.name);
    } else if (test == OSM_TEST_TRUE) {
        if (type->dtype != OSM_BOOL && type->dtype != OSM_UINT8)
            return OSM_FAIL(OSM_ERR_DTYPE, "%s is not of bool; expected that, or a comparison",
                            leaf->source.name);
        add_clipped(leaf, (osm_range){1, UINT8_MAX});
    } else if (test == OSM_TEST_NAN) {
        if (kind_of_type(type) != kind_of(false, OSM_PLAIN))
            return OSM_FAIL(OSM_ERR_DTYPE, "%s holds %s; only a number can be NaN", leaf->source.name,
                            kind_of_type(type));
        add_clipped(leaf, (osm_range){-OSM_HUGE, OSM_HUGE, -INFINITY, INFINITY});
        leaf->negates = !leaf->negates;
    } else if (is_pair) {
        OSM_TRY(osm_require_like(&leaf->source, &leaf->other.type));
        osm_plan_pair(leaf, relations_of[test]);
    } else if (test == OSM_TEST_EQ || test == OSM_TEST_IN) {
        return osm_plan_members(context, leaf, term);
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
    const size_t literals = term->other                      ? 0
                            : term->test == OSM_TEST_IN      ? term->literal_count
                            : term->test == OSM_TEST_BETWEEN ? 2
                                                             : compares;
    if (term->literal_count != literals || (literals > 0 && !term->literals) ||
        (term->other && !compares && term->test != OSM_TEST_IN) || literals > (size_t)1 << 40)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "%s has %zu literals%s, which does not fit its test", name,
                        term->literals ? term->literal_count : 0, term->other ? " and another operand" : "");
    for (size_t i = 0; i < literals && term->test != OSM_TEST_IN; i++)
        if (term->literals[i].value.kind == OSM_VALUE_NONE)
            return OSM_FAIL(OSM_ERR_DTYPE,
                            "%s is compared with a null, which is never true; test for null instead", name);
    return OSM_OK;
}

osm_status osm_leaf_open(const osm_context *context, osm_leaf *leaf, const osm_term *term, bool negates) {
    leaf->method = OSM_BY_RANGES;
    leaf->negates = negates;
    leaf->range_count = leaf->bound_count = 0;
    leaf->set.scratch.memory = leaf->keys.scratch.memory = leaf->members.memory = NULL;
    leaf->lookups = NULL;
    leaf->other.operand = NULL;
    OSM_TRY(osm_source_open(&leaf->source, &term->operand));
    OSM_TRY(check_parts(term, leaf->source.name));
    if (term->other)
        OSM_TRY(osm_source_open(&leaf->other, term->other));
    OSM_TRY(plan_test(context, leaf, term));
    if (term->test == OSM_TEST_IN)
        leaf->other.operand = NULL; /* its rows are not the source's */
    const bool looks_up = leaf->source.codes.dtype != OSM_NO_DTYPE && leaf->method != OSM_BY_PAIR;
    return looks_up ? plan_lookups(osm_context_kernels(context), leaf) : OSM_OK;
}

void osm_leaf_close(const osm_context *context, osm_leaf *leaf) {
    const uint64_t *freed = NULL;
    for (size_t i = 0; leaf->lookups && i < leaf->source.operand->column->piece_count; i++) {
        uint64_t *passes = leaf->lookups[i].passes;
        if (passes && passes != freed) {
            freed = passes;
            free(passes);
        }
    }
    free(leaf->lookups);
    osm_scratch_release(context, &leaf->members);
    osm_key_set_close(&leaf->keys, context);
    osm_set_close(&leaf->set, context);
}
