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

/* What the accumulate engine sums: one term for each position of `shape`. */
typedef struct osm_terms {
    osm_view *values;
    const osm_selection *selection; /* if not NULL, the terms that it leaves out are 0 */
    bool are_packed;                /* whether `values` holds only the selected terms */
    osm_shape shape;
} osm_terms;

/* Where a selection of unknown length goes. Each may be NULL. */
typedef struct osm_buffers {
    osm_view *values, *positions;
    osm_view *padding;       /* a constant for the rest of `values` */
    const osm_tensor *count; /* receives the number selected, even if fewer fit */
} osm_buffers;

typedef struct osm_engines {
    /* Whether a count is better left where it is computed. If so, selections into given outputs use
     * select_into. */
    bool keeps_counts;

    /* Map. */

    /* dst = function(src), computed as `result` and converted to dst's dtype. dst may be exactly src. */
    osm_status (*map)(const osm_context *context, osm_function function, osm_dtype result, osm_view *src,
                      osm_view *dst);

    /* dst = mask ? if_true : if_false. dst may be exactly any of them. */
    osm_status (*blend)(const osm_context *context, osm_view *mask, osm_view *if_true, osm_view *if_false,
                        osm_view *dst);
    /* The gradient of a root, from that of its result. */
    osm_status (*derive)(const osm_context *context, osm_function function, osm_view *grad, osm_view *result,
                         osm_view *dst);

    /* Copy. */

    osm_status (*copy)(const osm_context *context, osm_view *src, osm_view *dst);
    /* Refuses an index outside [0, size). */
    osm_status (*check_indices)(const osm_context *context, osm_view *indices, int64_t size);
    /* Along `axis`, dst's entry i is src's entry indices[i]. */
    osm_status (*take)(const osm_context *context, osm_view *src, int axis, osm_view *indices, osm_view *dst);

    /* Compact. */

    /* Compaction has two steps, so that outputs can be sized between them. `output_width` is the bytes that
     * emit will write per selected position; with 0, scan only counts. Pass both the same src. With a NULL
     * src the selection is *plain*, as the entries after `release` need. Release whatever scan succeeds in.
     */
    osm_status (*scan)(const osm_context *context, osm_view *src, osm_view *mask,
                       const osm_predicate *predicate, int output_width, osm_selection *selection);
    /* Writes the selected elements of src to the 1-D `values`, and their positions to `positions`. Either may
     * be NULL. Only the first selection->count entries are touched. */
    osm_status (*emit)(const osm_context *context, const osm_selection *selection, osm_view *src,
                       osm_view *values, osm_view *positions);
    void (*release)(const osm_context *context, osm_selection *selection);

    /* Keeps only the first `most` selected positions. */
    void (*truncate)(const osm_context *context, osm_selection *selection, int64_t most);
    /* dst, of shape (count, rank), receives each selected position's indices in `shape`. */
    osm_status (*emit_coordinates)(const osm_context *context, const osm_selection *selection,
                                   osm_view *shape, osm_view *dst);
    /* dst is `fallback`, which it may exactly be, with packed's first elements at the selected positions. */
    osm_status (*expand)(const osm_context *context, const osm_selection *selection, osm_view *packed,
                         osm_view *fallback, osm_view *dst);
    /* The selection is of that many `axes` from `first` on, which are one axis on the packed side. `fill` is
     * constant. */
    osm_status (*emit_rows)(const osm_context *context, const osm_selection *selection, osm_view *src,
                            int first, int axes, osm_view *dst);
    osm_status (*expand_rows)(const osm_context *context, const osm_selection *selection, osm_view *packed,
                              osm_view *fill, int first, int axes, osm_view *dst);

    /* Scan and emit in one, with nothing for the host to wait for. It writes as many as fit. */
    osm_status (*select_into)(const osm_context *context, osm_view *src, osm_view *mask,
                              const osm_predicate *predicate, const osm_buffers *buffers);

    /* Stores a number in a rank-0 int32 or int64 tensor. */
    osm_status (*store_count)(const osm_context *context, int64_t count, const osm_tensor *tensor);

    /* Accumulate: in at least fp32, and in a fixed order. */

    /* Sums the terms over the axes along which dst broadcasts to their shape. */
    osm_status (*sum)(const osm_context *context, const osm_terms *terms, osm_view *dst);
    /* The reverse of take: dst's entry j is the sum of the entries of src whose index is j. */
    osm_status (*add_rows)(const osm_context *context, osm_view *src, int axis, osm_view *indices,
                           osm_view *dst);
} osm_engines;

/* Fails if the device that the argument `name` is on has no back end. */
osm_status osm_engines_for(const char *name, osm_device device, const osm_engines **engines);

#endif
