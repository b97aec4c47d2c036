/* Whether any term is true, or all are. Terms become bits, each set if it *decides* its result: by being true
 * for the first, and false for the second. Nothing is read once its results are decided. */
#include <stdatomic.h>

#include "engine/bitmap.h"
#include "engine/reduce_terms.h"

enum {
    STEP = 8192,   /* terms at a time */
    RESULTS = 1024 /* likewise */
};

typedef struct truth_job {
    const osm_kernels *kernels;
    const osm_reduce_terms *terms;
    const osm_view *src;
    osm_predicate decides;
    int64_t first; /* of the terms that the threads share */
    atomic_bool is_decided;
} truth_job;

/* Of n terms, which is at most STEP. Returns how many decide. */
static size_t mark(const truth_job *job, int64_t position, int64_t n, uint64_t *bits) {
    const osm_view *src = job->src;
    osm_compare_to_bits_fn *const compare = job->kernels->compare_to_bits[src->dtype];
    if (osm_view_is_flat(src))
        return compare((size_t)n, src->data + position * src->width, &job->decides, bits);
    osm_block block;
    size_t count = 0;
    for (int64_t done = 0, length; done < n; done += length) {
        length = osm_min(n - done, OSM_BLOCK_BYTES / src->width);
        osm_gather_range(job->kernels, src, position + done, length, block.bytes);
        count += compare((size_t)length, block.bytes, &job->decides, bits + done / 64);
    }
    return count;
}

static bool any_decides(const truth_job *job, int64_t begin, int64_t end) {
    uint64_t bits[STEP / 64];
    for (int64_t n = 256; begin < end; begin += n, n = osm_min(4 * n, STEP))
        if (mark(job, begin, osm_min(n, end - begin), bits) > 0)
            return true;
    return false;
}

/* Each byte of `decided` is 0 or not, and is spoilt. */
static void deliver(const truth_job *job, char *decided, int64_t first, int64_t n) {
    if (job->decides.negate)
        job->kernels->convert((size_t)n, decided, OSM_UINT8, decided, OSM_BOOL);
    else
        job->kernels->apply((size_t)n, (const char *[OSM_MAX_ARITY]){decided}, decided,
                            OSM_FUNCTION_LOGICAL_NOT, OSM_BOOL);
    osm_scatter_range(job->kernels, decided, job->terms->dst, first, n);
}

static void decide_short_rows(const truth_job *job, int64_t first, int64_t rows, char *decided) {
    const int64_t length = job->terms->folded;
    uint64_t bits[STEP / 64 + 1];
    for (int64_t done = 0, n; done < rows; done += n) {
        n = osm_min(rows - done, STEP / length);
        mark(job, (first + done) * length, n * length, bits);
        bits[osm_words(n * length)] = 0;
        for (uint64_t i = 0, at = 0; length <= 56 && i < (uint64_t)n; i++, at += (uint64_t)length)
            decided[(uint64_t)done + i] =
                (char)(osm_load_bits((const char *)bits + at / 8, 8) >> at % 8 << (64 - length) != 0);
        for (int64_t i = 0; length > 56 && i < n; i++)
            decided[done + i] =
                (char)(osm_find_bit(bits, i * length, (i + 1) * length, true) < (i + 1) * length);
    }
}

static void decide_along(void *job_pointer, const osm_chunk *chunk) {
    const truth_job *job = job_pointer;
    const int64_t length = job->terms->folded;
    char decided[RESULTS];
    for (int64_t first = chunk->begin, n; first < chunk->end; first += n) {
        n = osm_min(chunk->end - first, RESULTS);
        if (length <= 512)
            decide_short_rows(job, first, n, decided);
        for (int64_t i = 0; length > 512 && i < n; i++)
            decided[i] = (char)any_decides(job, (first + i) * length, (first + i + 1) * length);
        deliver(job, decided, first, n);
    }
}

static void decide_across(void *job_pointer, const osm_chunk *chunk) {
    const truth_job *job = job_pointer;
    const int64_t inner = job->terms->inner, rows = job->terms->folded;
    uint64_t bits[STEP / 64], so_far[STEP / 64];
    char decided[STEP];
    for (int64_t first = chunk->begin, n; first < chunk->end; first += n) {
        n = osm_min(osm_min(chunk->end - first, inner - first % inner), STEP);
        memset(so_far, 0, (size_t)osm_words(n) * sizeof *so_far);
        const int64_t position = first / inner * rows * inner + first % inner;
        for (int64_t row = 0, open = 0; row < rows && open < n; row++) {
            if (mark(job, position + row * inner, n, bits) == 0)
                continue;
            for (int64_t word = 0; word < osm_words(n); word++)
                so_far[word] |= bits[word];
            open = osm_find_bit(so_far, open, n, false);
        }
        osm_unpack_bits(so_far, 0, n, decided);
        deliver(job, decided, first, n);
    }
}

static void decide_one(void *job_pointer, const osm_chunk *chunk) {
    truth_job *job = job_pointer;
    if (!atomic_load_explicit(&job->is_decided, memory_order_relaxed) &&
        any_decides(job, job->first + chunk->begin, job->first + chunk->end))
        atomic_store_explicit(&job->is_decided, true, memory_order_relaxed);
}

bool osm_reduces_to_truth(const osm_reduce_terms *terms) {
    const osm_reduction *reduction = terms->reduction;
    return terms->dst->dtype == OSM_BOOL && reduction->fold != OSM_FOLD_SUM &&
           (terms->inner == 1 || terms->inner >= 32);
}

void osm_reduce_truth(const osm_context *context, const osm_reduce_terms *terms) {
    const osm_view *src = terms->reduction->terms.operands[0];
    const int64_t results = terms->dst->count, length = terms->folded;
    truth_job job = {
        terms->evaluator.kernels, terms, src, {.negate = terms->reduction->fold == OSM_FOLD_MAXIMUM}};
    if (results > 1) {
        const osm_split split =
            terms->inner == 1 ? osm_split_work(context, results, osm_min(length, 1 << 20) * src->width + 2, 1)
                              : osm_split_evenly(context, results, (double)src->count * src->width);
        osm_run_chunks(context, &split, terms->inner == 1 ? decide_along : decide_across, &job);
        return;
    }
    job.first = osm_min(length, STEP); /* which may well save waking the threads */
    job.is_decided = any_decides(&job, 0, job.first);
    if (!job.is_decided) {
        const osm_split split = osm_split_work(context, length - job.first, src->width, 64);
        osm_run_chunks(context, &split, decide_one, &job);
    }
    deliver(&job, &(char){(char)job.is_decided}, 0, 1);
}
