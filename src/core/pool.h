/* The default parallel-for: one pool for the process, grown on demand, emptied in a forked child, and closed
 * when the library is unloaded. */
#ifndef OSM_CORE_POOL_H
#define OSM_CORE_POOL_H

#include "opsmith/context.h"

/* The caller runs every task that no pool thread has claimed, so this finishes even if none can start. */
void osm_pool_run(size_t count, osm_task_fn *task, void *job);

#endif
