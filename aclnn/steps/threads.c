/* Steps and the library's operators share OpenMP's threads, which OpenBLAS and many clients use too. A second
 * pool would spin against them. A build without OpenMP leaves the library its own. */
#include <pthread.h>

#include "steps/steps.h"

static pthread_once_t once = PTHREAD_ONCE_INIT;
static osm_context *shared, *serial; /* NULL gives the defaults, which are only slower */

static void in_turn(size_t count, osm_task_fn *task, void *job) {
    for (size_t i = 0; i < count; i++)
        task(job, i);
}

#ifdef _OPENMP
#include <omp.h>

/* libgomp hangs in the child of a process that has used it, even if only the client has. */
static bool is_forked;

static void note_fork(void) {
    is_forked = true;
}

__attribute__((constructor)) static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, note_fork);
}

void in_parallel(size_t count, osm_task_fn *task, void *job) {
    const int threads = is_forked || count < 2 ? 1 : osm_context_threads(shared_context());
    if (threads > 1) {
#pragma omp parallel for schedule(static) num_threads(threads)
        for (size_t i = 0; i < count; i++)
            task(job, i);
        return;
    }
    /* Outside a parallel region, OpenBLAS would start one of its own. The setting is this thread's. */
    const int before = omp_get_max_threads();
    omp_set_num_threads(1);
    in_turn(count, task, job);
    omp_set_num_threads(before);
}

static void lend_threads(void *user, size_t count, osm_task_fn *task, void *job) {
    (void)user;
    in_parallel(count, task, job);
}
#else
void in_parallel(size_t count, osm_task_fn *task, void *job) {
    in_turn(count, task, job);
}
#endif

static void make_contexts(void) {
    if (osm_context_create(&serial) != OSM_OK || osm_context_set_threads(serial, 1) != OSM_OK)
        serial = NULL;
#ifdef _OPENMP
    if (osm_context_create(&shared) != OSM_OK ||
        osm_context_set_parallel_for(shared, lend_threads, NULL) != OSM_OK)
        shared = NULL;
#endif
}

const osm_context *shared_context(void) {
    pthread_once(&once, make_contexts);
    return shared;
}

const osm_context *serial_context(void) {
    pthread_once(&once, make_contexts);
    return serial;
}
