/* Packing one buffer of a column by a selection, on threads, across all its chunks. */
#ifndef OSM_TABLE_PACKING_H
#define OSM_TABLE_PACKING_H

#include "engine/cpu.h"
#include "table/result.h"

/* Rows [start, start + length) of the selection, which lie in `from` and go to `to`. */
typedef struct osm_part {
    int64_t start, length;
    int64_t first;  /* in from's buffers */
    int64_t before; /* rows selected ahead of it */
    struct ArrowArray *from, *to;
} osm_part;

typedef struct osm_queue osm_queue;

typedef struct osm_packing {
    const osm_context *context;
    const osm_kernels *kernels;
    const osm_memory *memory;
    const osm_selection *selection;
    osm_part *parts;
    size_t part_count; /* at least 1 */
    bool shares_views; /* whether string views keep the input's buffers */
    osm_queue *queue;  /* of buffers to fill, so that the threads are called once for several */
} osm_packing;

typedef osm_status osm_packing_fn(const osm_packing *packing, const struct ArrowSchema *schema);

/* Calls `pack` with a queue, and then empties that. */
osm_status osm_pack_all(osm_packing packing, osm_packing_fn *pack, const struct ArrowSchema *schema);

/* For `pack`: each adds buffers to results that are open, and has them filled. */

/* Buffer 0, in those parts that have nulls, and the null counts. */
osm_status osm_pack_validity(const osm_packing *packing);

/* A width of -1 stands for bits. */
osm_status osm_pack_values(const osm_packing *packing, int buffer, int64_t width);

/* Buffer 1, and `with_bytes` buffer 2. */
osm_status osm_pack_offsets(const osm_packing *packing, int64_t width, bool with_bytes);

/* String views, and new buffers with only the bytes that they point to. */
osm_status osm_pack_views(const osm_packing *packing);

#endif
