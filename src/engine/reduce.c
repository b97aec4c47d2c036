/* The reduce engine. Each result's terms are folded a run at a time, in the order that kernels/folds.h fixes,
 * so no result depends on the threads or the ISA. A task is one run of a *tile* of results. */
#include "core/error.h"
#include "engine/reduce_terms.h"

typedef struct reduce_job {
    osm_reduce_terms terms;
    int64_t run; /* the most terms in one */
    int64_t runs, results;
    osm_totals by_run; /* [run][result], if there is more than one run */
} reduce_job;

typedef struct held_totals {
    _Alignas(64) uint64_t values[OSM_TILE_TOTALS];
    uint64_t extras[OSM_TILE_TOTALS];
} held_totals;

static osm_totals emptied(const osm_reduce_terms *terms, held_totals *held, int64_t n) {
    const uint64_t empty = osm_empty_total(terms->reduction->fold);
    terms->evaluator.kernels->copy[OSM_COPY_SPLAT](
        &(osm_box){1, 1, n, (const char *)&empty, (char *)held->values, .to.column = sizeof empty},
        sizeof empty);
    memset(held->extras, 0, (size_t)n * sizeof(uint64_t));
    return (osm_totals){held->values, held->extras};
}

/* The quotient is corrected by what the sum has beyond it, so that in effect it is rounded once. */
static double mean_of(osm_wide sum, double count) {
    const double quotient = sum.high / count;
    return osm_nearest_double((osm_wide){quotient, (fma(-quotient, count, sum.high) + sum.low) / count});
}

static void finish_sums(const osm_reduce_terms *terms, osm_totals totals, int64_t first, int64_t n) {
    const osm_reduction *reduction = terms->reduction;
    const osm_kernels *kernels = terms->evaluator.kernels;
    const bool has_low = osm_dtype_in(terms->dtype, OSM_SET_WIDE);
    osm_dtype dtype =
        osm_dtype_in(terms->dtype, OSM_SET_INTEGRAL) ? OSM_INT64 : osm_resolve(OSM_WIDE, terms->dtype);
    for (int64_t i = 0; i < n * terms->parts && (has_low || reduction->averages); i++) {
        const osm_wide sum = {osm_fp64_from_bits(totals.values[i]), osm_fp64_from_bits(totals.extras[i])};
        const double count = (double)terms->folded;
        totals.values[i] = osm_fp64_bits(!has_low              ? sum.high / count
                                         : reduction->averages ? mean_of(sum, count)
                                                               : osm_nearest_double(sum));
    }
    char *sums = (char *)totals.values;
    if (reduction->dividend) {
        osm_convert(kernels, n, sums, dtype, sums, OSM_FP64);
        dtype = OSM_FP64;
        osm_gather_converting(kernels, reduction->dividend, first, n, totals.extras, dtype);
        kernels->apply((size_t)n, (const char *[OSM_MAX_ARITY]){(char *)totals.extras, sums}, sums,
                       OSM_FUNCTION_DIV, dtype);
    }
    osm_scatter_converting(kernels, sums, dtype, terms->dst, first, n);
}

/* Stores n results from number `first` on. It spoils the totals. */
static void finish(const osm_reduce_terms *terms, osm_totals totals, int64_t first, int64_t n) {
    const osm_fold fold = terms->reduction->fold;
    if (fold == OSM_FOLD_SUM) {
        finish_sums(terms, totals, first, n);
        return;
    }
    osm_view bits;
    osm_view_part(&bits, terms->dst, 0, terms->dst->rank);
    bits.dtype = osm_integer_dtype(bits.width, true);
    if (!osm_fold_finds(fold))
        terms->evaluator.kernels->folds.unkey(fold, terms->dtype, (size_t)n, totals);
    osm_scatter_converting(terms->evaluator.kernels, (const char *)totals.extras, OSM_INT64, &bits, first, n);
}

static void deliver(const reduce_job *job, osm_totals totals, int64_t run, int64_t first, int64_t n) {
    if (job->runs == 1) {
        finish(&job->terms, totals, first, n);
        return;
    }
    const osm_totals kept = osm_totals_from(job->by_run, (run * job->results + first) * job->terms.parts);
    memcpy(kept.values, totals.values, (size_t)(n * job->terms.parts) * sizeof(uint64_t));
    memcpy(kept.extras, totals.extras, (size_t)(n * job->terms.parts) * sizeof(uint64_t));
}

static int64_t task_position(const reduce_job *job, int64_t task) {
    return task / job->runs * job->terms.folded + task % job->runs * job->run;
}

/* Runs of a few terms leave vectors idle, so these are turned over, and folded side by side. */
static void fold_short_runs(const osm_reduce_terms *terms, int64_t runs, const char *packed,
                            osm_totals totals) {
    const osm_kernels *kernels = terms->evaluator.kernels;
    const int64_t length = terms->folded, width = terms->width;
    osm_block turned;
    for (int64_t done = 0, n; done < runs; done += n) {
        n = osm_min(runs - done, OSM_BLOCK_BYTES / (length * width));
        kernels->copy[OSM_COPY_TRANSPOSE](&(osm_box){1,
                                                     length,
                                                     n,
                                                     packed + done * length * width,
                                                     turned.bytes,
                                                     {0, width, length * width},
                                                     {0, n * width, width}},
                                          (int)width);
        for (int64_t row = 0, count; row < length; row += count) {
            const char *rows[OSM_FOLD_ROWS];
            count = length - row >= OSM_FOLD_ROWS ? OSM_FOLD_ROWS : 1;
            for (int r = 0; r < count; r++)
                rows[r] = turned.bytes + (row + r) * n * width;
            kernels->folds.across(terms->reduction->fold, terms->dtype, (int)count, (size_t)n, rows, row,
                                  osm_totals_from(totals, done * terms->parts));
        }
    }
}

/* With no inner axes a run's terms follow each other, and so do the runs of a chunk. */
static void fold_along(void *job_pointer, const osm_chunk *chunk) {
    const reduce_job *job = job_pointer;
    const osm_reduce_terms *terms = &job->terms;
    const osm_fold fold = terms->reduction->fold;
    /* Totals are delivered together if they are of whole results, or else of the runs of the only one. */
    const bool takes_several = job->runs == 1 || (job->results == 1 && !osm_fold_finds(fold));
    const int64_t most =
        !takes_several ? 1 : osm_min(OSM_TILE_TOTALS / terms->parts, chunk->end - chunk->begin);
    held_totals held;
    const osm_totals totals = emptied(terms, &held, most * terms->parts);
    const bool are_short =
        terms->folded <= (osm_fold_finds(fold) && terms->width <= 4 ? 2 * OSM_FOLD_LANES : OSM_FOLD_LANES) &&
        most >= OSM_FOLD_LANES;
    int64_t best = INT64_MIN;
    osm_term_reader *reader =
        osm_start_reading(terms, chunk->worker,
                          &(osm_chunk){task_position(job, chunk->begin), task_position(job, chunk->end),
                                       chunk->index, chunk->worker});
    for (int64_t task = chunk->begin, count; task < chunk->end; task += count) {
        const int64_t run = task % job->runs, length = osm_min(terms->folded - run * job->run, job->run);
        count = osm_min(most, chunk->end - task);
        if (job->runs > 1) /* the last may be shorter */
            count = osm_min(count, osm_max(job->runs - 1 - run, 1));
        /* A run of argmax or argmin that is worse than an earlier one cannot win, and so need not be
         * searched. */
        best = run > 0 ? osm_max(best, (int64_t)totals.values[0]) : INT64_MIN;
        for (int64_t i = 0; osm_fold_finds(fold) && i < count; i++)
            totals.values[i] = (uint64_t)best;
        if (are_short)
            emptied(terms, &held, count * terms->parts);
        for (int64_t done = 0, n, position = task_position(job, task); done < count;
             done += n, position += n * length) {
            const int64_t in_place = osm_terms_in_place(terms, position);
            n = osm_min(count - done, (in_place >= osm_max(length, 64) ? in_place : OSM_FOLD_RUN) / length);
            const char *packed = osm_read_terms(reader, position, n * length, reader->buffer);
            const osm_totals own = osm_totals_from(totals, done * terms->parts);
            if (are_short)
                fold_short_runs(terms, n, packed, own);
            else
                terms->evaluator.kernels->folds.along(fold, terms->dtype, (size_t)n, (size_t)length, packed,
                                                      run * job->run, own);
        }
        deliver(job, totals, run, task / job->runs, count);
    }
}

/* One run of a tile's rows. Lane l has rows l, l + lanes and so on; `abreast` lanes are taken at a time, if
 * their rows follow each other and so make one longer row. */
typedef struct strip {
    int64_t position; /* of the run's first row */
    int64_t first, rows, columns, lanes, abreast;
} strip;

/* Into totals that number a lane's rows from 0. */
static void fold_lanes(osm_term_reader *reader, const strip *s, int64_t lane, osm_totals totals) {
    const osm_reduce_terms *terms = reader->terms;
    const int64_t room = sizeof reader->buffer / OSM_FOLD_ROWS;
    /* If all lanes are abreast, the run is one stretch of terms, of which `held` rows are read at once. */
    const int64_t step = OSM_FOLD_ROWS * s->lanes;
    const int64_t held = s->abreast > 1 && s->abreast == s->lanes
                             ? (int64_t)sizeof reader->buffer / (step * s->columns * terms->width) * step
                             : 0;
    const char *stretch = NULL;
    int64_t stretch_row = -held;
    for (int64_t row = lane, number = 0, count; row < s->rows; row += count * s->lanes, number += count) {
        const char *rows[OSM_FOLD_ROWS];
        const int64_t n = osm_min(s->abreast, s->rows - row) * s->columns;
        count = row + (OSM_FOLD_ROWS - 1) * s->lanes + s->abreast <= s->rows ? OSM_FOLD_ROWS : 1;
        if (held > 0 && row >= stretch_row + held) {
            stretch_row = row;
            stretch = osm_read_terms(reader, s->position + row * s->columns,
                                     osm_min(held, s->rows - row) * s->columns, reader->buffer);
        }
        for (int r = 0; r < count; r++)
            rows[r] = stretch ? stretch + (row - stretch_row + r * s->lanes) * s->columns * terms->width
                              : osm_read_terms(reader, s->position + (row + r * s->lanes) * terms->inner, n,
                                               reader->buffer + r * room);
        terms->evaluator.kernels->folds.across(terms->reduction->fold, terms->dtype, (int)count, (size_t)n,
                                               rows, number, totals);
    }
}

static void fold_strip(osm_term_reader *reader, const strip *s, osm_totals totals) {
    const osm_reduce_terms *terms = reader->terms;
    const osm_fold fold = terms->reduction->fold;
    const int64_t n = s->columns * terms->parts;
    held_totals held;
    for (int64_t lane = 0; lane < s->lanes; lane += s->abreast) {
        const osm_totals lanes = s->lanes == 1 ? totals : emptied(terms, &held, n * s->abreast);
        fold_lanes(reader, s, lane, lanes);
        for (int64_t each = 0; each < s->abreast; each++) {
            const osm_totals own = osm_totals_from(lanes, each * n);
            for (int64_t i = 0; osm_fold_finds(fold) && i < n; i++)
                own.extras[i] = own.extras[i] * (uint64_t)s->lanes + (uint64_t)(s->first + lane + each);
            if (s->lanes > 1)
                terms->evaluator.kernels->folds.merge(fold, terms->dtype, (size_t)n, own, totals);
        }
    }
}

/* Results lie side by side, and take a row of terms at a time. */
static void fold_across(void *job_pointer, const osm_chunk *chunk) {
    const reduce_job *job = job_pointer;
    const osm_reduce_terms *terms = &job->terms;
    const osm_fold fold = terms->reduction->fold;
    const bool order_matters = fold == OSM_FOLD_SUM && osm_dtype_in(terms->dtype, OSM_SET_INEXACT);
    int64_t abreast = terms->tiles == 1 ? OSM_FOLD_LANES : 1;
    while (abreast > 1 && abreast * terms->inner * terms->parts > OSM_TILE_TOTALS)
        abreast /= 2;
    held_totals held;
    osm_term_reader *reader = osm_start_reading(terms, chunk->worker, NULL);
    for (int64_t task = chunk->begin; task < chunk->end; task++) {
        const int64_t column = task % terms->tiles * terms->tile,
                      n = osm_min(terms->tile, terms->inner - column);
        const int64_t run = task / terms->tiles % job->runs, outer = task / terms->tiles / job->runs,
                      first = run * OSM_FOLD_RUN;
        strip s = {(outer * terms->folded + first) * terms->inner + column,
                   first,
                   osm_min(terms->folded - first, OSM_FOLD_RUN),
                   n,
                   1,
                   1};
        if (s.rows > OSM_FOLD_LANES) { /* with one term in each lane, their order is the plain one */
            s.abreast = abreast;
            s.lanes = order_matters ? OSM_FOLD_LANES : abreast;
        }
        const osm_totals totals = emptied(terms, &held, n * terms->parts);
        fold_strip(reader, &s, totals);
        deliver(job, totals, run, outer * terms->inner + column, n);
    }
}

static void merge_runs(void *job_pointer, const osm_chunk *chunk) {
    const reduce_job *job = job_pointer;
    const osm_reduce_terms *terms = &job->terms;
    for (int64_t first = chunk->begin, n; first < chunk->end; first += n) {
        n = osm_min(chunk->end - first, OSM_TILE_TOTALS);
        const osm_totals totals = osm_totals_from(job->by_run, first * terms->parts);
        for (int64_t run = 1; run < job->runs; run++)
            terms->evaluator.kernels->folds.merge(
                terms->reduction->fold, terms->dtype, (size_t)(n * terms->parts),
                osm_totals_from(totals, run * job->results * terms->parts), totals);
        finish(terms, totals, first, n);
    }
}

static osm_status fold_runs(const osm_context *context, reduce_job *job) {
    osm_reduce_terms *terms = &job->terms;
    const int64_t length = osm_min(terms->folded, job->run), strips = terms->outer * job->runs;
    const bool is_along = terms->inner == 1;
    const int64_t granule = osm_read_granule(terms->reduction->terms.operands[terms->evaluator.widest]);
    const osm_split split =
        osm_split_work(context, strips * terms->tiles, terms->tile * (length + 4) * terms->evaluator.cost,
                       is_along ? osm_ceil_div(granule, length) : 1);
    return osm_run_on_terms(context, terms, &split, is_along, is_along ? fold_along : fold_across, job);
}

static osm_status fold_nothing(const osm_context *context, const osm_reduction *reduction, osm_view *dst) {
    const double value = reduction->averages ? (double)NAN : reduction->fold == OSM_FOLD_MINIMUM,
                 parts[] = {value, value};
    _Alignas(16) char element[OSM_MAX_WIDTH];
    osm_view constant;
    osm_cast_any((const char *)parts, OSM_COMPLEX128, element, dst->dtype);
    osm_view_constant(&constant, element, dst);
    return osm_cpu_copy(context, &constant, dst);
}

/* Extremes need no fixed order. Where they need no buffer either, a run is what the first-level cache holds,
 * or a row of a few times that. */
static int64_t run_length(const osm_reduce_terms *terms) {
    const int64_t cached = (32 << 10) / terms->width;
    if (terms->reduction->fold == OSM_FOLD_SUM || terms->inner > 1 || !terms->in_place ||
        terms->in_place->rank > 1)
        return OSM_FOLD_RUN;
    return terms->folded <= 4 * cached ? terms->folded : cached;
}

osm_status osm_cpu_reduce(const osm_context *context, const osm_reduction *reduction, osm_view *dst) {
    if (reduction->terms.operands[0]->count == 0)
        return fold_nothing(context, reduction, dst);
    reduce_job job;
    OSM_TRY(osm_arrange_terms(&job.terms, context, reduction, dst));
    if (reduction->cumulates)
        return osm_cumulate(context, &job.terms);
    if (osm_reduces_to_truth(&job.terms)) {
        osm_reduce_truth(context, &job.terms);
        return OSM_OK;
    }
    job.results = dst->count;
    job.run = run_length(&job.terms);
    job.runs = osm_ceil_div(job.terms.folded, job.run);
    if (job.runs == 1)
        return fold_runs(context, &job);
    const int64_t kept = job.runs * job.results * job.terms.parts;
    osm_scratch scratch;
    OSM_TRY(osm_scratch_acquire(context, (size_t)kept * 2 * sizeof(uint64_t), &scratch));
    job.by_run = (osm_totals){scratch.memory, (uint64_t *)scratch.memory + kept};
    const osm_status status = fold_runs(context, &job);
    if (status == OSM_OK) {
        const osm_split split = osm_split_work(context, job.results, 16 * osm_min(job.runs, 1 << 16), 64);
        osm_run_chunks(context, &split, merge_runs, &job);
    }
    osm_scratch_release(context, &scratch);
    return status;
}
