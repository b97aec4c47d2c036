/* Putting listed entries into a base, or folding them into it. */
#include "core/error.h"
#include "engine/order.h"
#include "engine/rows.h"

/* A list of single elements is quickest on one thread, while the whole stays in its caches. */
bool osm_scatters_elements(const osm_indexing *indexing) {
    const osm_view *whole = indexing->whole;
    return indexing->is_by_element || (whole->rank == 1 && whole->count * whole->width <= 8 << 20);
}

/* Into a whole that has its base. */
static osm_status scatter(const osm_context *context, const osm_indexing *indexing) {
    if (osm_scatters_elements(indexing))
        return osm_move_elements(context, indexing) ? OSM_OK : OSM_ERR_INDEX;
    osm_put_indexed(context, indexing);
    return OSM_OK;
}

/* What no term is changed by. A sum starts from +0, as every other does. */
static void store_identity(osm_fold fold, osm_dtype dtype, char *element) {
    const double value = fold == OSM_FOLD_SUM ? 0 : fold == OSM_FOLD_MAXIMUM ? -INFINITY : INFINITY;
    const int width = osm_width(dtype);
    const uint64_t sign = (uint64_t)osm_dtype_in(dtype, OSM_SET_SIGNED) << (8 * width - 1);
    if (fold == OSM_FOLD_SUM || osm_dtype_in(dtype, OSM_SET_FLOAT))
        osm_cast_any((const char *)&value, OSM_FP64, element, dtype);
    else
        osm_store_bits(element, fold == OSM_FOLD_MAXIMUM ? sign : ~sign, (size_t)width);
}

static osm_status fold_terms(const osm_context *context, const osm_indexing *indexing) {
    if (indexing->replaces_base) {
        _Alignas(16) char element[OSM_MAX_WIDTH];
        osm_view identity;
        osm_indexing reset = *indexing;
        store_identity(indexing->fold, indexing->whole->dtype, element);
        osm_view_constant(&identity, element, indexing->listed);
        identity.dtype = indexing->whole->dtype;
        identity.width = indexing->whole->width;
        reset.move = OSM_INDEX_PUT;
        reset.listed = &identity;
        OSM_TRY(scatter(context, &reset));
    }
    return scatter(context, indexing);
}

typedef struct rounding_job {
    const osm_kernels *kernels;
    osm_view sums, whole;
} rounding_job;

/* An element that no term has changed is not stored to: it keeps its bits, and may be another thread's. */
static void round_chunk(void *job_pointer, const osm_chunk *chunk) {
    const rounding_job *job = job_pointer;
    const osm_kernels *kernels = job->kernels;
    osm_block space, old;
    uint64_t bits[OSM_KEY_STEP / 64];
    char differs[OSM_KEY_STEP];
    for (int64_t begin = chunk->begin, n; begin < chunk->end; begin += n) {
        n = osm_min(chunk->end - begin, OSM_KEY_STEP);
        const char *sums = osm_read_as(kernels, &job->sums, begin, n, OSM_FP32, &space);
        osm_gather_converting(kernels, &job->whole, begin, n, old.bytes, OSM_FP32);
        kernels->apply((size_t)n, (const char *[OSM_MAX_ARITY]){sums, old.bytes}, differs,
                       OSM_FUNCTION_UNEQUAL, OSM_INT32);
        kernels->compare_to_bits[OSM_BOOL]((size_t)n, differs, &(osm_predicate){.negate = true}, bits);
        osm_convert(kernels, n, sums, OSM_FP32, old.bytes, job->whole.dtype);
        osm_scatter_selected(kernels, bits, old.bytes, false, &job->whole, begin, n);
    }
}

static osm_status sum_halves(const osm_context *context, const osm_indexing *indexing, void *memory) {
    rounding_job job = {osm_context_kernels(context), .whole = *indexing->whole};
    osm_view_packed(&job.sums, memory, OSM_FP32, &job.whole);
    osm_view from = job.whole, to = job.sums;
    const osm_formula widened = osm_formula_of(&from);
    OSM_TRY(osm_cpu_map(context, &widened, &to));
    osm_indexing wide = *indexing;
    wide.whole = &job.sums;
    OSM_TRY(fold_terms(context, &wide));
    osm_views_follow_first((osm_view *const[]){&job.whole, &job.sums}, 2);
    const osm_split split = osm_split_work(context, job.whole.count, 12, 64);
    osm_run_chunks(context, &split, round_chunk, &job);
    return OSM_OK;
}

osm_status osm_scatter_indexed(const osm_context *context, const osm_indexing *indexing) {
    const bool has_terms = indexing->listed->count > 0, folds = indexing->move == OSM_INDEX_FOLD;
    osm_view whole = *indexing->whole;
    osm_scratch scratch = {0};
    if (has_terms && folds && indexing->fold == OSM_FOLD_SUM && osm_dtype_in(whole.dtype, OSM_SET_HALF))
        OSM_TRY(osm_scratch_acquire(context, (size_t)whole.count * sizeof(float), &scratch));
    osm_status status =
        indexing->base->data == whole.data ? OSM_OK : osm_cpu_copy(context, indexing->base, &whole);
    if (status == OSM_OK && scratch.memory)
        status = sum_halves(context, indexing, scratch.memory);
    else if (status == OSM_OK && has_terms)
        status = (folds ? fold_terms : scatter)(context, indexing);
    osm_scratch_release(context, &scratch);
    return status;
}
