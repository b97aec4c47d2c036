/* The map engine: orders the axes for the output, and splits the positions among threads. */
#include "core/error.h"
#include "engine/formula.h"
#include "engine/rows.h"

typedef struct map_job {
    osm_evaluator evaluator;
    const osm_view *dst;
} map_job;

static void map_chunk(void *job_pointer, const osm_chunk *chunk) {
    const map_job *job = job_pointer;
    const osm_evaluator *evaluator = &job->evaluator;
    const osm_view *dst = job->dst;
    osm_evaluation evaluation;
    osm_evaluation_start(&evaluation, evaluator, chunk);
    if (osm_view_is_flat(dst) &&
        (!dst->streams || (evaluator->streaming && evaluator->gives == dst->dtype))) {
        evaluation.streams = dst->streams;
        osm_evaluate(&evaluation, chunk->begin, chunk->end - chunk->begin,
                     dst->data + chunk->begin * dst->width, dst->dtype);
    } else {
        osm_block staged;
        for (int64_t begin = chunk->begin, n; begin < chunk->end; begin += n) {
            n = osm_min(chunk->end - begin, OSM_BLOCK_BYTES / dst->width);
            osm_evaluate(&evaluation, begin, n, staged.bytes, dst->dtype);
            osm_scatter(evaluator->kernels, staged.bytes, dst, begin, n);
        }
    }
    if (dst->streams)
        osm_finish_streaming();
}

/* If the formula only puts a constant in dst, by a mask that varies along one of several axes, that axis.
 * Otherwise -1. */
static int filled_axis(const osm_formula *formula, const osm_view *dst) {
    osm_view *const *operands = formula->operands;
    if (formula->function != OSM_FUNCTION_CHOOSE || dst->rank == 1 || operands[2]->data != dst->data ||
        !operands[1]->is_constant || formula->rounding != OSM_NO_DTYPE || formula->dtype != dst->dtype ||
        operands[1]->dtype != dst->dtype || operands[2]->dtype != dst->dtype)
        return -1;
    int found = -1, varying = 0;
    for (int axis = 0; axis < dst->rank; axis++) {
        varying += operands[0]->strides[axis] != 0;
        found = operands[0]->strides[axis] != 0 ? axis : found;
    }
    return varying == 1 ? found : -1;
}

/* Writes only the entries that change, unless they are short and many. *is_done tells which. */
__attribute__((noinline)) static osm_status fill_in_place(const osm_context *context,
                                                          const osm_formula *formula, int axis,
                                                          const osm_view *dst, bool *is_done) {
    enum {
        ENTRY_COST = 32 /* in bytes rewritten */
    };
    const int64_t row_bytes = osm_element_count(dst->rank - axis - 1, dst->shape + axis + 1) * dst->width;
    osm_view mask;
    osm_selection selection;
    osm_view_part(&mask, formula->operands[0], axis, axis + 1);
    OSM_TRY(osm_cpu_scan(context, NULL, &mask, &(osm_predicate){.negate = true}, 1, &selection));
    *is_done = row_bytes >= ENTRY_COST || selection.count * ENTRY_COST <= mask.count * row_bytes;
    if (*is_done)
        osm_fill_rows(context, &selection, formula->operands[1], axis, dst);
    osm_cpu_release(context, &selection);
    return OSM_OK;
}

osm_status osm_cpu_map(const osm_context *context, const osm_formula *formula, osm_view *dst) {
    if (dst->count == 0)
        return OSM_OK;
    osm_view *views[1 + OSM_MAX_OPERANDS] = {dst};
    int count = 1;
    dst->streams = osm_is_worth_streaming(dst);
    for (; count <= OSM_MAX_OPERANDS && formula->operands[count - 1]; count++) {
        views[count] = formula->operands[count - 1];
        dst->streams &= dst->data != views[count]->data; /* in place, the lines have been read anyway */
    }
    osm_views_follow_first(views, count);
    const int axis = count > 3 && dst->count * dst->width >= OSM_BLOCK_BYTES ? filled_axis(formula, dst) : -1;
    bool is_done = false;
    if (axis >= 0)
        OSM_TRY(fill_in_place(context, formula, axis, dst, &is_done));
    if (is_done)
        return OSM_OK;
    if (dst->rank > 1)
        osm_views_merge(&dst, 1);
    map_job job;
    job.dst = dst;
    OSM_TRY(osm_evaluator_prepare(&job.evaluator, context, formula));
    const osm_split split = osm_split_work(context, dst->count, job.evaluator.cost + dst->width,
                                           osm_read_granule(formula->operands[job.evaluator.widest]));
    OSM_TRY(osm_evaluator_open(&job.evaluator, context, &split));
    osm_run_chunks(context, &split, map_chunk, &job);
    osm_evaluator_close(&job.evaluator, context);
    return OSM_OK;
}
