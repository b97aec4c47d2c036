/* A predicate is run as a list of tests, each of which sends a row on to a later test, or resolves it. So no
 * test sees a row that is resolved, and nothing is recursive. NOT is pushed down to the tests, after which a
 * null does as a false one does. */
#include <inttypes.h>
#include <stdlib.h>

#include "core/fpmode.h"
#include "engine/bitmap.h"
#include "predicate/leaf.h"
#include "predicate/subset.h"

enum {
    DROP = -1,
    KEEP = -2,
    NEXT = -3, /* the test that follows the sub-predicate being compiled */
    WORKER_BYTES = 512 << 10,
    FEW_STEPS = 4
};

typedef struct route {
    int if_true, otherwise;
    bool negates;
} route;

typedef struct step {
    osm_leaf leaf;
    route to;
} step;

typedef struct program {
    const osm_kernels *kernels;
    step *steps;
    int count, first_open;
    int64_t block_words;
    uint64_t *arrivals; /* for each worker and step, the block's rows that reach it */
    osm_subset *subset;
} program;

static osm_status count_tests(const osm_term *terms, size_t count, int *tests) {
    if (!terms || count < 1 || count > OSM_MAX_TERMS)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "the predicate has %zu terms; expected 1 to %d", terms ? count : 0,
                        OSM_MAX_TERMS);
    int open = 0;
    for (size_t i = 0; i < count; i++) {
        const osm_test test = terms[i].test;
        const int takes = test < OSM_TEST_AND ? 0 : test == OSM_TEST_NOT ? 1 : 2;
        if ((unsigned)test > OSM_TEST_NOT || open < takes)
            return OSM_FAIL(OSM_ERR_ARGUMENT, "term %zu is no test, or has too little before it to combine",
                            i);
        open += 1 - takes;
        *tests += takes == 0;
    }
    return open == 1 ? OSM_OK
                     : OSM_FAIL(OSM_ERR_ARGUMENT, "the terms make %d predicates; expected one", open);
}

/* From the last term back, which is from the top down and from right to left. The routes of what has yet to
 * be compiled are stacked in the steps that are still free. */
static osm_status compile(const osm_context *context, program *p, const osm_term *terms, size_t count) {
    int pending = 0;
    p->steps[pending++].to = (route){KEEP, DROP};
    for (size_t i = count; i-- > 0;) {
        route to = p->steps[--pending].to;
        to.if_true = to.if_true == NEXT ? p->first_open : to.if_true;
        to.otherwise = to.otherwise == NEXT ? p->first_open : to.otherwise;
        if (terms[i].test == OSM_TEST_NOT) {
            p->steps[pending++].to = (route){to.if_true, to.otherwise, !to.negates};
        } else if (terms[i].test >= OSM_TEST_AND) {
            const bool needs_both = (terms[i].test == OSM_TEST_AND) != to.negates;
            p->steps[pending++].to =
                (route){needs_both ? NEXT : to.if_true, needs_both ? to.otherwise : NEXT, to.negates};
            p->steps[pending++].to = to;
        } else {
            step *s = &p->steps[--p->first_open];
            s->to = to;
            OSM_TRY(osm_leaf_open(context, &s->leaf, &terms[i], to.negates));
        }
    }
    return OSM_OK;
}

static void shape_of(const osm_source *source, osm_shape *shape) {
    const osm_tensor *tensor = source->operand->column ? NULL : source->operand->tensor;
    shape->rank = tensor ? tensor->rank : 1;
    for (int axis = 0; axis < shape->rank; axis++)
        shape->sizes[axis] = tensor ? tensor->shape[axis] : source->rows;
}

/* Also adds up the bytes that a row has. */
static osm_status check_shapes(const program *p, osm_shape *shape, int64_t *cost) {
    const osm_source *first = &p->steps[0].leaf.source;
    shape_of(first, shape);
    for (int i = 0; i < 2 * p->count; i++) {
        const osm_source *source = i % 2 ? &p->steps[i / 2].leaf.other : &p->steps[i / 2].leaf.source;
        if (!source->operand) // NOLINT: compile has opened every step
            continue;
        osm_shape own;
        shape_of(source, &own);
        if (own.rank != shape->rank ||
            memcmp(own.sizes, shape->sizes, (size_t)own.rank * sizeof *own.sizes) != 0)
            return OSM_FAIL(OSM_ERR_ARGUMENT, "%s has shape %s; expected the %s of %s", source->name,
                            osm_format_list(own.rank, own.sizes).text,
                            osm_format_list(shape->rank, shape->sizes).text, first->name);
        *cost += source->type.reading == OSM_READ_TEXT ? 64 : osm_min(source->type.width, 64);
    }
    return OSM_OK;
}

/* How far from `row` every operand stays in one array. */
static int64_t common_stretch(const program *p, int64_t row, int64_t most) {
    for (int i = 0; i < 2 * p->count; i++) {
        const osm_source *source = i % 2 ? &p->steps[i / 2].leaf.other : &p->steps[i / 2].leaf.source;
        if (source->operand && source->operand->column && source->operand->column->piece_count > 1)
            most = osm_min(most, osm_stretch_at(source, row).length);
    }
    return most;
}

static void test(const program *p, const osm_leaf *leaf, int64_t row, int64_t n, const uint64_t *live,
                 uint64_t *passed) {
    const osm_stretch stretch = osm_stretch_at(&leaf->source, row);
    const osm_stretch other =
        leaf->method == OSM_BY_PAIR ? osm_stretch_at(&leaf->other, row) : (osm_stretch){0};
    osm_leaf_test(p->kernels, leaf, &stretch, &other, n, live, passed);
}

static void run_steps(const program *p, uint64_t *arrivals, int64_t row, int64_t n, uint64_t *kept) {
    const int64_t words = osm_words(n);
    uint64_t passed[OSM_BLOCK_WORDS];
    memset(kept, 0, (size_t)words * sizeof *kept);
    memset(arrivals, 0xff, (size_t)words * sizeof *kept);
    memset(arrivals + words, 0, (size_t)((p->count - 1) * words) * sizeof *kept);
    osm_trim_bits(arrivals, n);
    for (int i = 0; i < p->count; i++) {
        const uint64_t *live = arrivals + i * words;
        if (osm_find_bit(live, 0, n, true) == n)
            continue;
        test(p, &p->steps[i].leaf, row, n, i > 0 ? live : NULL, passed);
        const route to = p->steps[i].to;
        uint64_t *if_true = to.if_true == KEEP ? kept : arrivals + to.if_true * words;
        for (int64_t word = 0; word < words; word++)
            if_true[word] |= passed[word];
        for (int64_t word = 0; to.otherwise != DROP && word < words; word++)
            arrivals[to.otherwise * words + word] |= live[word] ^ passed[word];
    }
}

static void run_chunk(void *program_pointer, const osm_chunk *chunk) {
    const program *p = program_pointer;
    osm_selection *selection = &p->subset->selection;
    uint64_t unaligned[OSM_BLOCK_WORDS];
    for (int64_t row = chunk->begin, n; row < chunk->end; row += n) {
        const int64_t shift = row % 64;
        uint64_t *bits = selection->bits + row / 64, *kept = shift == 0 ? bits : unaligned;
        n = common_stretch(p, row, osm_min(64 * p->block_words - shift, chunk->end - row));
        if (p->count == 1)
            test(p, &p->steps[0].leaf, row, n, NULL, kept);
        else
            run_steps(p, p->arrivals + chunk->worker * p->count * p->block_words, row, n, kept);
        if (shift != 0) {
            memset(bits + 1, 0, (size_t)(osm_words(shift + n) - 1) * sizeof *bits);
            osm_merge_bits(kept, n, bits, shift);
        }
    }
    selection->before[chunk->index + 1] = (int64_t)p->kernels->count_bits(
        (size_t)(chunk->end - chunk->begin), selection->bits + chunk->begin / 64);
}

static osm_status run(const osm_context *context, program *p) {
    enum {
        USE_COST = 8 /* the subset's chunks also serve whatever it is applied to */
    };
    osm_shape shape;
    int64_t cost = 0;
    OSM_TRY(check_shapes(p, &shape, &cost));
    const int64_t rows = p->steps[0].leaf.source.rows; // NOLINT: there is a step
    OSM_TRY(osm_subset_open(context, &shape, osm_max(cost, USE_COST), &p->subset));
    const osm_split split = osm_with_cost(&p->subset->selection.split, (double)cost + 0.25);
    p->block_words = osm_min(osm_min(OSM_BLOCK_WORDS, osm_words(rows)), WORKER_BYTES / 8 / p->count);
    uint64_t few[FEW_STEPS * OSM_BLOCK_WORDS];
    osm_scratch scratch = {0};
    const size_t bytes = (size_t)(split.workers * p->count * p->block_words) * sizeof *few;
    if (p->count > 1 && bytes > sizeof few)
        OSM_TRY(osm_scratch_acquire(context, bytes, &scratch));
    p->arrivals = scratch.memory ? scratch.memory : few;
    osm_run_chunks(context, &split, run_chunk, p);
    p->arrivals = NULL;
    osm_scratch_release(context, &scratch);
    osm_total_selection(&p->subset->selection);
    return OSM_OK;
}

osm_status osm_subset_create(const osm_context *context, const osm_term *terms, size_t count,
                             osm_subset **subset) {
    if (!subset)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "subset is NULL; expected a place for the result");
    *subset = NULL;
    step few[FEW_STEPS];
    program p = {osm_context_kernels(context), few};
    OSM_TRY(count_tests(terms, count, &p.count));
    if (p.count > FEW_STEPS && !(p.steps = malloc((size_t)p.count * sizeof *p.steps)))
        return OSM_FAIL_FOR_MEMORY();
    p.first_open = p.count;
    const osm_fpmode mode = osm_fpmode_enter();
    osm_status status = compile(context, &p, terms, count);
    if (status == OSM_OK)
        status = run(context, &p);
    osm_fpmode_leave(mode);
    for (int i = p.first_open; i < p.count; i++)
        osm_leaf_close(context, &p.steps[i].leaf);
    if (p.steps != few)
        free(p.steps);
    if (status == OSM_OK)
        *subset = p.subset;
    else
        osm_subset_release(p.subset);
    return status;
}
