/* pthread_once, without a call into the C library each time after the first. */
#ifndef OSM_CORE_ONCE_H
#define OSM_CORE_ONCE_H

#include <pthread.h>
#include <stdatomic.h>

#include "core/common.h"

typedef struct osm_once {
    pthread_once_t control;
    atomic_bool done;
} osm_once;

#define OSM_ONCE_INIT                                                                                        \
    { PTHREAD_ONCE_INIT, false }

OSM_INLINE void osm_run_once(osm_once *once, void (*run)(void)) {
    if (atomic_load_explicit(&once->done, memory_order_acquire))
        return;
    pthread_once(&once->control, run);
    atomic_store_explicit(&once->done, true, memory_order_release);
}

#endif
