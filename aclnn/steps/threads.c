/* Steps and the library's operators share OpenMP's threads, which OpenBLAS and many clients use too. A second
 * pool would spin against them. A build without OpenMP leaves the library its own. */
#include <pthread.h>

#include "steps/steps.h"

static pthread_once_t once = PTHREAD_ONCE_INIT;
static osm_context *shared, *serial; /* NULL gives the defaults, which are only slower */
static bool is_forked;               /* libgomp hangs in a child */

static void note_fork(void) {
    is_forked = true;
}

void in_parallel(size_t count, osm_task_fn *task, void *job) {
    if (count < 2 || is_forked) {
        for (size_t i = 0; i < count; i++)
            task(job, i);
        return;
    }
#ifdef _OPENMP
#pragma omp parallel for schedule(static) num_threads(osm_context_threads(shared))
#endif
    for (size_t i = 0; i < count; i++)
        task(job, i);
}

#ifdef _OPENMP
static void lend_threads(void *user, size_t count, osm_task_fn *task, void *job) {
    (void)user;
    in_parallel(count, task, job);
}
#endif

static void make_contexts(void) {
    pthread_atfork(NULL, NULL, note_fork);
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
