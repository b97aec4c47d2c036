/* The engines, which do all the looping. Operators reach them through one table per device, and hand them
 * only plain descriptors. An engine may rearrange the views that it is given. Arguments are already valid,
 * outputs overlap nothing, and views may be empty. */
#ifndef OSM_ENGINE_ENGINE_H
#define OSM_ENGINE_ENGINE_H

#include "core/parallel.h"
#include "core/view.h"
#include "kernels/kernels.h"

/* The most positions that are listed at a time, to be fetched one by one. */
enum {
    OSM_MAX_LISTED = 4096
};

/* A mask that has been read once, into bits. Later changes to the mask cannot affect it. */
typedef struct osm_selection {
    int64_t count;   /* positions selected; the rest is the engine's */
    int64_t period;  /* if not 0, the bits cover one row of this length, and the split is of rows */
    int64_t run;     /* positions per bit */
    osm_split split; /* of the bits */
    int64_t before[OSM_MAX_CHUNKS + 1]; /* positions selected ahead of each chunk */
    uint64_t *bits;
    osm_scratch scratch;
    uint64_t small_bits[1024]; /* enough for a small call not to allocate */
} osm_selection;

typedef struct osm_engines {
    /* dst = function(src), computed as `result` and converted to dst's dtype. dst may be exactly src. */
    osm_status (*map)(const osm_context *context, osm_function function, osm_dtype result, osm_view *src,
                      osm_view *dst);

    osm_status (*copy)(const osm_context *context, osm_view *src, osm_view *dst);

    /* Compaction has two steps, so that outputs can be sized between them. `output_width` is the bytes that
     * emit will write per selected position; with 0, scan only counts. Pass both the same src. Release
     * whatever scan succeeds in. */
    osm_status (*scan)(const osm_context *context, osm_view *src, osm_view *mask,
                       const osm_predicate *predicate, int output_width, osm_selection *selection);
    /* Writes the selected elements of src to the 1-D `values`, and their positions to `positions`. Either may
     * be NULL. Only the first selection->count entries are touched. */
    osm_status (*emit)(const osm_context *context, const osm_selection *selection, osm_view *src,
                       osm_view *values, osm_view *positions);
    void (*release)(const osm_context *context, osm_selection *selection);

    /* Stores a number in a rank-0 int32 or int64 tensor. */
    osm_status (*store_count)(const osm_context *context, int64_t count, const osm_tensor *tensor);
} osm_engines;

/* Fails if the device that the argument `name` is on has no back end. */
osm_status osm_engines_for(const char *name, osm_device device, const osm_engines **engines);

#endif
