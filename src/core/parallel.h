/* Splitting a range of element positions among threads. */
#ifndef OSM_CORE_PARALLEL_H
#define OSM_CORE_PARALLEL_H

#include "core/context.h"

enum {
    OSM_MAX_CHUNKS = 512
};

/* Positions [0, total) in chunks of chunk_size, of which the last may be shorter. */
typedef struct osm_split {
    int64_t total, chunk_size;
    int chunks, workers;
} osm_split;

typedef struct osm_chunk {
    int64_t begin, end;
    int index;
    int worker; /* below split.workers; no two chunks with the same worker run at once */
} osm_chunk;

typedef void osm_chunk_fn(void *job, const osm_chunk *chunk);

/* Plans work that costs about as much as moving `cost` bytes per position. Chunks start at multiples of
 * `granule`. */
osm_split osm_split_work(const osm_context *context, int64_t total, int64_t cost, int64_t granule);

/* The same chunks, with no more workers than work of that cost repays. */
osm_split osm_with_cost(const osm_split *split, double cost);

/* One chunk for each worker, for work in which every chunk has a cost of its own. In all it moves `bytes`. */
osm_split osm_split_evenly(const osm_context *context, int64_t total, double bytes);

/* Calls `run` once for each chunk. Other threads compute in the default floating-point mode. */
void osm_run_chunks(const osm_context *context, const osm_split *split, osm_chunk_fn *run, void *job);

#endif
