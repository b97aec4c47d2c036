/* The map engine: orders the axes for the output, and splits the positions among threads. */
#include "core/error.h"
#include "engine/formula.h"
#include "engine/rows.h"

typedef struct map_job {
    osm_evaluator evaluator;
    const osm_view *dst;
    int kept; /* as osm_kept_operand gives it */
} map_job;

/* Where a masked write stores. */
static osm_predicate changes(int kept) {
    return (osm_predicate){.negate = kept == 2};
}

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
            osm_scatter_range(evaluator->kernels, staged.bytes, dst, begin, n);
        }
    }
    if (dst->streams)
        osm_finish_streaming();
}

static void masked_write_chunk(void *job_pointer, const osm_chunk *chunk) {
    enum {
        STEP = 8192,
        CAST_BYTES = 4096
    };
    const map_job *job = job_pointer;
    const osm_kernels *kernels = job->evaluator.kernels;
    const osm_view *dst = job->dst;
    const int written = 3 - job->kept;
    const osm_dtype mask_dtype = job->evaluator.formula->operands[0]->dtype,
                    from = job->evaluator.formula->operands[written]->dtype;
    const osm_predicate predicate = changes(job->kept);
    uint64_t bits[STEP / 64];
    _Alignas(64) char cast[CAST_BYTES];
    osm_evaluation evaluation;
    osm_evaluation_start(&evaluation, &job->evaluator, chunk);
    for (int64_t begin = chunk->begin, n; begin < chunk->end; begin += n) {
        n = osm_min(chunk->end - begin, from == dst->dtype ? STEP : CAST_BYTES / dst->width);
        const char *mask = osm_read_operand(&evaluation, 0, begin, &n);
        const char *values = osm_read_operand(&evaluation, written, begin, &n);
        if (kernels->compare_to_bits[mask_dtype]((size_t)n, mask, &predicate, bits) == 0)
            continue;
        if (from != dst->dtype) {
            osm_convert(kernels, n, values, from, cast, dst->dtype);
            values = cast;
        }
        osm_scatter_selected(kernels, bits, values, false, dst, begin, n);
    }
}

/* If a masked write puts a constant, by a mask that varies along one of several axes, that axis. Otherwise
 * -1. */
static int filled_axis(const osm_formula *formula, int kept, const osm_view *dst) {
    osm_view *const *operands = formula->operands;
    if (dst->rank == 1 || !operands[3 - kept]->is_constant || operands[3 - kept]->dtype != dst->dtype)
        return -1;
    int found = -1, varying = 0;
    for (int axis = 0; axis < dst->rank; axis++) {
        varying += operands[0]->strides[axis] != 0;
        found = operands[0]->strides[axis] != 0 ? axis : found;
    }
    return varying == 1 ? found : -1;
}

/* Fills the entries along that axis, which spares reading the mask for each element, unless they are short
 * and many. *is_done tells which. */
__attribute__((noinline)) static osm_status fill_in_place(const osm_context *context,
                                                          const osm_formula *formula, int kept, int axis,
                                                          const osm_view *dst, bool *is_done) {
    enum {
        ENTRY_COST = 32 /* in bytes rewritten */
    };
    const int64_t row_bytes = osm_element_count(dst->rank - axis - 1, dst->shape + axis + 1) * dst->width;
    const osm_predicate predicate = changes(kept);
    osm_view mask;
    osm_selection selection;
    osm_view_part(&mask, formula->operands[0], axis, axis + 1);
    OSM_TRY(osm_cpu_build_selection(context, NULL, &mask, &predicate, 1, &selection));
    *is_done = row_bytes >= ENTRY_COST || selection.count * ENTRY_COST <= mask.count * row_bytes;
    if (*is_done)
        osm_fill_rows(context, &selection, formula->operands[3 - kept], axis, dst);
    osm_cpu_release(context, &selection);
    return OSM_OK;
}

osm_status osm_cpu_map(const osm_context *context, const osm_formula *formula, osm_view *dst) {
    const int kept = osm_kept_operand(formula, dst);
    if (dst->count == 0 ||
        (kept == 2 && formula->operands[1]->data == dst->data && formula->operands[1]->dtype == dst->dtype))
        return OSM_OK;
    osm_view *views[1 + OSM_MAX_ARITY] = {dst};
    int count = 1;
    dst->streams = osm_is_worth_streaming(dst);
    for (; count <= OSM_MAX_ARITY && formula->operands[count - 1]; count++) {
        views[count] = formula->operands[count - 1];
        dst->streams &= dst->data != views[count]->data; /* in place, the lines have been read anyway */
    }
    osm_views_follow_first(views, count);
    const int axis = count > 3 && kept > 0 && dst->count * dst->width >= OSM_BLOCK_BYTES
                         ? filled_axis(formula, kept, dst)
                         : -1;
    bool is_done = false;
    if (axis >= 0)
        OSM_TRY(fill_in_place(context, formula, kept, axis, dst, &is_done));
    if (is_done)
        return OSM_OK;
    if (dst->rank > 1)
        osm_views_merge(&dst, 1);
    map_job job;
    job.dst = dst;
    job.kept = kept;
    OSM_TRY(osm_evaluator_prepare(&job.evaluator, context, formula));
    const osm_split split = osm_split_work(context, dst->count, job.evaluator.cost + dst->width,
                                           osm_read_granule(formula->operands[job.evaluator.widest]));
    OSM_TRY(osm_evaluator_open(&job.evaluator, context, &split));
    osm_run_chunks(context, &split, kept > 0 ? masked_write_chunk : map_chunk, &job);
    osm_evaluator_close(&job.evaluator, context);
    return OSM_OK;
}
