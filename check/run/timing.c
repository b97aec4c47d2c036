#include "check/run/timing.h"

#include <stdlib.h>
#include <string.h>

#include "check/base/slabs.h"

enum {
    MIN_SAMPLES = 3,
    MAX_SAMPLES = 101,
    SAMPLE_BYTES = 1 << 18
};
static const double BUDGET_SECONDS = 0.05;

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double chk_median_seconds(double (*sample)(void *), void *job) {
    double seconds[MAX_SAMPLES];
    size_t taken = 0;
    for (const double end = chk_seconds() + BUDGET_SECONDS;
         taken < MIN_SAMPLES || (taken < MAX_SAMPLES && chk_seconds() < end);)
        seconds[taken++] = sample(job);
    qsort(seconds, taken, sizeof *seconds, compare_doubles);
    return seconds[taken / 2];
}

typedef struct call_job {
    const chk_target *target;
    chk_call *call;
    int64_t repeats; /* so that a small call outlasts reading the clock */
} call_job;

static double sample_call(void *job_pointer) {
    const call_job *job = job_pointer;
    chk_text refusal;
    const double start = chk_seconds();
    double reported = 0;
    for (int64_t i = 0; i < job->repeats; i++) {
        job->target->call(job->target, job->call, &refusal);
        reported += job->call->seconds;
    }
    return (reported > 0 ? reported : chk_seconds() - start) / (double)job->repeats;
}

typedef struct copy_job {
    char *memory; /* the first `bytes` go to the next */
    int64_t bytes, slices, repeats;
    double seconds[CHK_MAX_WORKERS];
} copy_job;

static void copy_slice(void *job_pointer, int64_t begin, int64_t n, int worker) {
    (void)n;
    copy_job *job = job_pointer;
    const int64_t size = job->bytes / job->slices;
    char *src = job->memory + begin / CHK_SLAB * size;
    const double start = chk_seconds();
    for (int64_t i = 0; i < job->repeats; i++) {
        memcpy(src + job->bytes, src, (size_t)size);
        __asm__ volatile("" : : : "memory");
    }
    job->seconds[worker] += chk_seconds() - start;
}

/* The slowest thread's time. Starting threads is left out, since a pool would not pay for that. */
static double sample_copy(void *job_pointer) {
    copy_job *job = job_pointer;
    memset(job->seconds, 0, sizeof job->seconds);
    chk_for_each_slab(job->slices * CHK_SLAB, copy_slice, job);
    qsort(job->seconds, CHK_MAX_WORKERS, sizeof *job->seconds, compare_doubles);
    return job->seconds[CHK_MAX_WORKERS - 1] / (double)job->repeats;
}

/* Each input's storage once, and the part of each output that is written. A view moves nothing. */
static int64_t bytes_moved(const chk_workspace *workspace) {
    const chk_binding *binding = workspace->binding;
    int64_t bytes = 0;
    for (int i = 0; i < binding->call.input_count && !binding->call.reference->reads_nothing; i++)
        bytes += workspace->binding->call.input_places[i].storage.end -
                 workspace->binding->call.input_places[i].storage.start;
    for (int i = 0; i < binding->call.output_count; i++) {
        if (chk_output_is(binding, i, OSM_PARAM_VIEW))
            return 0;
        if (!chk_output_is(binding, i, OSM_PARAM_COUNT))
            bytes += workspace->length * chk_dtype(binding->call.outputs[i].dtype)->width;
    }
    return bytes;
}

void chk_time_call(const chk_target *target, const chk_workspace *workspace, chk_call *call,
                   chk_result *result) {
    result->bytes = bytes_moved(workspace);
    const int64_t work = result->bytes + chk_shape_count(&call->domain) + 1024;
    result->seconds = chk_median_seconds(sample_call, &(call_job){target, call, 1 + SAMPLE_BYTES / work});

    /* The copy works in the case's own memory, as far as that is all in use, so that it needs none more. */
    const chk_place *first = workspace->binding->call.input_places;
    while (!first->storage.start && first + 1 < workspace->binding->call.input_places + call->input_count)
        first++;
    char *start = first->storage.start ? first->storage.start : call->output_places[0].storage.start;
    const int64_t bytes =
        chk_min(result->bytes, workspace->binding->call.output_places[0].live.end - start) / 2;
    if (bytes == 0)
        return;
    const int64_t slices = bytes < SAMPLE_BYTES / 2 ? 1 : chk_min(osm_context_threads(NULL), CHK_MAX_WORKERS);
    copy_job copy = {start, bytes, slices, 1 + 64 * SAMPLE_BYTES / (bytes + 1024)};
    result->copy_seconds =
        chk_median_seconds(sample_copy, &copy) * (double)result->bytes / (double)(2 * bytes);
}
