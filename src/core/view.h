/* The engines' operand, and the rearrangements that make it quick to walk.
 *
 * Engines address elements by *position*: the row-major count over a view's shape. Operands agree on
 * positions even after each has merged its own axes, so a dense mask stays one flat run beside a broadcast
 * input. */
#ifndef OSM_CORE_VIEW_H
#define OSM_CORE_VIEW_H

#include "core/tensor.h"

/* Operators split axes, so a view needs more than a tensor has. */
enum {
    OSM_MAX_VIEW_RANK = OSM_MAX_RANK + 2
};

typedef struct osm_view {
    char *data;
    osm_dtype dtype;
    int32_t device; /* its index */
    int width;      /* bytes per element */
    int rank;
    bool streams;     /* for an output: whether the engine chose to write it past the caches */
    bool is_constant; /* whether `data` is one value in the host's memory, whatever the device */
    /* If not NULL, the elements are this selection's bits, read as bool: bit i stands where byte i from the
     * selection's own address would. Only the iterator may then follow `data`. */
    const struct osm_selection *selection;
    int64_t count;
    int64_t shape[OSM_MAX_VIEW_RANK];
    int64_t strides[OSM_MAX_VIEW_RANK]; /* in bytes */
} osm_view;

/* Views a valid tensor as the shape that it broadcasts to. */
void osm_view_broadcast(osm_view *view, const osm_tensor *tensor, int rank, const int64_t *shape);

OSM_INLINE void osm_view_of(osm_view *view, const osm_tensor *tensor) {
    osm_view_broadcast(view, tensor, tensor->rank, tensor->shape);
}

/* The element at `value`, in the model's dtype and shape. */
void osm_view_constant(osm_view *view, const void *value, const osm_view *model);

/* Row-major elements of `dtype` at `data`, in the model's shape. */
void osm_view_packed(osm_view *view, void *data, osm_dtype dtype, const osm_view *model);

/* The axes [first, end) of `whole`. */
void osm_view_part(osm_view *part, const osm_view *whole, int first, int end);

/* In bytes from `data`, for a view with at least one axis. */
OSM_INLINE int64_t osm_view_offset(const osm_view *view, int64_t position) {
    int64_t offset = 0;
    for (int axis = view->rank - 1; axis > 0; position /= view->shape[axis--])
        offset += position % view->shape[axis] * view->strides[axis];
    return offset + position * view->strides[0];
}

/* Reads `axis` as two, of which the second has size `inner`. */
void osm_view_split_axis(osm_view *view, int axis, int64_t inner);

void osm_view_reverse(osm_view *view, int axis);
void osm_view_swap_axes(osm_view *view, int a, int b);

/* The rest take a group of non-empty views of one shape, and change them alike. */

/* Drops axes of size 1, and joins neighbours that every view steps through evenly. Positions keep their
 * meaning. At least one axis is left. */
void osm_views_merge(osm_view *const *views, int count);

/* Reorders and reverses axes until the first view runs forward through memory, and merges them. This
 * renumbers the positions, so it is for work whose order does not matter. */
void osm_views_follow_first(osm_view *const *views, int count);

/* For a merged view. */
OSM_INLINE bool osm_view_is_flat(const osm_view *view) {
    return view->rank == 1 && view->strides[0] == view->width && !view->selection;
}

#endif
