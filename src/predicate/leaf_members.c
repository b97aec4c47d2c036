/* Planning a test for membership. The members, whether literals or the rows of another operand, become values
 * of the source's own type: a few ranges, or else a set. */
#include "engine/convert.h"
#include "predicate/leaf_block.h"
#include "predicate/leaf_plan.h"

typedef struct builder {
    osm_leaf *leaf;
    int64_t count; /* of numbers in leaf->members */
    size_t waiting;
    osm_text texts[OSM_SET_STEP];
    bool has_null;
} builder;

static void flush_texts(builder *b) {
    osm_set_add(&b->leaf->set, b->waiting, b->texts, b->leaf->source.type.layout);
    b->waiting = 0;
}

static void add_text(builder *b, osm_text text) {
    if (b->leaf->method != OSM_BY_SET) {
        osm_add_text_bound(b->leaf, text, OSM_EQUAL);
        return;
    }
    b->texts[b->waiting++] = text;
    if (b->waiting == OSM_SET_STEP)
        flush_texts(b);
}

static size_t member_width(const osm_type *type) {
    return type->reading == OSM_READ_INT128 ? sizeof(osm_int128) : (size_t)osm_width(type->dtype);
}

/* `ratio` is how many of the source's steps make one of `measure`. */
static osm_status add_member(builder *b, const osm_cell *cell, const osm_measure *measure, osm_ratio ratio) {
    osm_leaf *leaf = b->leaf;
    const osm_type *type = &leaf->source.type;
    b->has_null |= cell->is_null;
    if (cell->is_null || (cell->quantity.is_real && isnan(cell->quantity.real)))
        return OSM_OK;
    if (type->reading == OSM_READ_TEXT) {
        add_text(b, cell->text);
        return OSM_OK;
    }
    osm_range range = osm_stored_equal_to(type, cell->quantity, measure, ratio);
    if (!osm_clip_range(&leaf->source, &range))
        return OSM_OK;
    if (leaf->method == OSM_BY_RANGES) {
        osm_add_range(leaf, &range);
        return OSM_OK;
    }
    if (range.low != range.high)
        return OSM_FAIL(OSM_ERR_DTYPE,
                        "%s has more digits than a real; expected exact numbers in a set of more than %d",
                        leaf->source.name, OSM_MOST_RANGES);
    const size_t width = member_width(type);
    char *member = (char *)leaf->members.memory + (size_t)b->count++ * width;
    if (type->reading == OSM_READ_INT128)
        add_text(b, (osm_text){memcpy(member, &range.low, sizeof range.low), width});
    else if (osm_is_floating(type))
        osm_cast_any((const char *)&range.real_low, OSM_FP64, member, type->dtype);
    else
        osm_store_bits(member, (uint64_t)range.low, width);
    return OSM_OK;
}

static osm_status add_literals(builder *b, const osm_term *term) {
    const osm_source *source = &b->leaf->source;
    for (size_t i = 0; i < term->literal_count; i++) {
        osm_cell cell = {.is_null = true};
        osm_measure measure = source->type.measure;
        if (term->literals[i].value.kind != OSM_VALUE_NONE)
            OSM_TRY(osm_read_cell(source, &term->literals[i], term->test, &cell, &measure));
        OSM_TRY(add_member(b, &cell, &measure, osm_steps_in(&measure, &source->type.measure)));
    }
    return OSM_OK;
}

/* The usual case, in which rows need only be cast: those of one step that the source's dtype can hold. False
 * if these are not such. */
static bool add_whole(builder *b, const osm_leaf_block *t) {
    const osm_leaf *leaf = b->leaf;
    const osm_type *own = &leaf->source.type, *given = t->stretch->type;
    const osm_ratio ratio = osm_steps_in(&given->measure, &own->measure);
    const bool are_integers = !osm_is_floating(own) && !osm_is_floating(given);
    if (leaf->method != OSM_BY_SET || !osm_lies_as_dtype(&leaf->source) ||
        !osm_lies_as_dtype(t->stretch->source) || ratio.over != ratio.under ||
        !(are_integers || own->dtype == given->dtype) || own->dtype == OSM_BOOL || given->dtype == OSM_BOOL)
        return false;
    osm_range held = {-OSM_HUGE, OSM_HUGE, -INFINITY, INFINITY};
    osm_clip_range(&leaf->source, &held);
    osm_clip_range(t->stretch->source, &held);
    const osm_predicate is_held = osm_range_test(given->dtype, &held);
    const size_t width = member_width(own);
    for (int64_t row = 0; row < t->n; row += OSM_STEP_ROWS) {
        const int64_t n = osm_min(OSM_STEP_ROWS, t->n - row);
        osm_block space, kept;
        uint64_t bits[OSM_STEP_ROWS / 64];
        const char *values = osm_packed_values(t->kernels, t->stretch, row, n, given->dtype, &space);
        t->kernels->compare_to_bits[given->dtype]((size_t)n, values, &is_held, bits);
        for (int64_t word = 0; t->wanted && word < osm_words(n); word++)
            bits[word] &= t->wanted[row / 64 + word];
        const size_t count = t->kernels->compress[osm_width_slot(osm_width(given->dtype))](
            (size_t)n, bits, values, kept.bytes, (size_t)n);
        osm_convert(t->kernels, (int64_t)count, kept.bytes, given->dtype,
                    (char *)leaf->members.memory + (size_t)b->count * width, own->dtype);
        b->count += (int64_t)count;
    }
    return true;
}

static osm_status add_rows(builder *b, const osm_kernels *kernels, const osm_source *members) {
    osm_measure measure = members->type.measure;
    if (members->rows > 0 && members->type.layout != OSM_LAYOUT_NULL)
        OSM_TRY(osm_require_like(&b->leaf->source, &members->type));
    if (osm_is_floating(&members->type) && members->operand->unit.meaning == OSM_EXACT)
        measure.meaning = OSM_EXACT;
    const osm_ratio ratio = osm_steps_in(&measure, &b->leaf->source.type.measure);
    for (int64_t row = 0, n; row < members->rows; row += n) {
        const osm_stretch stretch = osm_stretch_at(members, row);
        uint64_t valid[OSM_BLOCK_WORDS];
        n = osm_min(stretch.length, OSM_BLOCK_ROWS);
        const bool has_validity = osm_read_validity(kernels, &stretch, n, valid);
        b->has_null |= has_validity && osm_find_bit(valid, 0, n, false) < n;
        if (add_whole(b, &(osm_leaf_block){kernels, b->leaf, &stretch, n, has_validity ? valid : NULL}))
            continue;
        for (int64_t i = 0; i < n; i++) {
            if (has_validity && !osm_bit(valid, i))
                continue;
            const osm_cell cell = osm_cell_at(&stretch, i);
            OSM_TRY(add_member(b, &cell, &measure, ratio));
        }
    }
    return OSM_OK;
}

osm_status osm_plan_members(const osm_context *context, osm_leaf *leaf, const osm_term *term) {
    const osm_kernels *kernels = osm_context_kernels(context);
    const osm_type *type = &leaf->source.type;
    const size_t count = term->other ? (size_t)leaf->other.rows : term->literal_count;
    const bool is_text = type->reading == OSM_READ_TEXT, has_keys = type->reading == OSM_READ_DTYPE;
    builder b;
    b.leaf = leaf;
    b.count = 0, b.waiting = 0, b.has_null = false;
    if (count > (size_t)1 << 40)
        return OSM_FAIL(OSM_ERR_NO_MEMORY, "no memory for a set of so many");
    if (count > (is_text ? 1 : OSM_MOST_RANGES)) {
        leaf->method = OSM_BY_SET;
        if (!has_keys)
            OSM_TRY(osm_set_open(&leaf->set, context, count));
        if (!is_text)
            OSM_TRY(osm_scratch_acquire(context, count * member_width(type), &leaf->members));
    }
    OSM_TRY(term->other ? add_rows(&b, kernels, &leaf->other) : add_literals(&b, term));
    if (b.waiting > 0)
        flush_texts(&b);
    if (leaf->method == OSM_BY_SET && has_keys)
        OSM_TRY(osm_key_set_open(
            &leaf->keys, &(osm_team){context, kernels, true},
            &(osm_line){leaf->members.memory, b.count, osm_width(type->dtype), type->dtype}));
    if (b.has_null && leaf->negates) { /* a row that is not found might still equal the null */
        leaf->method = OSM_BY_RANGES;
        leaf->range_count = 0;
        leaf->negates = false;
    }
    return OSM_OK;
}
