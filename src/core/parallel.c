#include "core/parallel.h"

#include <stdalign.h>
#include <stdatomic.h>

#include "core/fpmode.h"

enum {
    WORKER_BYTES = 128 << 10, /* less work than this does not repay another thread */
    CHUNK_BYTES = 512 << 10   /* longer chunks keep the prefetchers going; shorter ones balance the threads */
};

/* Each worker starts on a run of chunks of its own, and then helps with the others'. That keeps threads off
 * each other's cache lines and fresh pages, and no chunk waits for a thread that is late. */
typedef struct shared_work {
    const osm_split *split;
    osm_chunk_fn *run;
    void *job;
    struct {
        alignas(64) atomic_int next;
        int end;
    } runs[OSM_MAX_THREADS];
} shared_work;

osm_split osm_with_cost(const osm_split *split, double cost) {
    osm_split limited = *split;
    const double repaid = (double)split->total * cost / WORKER_BYTES;
    if (repaid < split->workers)
        limited.workers = repaid < 1 ? 1 : (int)repaid;
    return limited;
}

osm_split osm_split_work(const osm_context *context, int64_t total, int64_t cost, int64_t granule) {
    osm_split split = {.total = total, .chunk_size = total, .chunks = total > 0, .workers = 1};
    if (total < 2 * WORKER_BYTES && total * cost < 2 * WORKER_BYTES)
        return split;
    const int threads = osm_context_threads(context);
    const int64_t size =
        osm_max(osm_min(CHUNK_BYTES / cost, total / (2 * threads)), osm_ceil_div(total, OSM_MAX_CHUNKS));
    split.chunk_size = osm_ceil_div(size, granule) * granule;
    split.chunks = (int)osm_ceil_div(total, split.chunk_size);
    split.workers = (int)osm_min(threads, split.chunks);
    return osm_with_cost(&split, (double)cost);
}

osm_split osm_split_evenly(const osm_context *context, int64_t total, double bytes) {
    osm_split split =
        osm_with_cost(&(osm_split){total, .workers = osm_context_threads(context)}, bytes / (double)total);
    split.chunk_size = osm_ceil_div(total, split.workers);
    split.workers = split.chunks = (int)osm_ceil_div(total, split.chunk_size);
    return split;
}

static void run_chunk(const osm_split *split, osm_chunk_fn *run, void *job, int index, int worker) {
    const int64_t begin = index * split->chunk_size;
    run(job, &(osm_chunk){begin, begin + osm_min(split->chunk_size, split->total - begin), index, worker});
}

static void work(void *shared_pointer, size_t worker) {
    shared_work *shared = shared_pointer;
    const size_t workers = (size_t)shared->split->workers;
    const osm_fpmode mode = osm_fpmode_enter();
    for (size_t turn = 0; turn < workers; turn++) {
        const size_t owner = (worker + turn) % workers;
        for (int index; (index = atomic_fetch_add_explicit(&shared->runs[owner].next, 1,
                                                           memory_order_relaxed)) < shared->runs[owner].end;)
            run_chunk(shared->split, shared->run, shared->job, index, (int)worker);
    }
    osm_fpmode_leave(mode);
}

void osm_run_chunks(const osm_context *context, const osm_split *split, osm_chunk_fn *run, void *job) {
    if (split->workers == 1) {
        for (int index = 0; index < split->chunks; index++)
            run_chunk(split, run, job, index, 0);
        return;
    }
    shared_work shared;
    shared.split = split;
    shared.run = run;
    shared.job = job;
    for (int worker = 0; worker < split->workers; worker++) {
        atomic_init(&shared.runs[worker].next, split->chunks * worker / split->workers);
        shared.runs[worker].end = split->chunks * (worker + 1) / split->workers;
    }
    osm_context_run_tasks(context, (size_t)split->workers, work, &shared);
}
