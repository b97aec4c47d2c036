/* A context's resources, as the engines use them. Every function accepts a NULL context. */
#ifndef OSM_CORE_CONTEXT_H
#define OSM_CORE_CONTEXT_H

#include "core/common.h"
#include "opsmith/context.h"

typedef struct osm_scratch {
    void *memory; /* NULL if none is held */
    size_t bytes;
} osm_scratch;

OSM_NODISCARD osm_status osm_scratch_acquire(const osm_context *context, size_t bytes, osm_scratch *scratch);
void osm_scratch_release(const osm_context *context, osm_scratch *scratch);

osm_promotion osm_context_promotion(const osm_context *context);

/* Runs the tasks through the embedder's parallel-for, or else on the pool. */
void osm_context_run_tasks(const osm_context *context, size_t count, osm_task_fn *task, void *job);

#endif
