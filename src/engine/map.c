/* The map engine: orders the axes for the output, and splits the positions among threads. */
#include "core/error.h"
#include "engine/formula.h"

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
