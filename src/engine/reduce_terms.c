#include "engine/reduce_terms.h"

#include "core/error.h"

/* Results are worth folding side by side only if together they have this many terms. */
enum {
    FEWEST_ABREAST = 96
};

static osm_dtype kernel_dtype(const osm_reduction *reduction, osm_dtype given) {
    if (reduction->fold != OSM_FOLD_SUM)
        return given == OSM_BOOL ? OSM_UINT8 : given;
    if (reduction->cumulates && osm_dtype_in(given, OSM_SET_INTEGRAL))
        return OSM_INT64;
    return given == OSM_FP16 || (given == OSM_BF16 && reduction->cumulates) ? OSM_FP32 : given;
}

/* An axis that nothing steps along counts as outermost. */
static int64_t reach(const osm_view *view, int axis) {
    return view->strides[axis] == 0 || view->shape[axis] == 1 ? INT64_MAX
                                                              : osm_magnitude(view->strides[axis]);
}

typedef struct order {
    int axes[OSM_MAX_VIEW_RANK];
    int count;
} order;

/* Appends a set of axes, from the outermost in memory to the innermost if `sorts`, and returns their size. */
static int64_t append(order *o, const osm_view *lead, unsigned axes, bool sorts) {
    const int first = o->count;
    int64_t size = 1;
    for (int axis = 0; axis < lead->rank; axis++) {
        if ((axes >> axis & 1) == 0)
            continue;
        int place = o->count++;
        for (; sorts && place > first && reach(lead, o->axes[place - 1]) < reach(lead, axis); place--)
            o->axes[place] = o->axes[place - 1];
        o->axes[place] = axis;
        size *= lead->shape[axis];
    }
    return size;
}

static void permute(osm_view *view, const order *o) {
    osm_view old;
    osm_view_part(&old, view, 0, view->rank);
    for (int axis = 0; axis < view->rank; axis++) {
        view->shape[axis] = old.shape[o->axes[axis]];
        view->strides[axis] = old.strides[o->axes[axis]];
    }
}

static unsigned inner_axes(const osm_reduction *reduction, const osm_view *lead) {
    int64_t nearest = INT64_MAX, size = 1;
    unsigned inner = 0;
    for (int axis = 0; axis < lead->rank; axis++)
        nearest = reduction->axes >> axis & 1 ? osm_min(nearest, reach(lead, axis)) : nearest;
    for (int axis = 0; axis < lead->rank; axis++) {
        const bool is_folded = reduction->axes >> axis & 1;
        inner |= (unsigned)(!is_folded && reach(lead, axis) < nearest) << axis;
        size *= is_folded || inner >> axis ? lead->shape[axis] : 1;
    }
    return size >= FEWEST_ABREAST || reduction->cumulates ? inner : 0;
}

/* Makes a view's offsets the positions that it has now, whatever is then done to its axes. */
static void number_positions(osm_view *view) {
    int64_t stride = 1;
    for (int axis = view->rank - 1; axis >= 0; stride *= view->shape[axis--])
        view->strides[axis] = stride;
}

/* As wide as they may be, unless that leaves a thread without work. */
static void cut_tiles(osm_reduce_terms *terms, const osm_context *context) {
    const int64_t strips =
        terms->outer * (terms->reduction->cumulates ? 1 : osm_ceil_div(terms->folded, OSM_FOLD_RUN));
    const int64_t wanted =
        osm_max(osm_ceil_div(terms->inner, OSM_TILE_TOTALS / terms->parts),
                osm_min(osm_ceil_div(osm_context_threads(context), strips), terms->inner / 64));
    terms->tile = osm_min(osm_ceil_div(terms->inner, 16 * wanted) * 16, terms->inner);
    terms->tiles = osm_ceil_div(terms->inner, terms->tile);
}

osm_status osm_arrange_terms(osm_reduce_terms *terms, const osm_context *context,
                             const osm_reduction *reduction, osm_view *dst) {
    const osm_formula *formula = &reduction->terms;
    osm_view *lead = formula->operands[0];
    if (reduction->selection)
        number_positions(lead);
    const unsigned inner = inner_axes(reduction, lead);
    order o = {0};
    terms->reduction = reduction;
    terms->dst = dst;
    terms->outer = append(&o, lead, ~(reduction->axes | inner), true);
    terms->folded =
        append(&o, lead, reduction->axes, !osm_fold_finds(reduction->fold) && !reduction->selection);
    terms->inner = append(&o, lead, inner, true);
    for (int i = 0; i < OSM_MAX_ARITY && formula->operands[i]; i++)
        permute(formula->operands[i], &o);
    osm_view *const results[] = {dst, reduction->dividend};
    for (int i = 0; i < 2 && results[i]; i++) {
        permute(results[i], &o);
        osm_views_merge(&results[i], 1);
    }
    OSM_TRY(osm_evaluator_prepare(&terms->evaluator, context, formula));
    terms->dtype = kernel_dtype(reduction, terms->evaluator.gives);
    terms->width = osm_width(terms->dtype);
    terms->parts = osm_dtype_in(terms->dtype, OSM_SET_COMPLEX) ? 2 : 1;
    const bool is_stored = formula->function == OSM_FUNCTION_IDENTITY && !reduction->selection &&
                           lead->dtype == formula->dtype && lead->dtype == terms->dtype;
    terms->in_place = is_stored && lead->strides[lead->rank - 1] == lead->width ? lead : NULL;
    cut_tiles(terms, context);
    return OSM_OK;
}

osm_status osm_run_on_terms(const osm_context *context, osm_reduce_terms *terms, const osm_split *split,
                            bool in_order, osm_chunk_fn *run, void *job) {
    const size_t alignment = _Alignof(osm_term_reader);
    osm_scratch scratch;
    OSM_TRY(
        osm_scratch_acquire(context, (size_t)split->workers * sizeof(osm_term_reader) + alignment, &scratch));
    terms->readers = (void *)((char *)scratch.memory + -(uintptr_t)scratch.memory % alignment);
    const osm_status status = osm_evaluator_open(&terms->evaluator, context,
                                                 in_order && !terms->reduction->selection ? split : NULL);
    if (status == OSM_OK) {
        osm_run_chunks(context, split, run, job);
        osm_evaluator_close(&terms->evaluator, context);
    }
    osm_scratch_release(context, &scratch);
    return status;
}

osm_term_reader *osm_start_reading(const osm_reduce_terms *terms, int worker, const osm_chunk *range) {
    osm_term_reader *reader = &terms->readers[worker];
    reader->terms = terms;
    reader->end = range ? range->end : 0;
    reader->word = reader->before = 0;
    if (range)
        osm_evaluation_start(&reader->evaluation, &terms->evaluator, range);
    return reader;
}

/* How many are selected ahead of a position. It counts from the last one asked for, if that is near. */
static int64_t selected_before(osm_term_reader *reader, int64_t position) {
    const osm_selection *selection = reader->terms->reduction->selection;
    const osm_kernels *kernels = reader->terms->evaluator.kernels;
    const int64_t word = position / 64, distance = 64 * osm_magnitude(word - reader->word);
    if (distance > selection->split.chunk_size / 2)
        reader->before = osm_selected_before(kernels, selection, 64 * word);
    else if (distance > 0)
        reader->before +=
            (word > reader->word ? 1 : -1) *
            (int64_t)kernels->count_bits((size_t)distance, selection->bits + osm_min(word, reader->word));
    reader->word = word;
    return reader->before + (int64_t)kernels->count_bits((size_t)(position % 64), selection->bits + word);
}

/* Spreads the packed terms of n positions that lie `step` apart. */
static void spread_terms(osm_term_reader *reader, int64_t position, int64_t step, int64_t n, char *buffer) {
    const osm_reduce_terms *terms = reader->terms;
    const osm_view *packed = terms->reduction->packed;
    const uint64_t *bits = terms->reduction->selection->bits;
    osm_block spread;
    memset(spread.bytes, 0, (size_t)(n * packed->width));
    for (int64_t i = 0, entry = -1; i < n; i++, position += step) {
        if ((bits[position / 64] >> position % 64 & 1) == 0)
            continue;
        entry = step == 1 && entry >= 0 ? entry + 1 : selected_before(reader, position);
        const char *term = packed->data + entry * packed->strides[0];
        if (packed->width == 4)
            memcpy(spread.bytes + 4 * i, term, 4);
        else
            memcpy(spread.bytes + i * packed->width, term, (size_t)packed->width);
    }
    osm_convert(terms->evaluator.kernels, n, spread.bytes, packed->dtype, buffer, terms->dtype);
}

const char *osm_compute_terms(osm_term_reader *reader, int64_t position, int64_t n, char *buffer) {
    const osm_reduce_terms *terms = reader->terms;
    const osm_view *lead = terms->reduction->terms.operands[0];
    if (!terms->reduction->selection) {
        if (reader->end == 0)
            osm_evaluation_start(&reader->evaluation, &terms->evaluator,
                                 &(osm_chunk){position, position + n});
        osm_evaluate(&reader->evaluation, position, n, buffer, terms->dtype);
        return buffer;
    }
    const int64_t row = lead->shape[lead->rank - 1];
    for (int64_t done = 0, count; done < n; done += count) {
        count = osm_min(osm_min(n - done, row - (position + done) % row), OSM_BLOCK_BYTES / OSM_MAX_WIDTH);
        spread_terms(reader, osm_view_offset(lead, position + done), lead->strides[lead->rank - 1], count,
                     buffer + done * terms->width);
    }
    return buffer;
}
