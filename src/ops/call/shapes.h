/* Shape rules that several operators have. */
#ifndef OSM_OPS_SHAPES_H
#define OSM_OPS_SHAPES_H

#include "ops/call/op.h"

/* The axis that `dim` names among `axes`, from either end. Refuses it in the name of the tensor's shape. */
osm_status osm_find_axis(const char *name, int64_t dim, int axes, const osm_tensor *tensor, int *axis);

/* These three take a tensor of rank 0 to have one axis. */
OSM_INLINE osm_status osm_find_dim(int64_t dim, const osm_tensor *tensor, int *axis) {
    return osm_find_axis("dim", dim, (int)osm_max(tensor->rank, 1), tensor, axis);
}

OSM_INLINE int64_t osm_size_along(const osm_tensor *tensor, int axis) {
    return tensor->rank > 0 ? tensor->shape[axis] : 1;
}

OSM_INLINE void osm_view_with_axis(osm_view *view, const osm_tensor *tensor) {
    osm_view_broadcast(view, tensor, (int)osm_max(tensor->rank, 1),
                       tensor->rank > 0 ? tensor->shape : &(int64_t){1});
}

/* A bit for each axis in a list, which may not repeat one. A tensor of rank 0 is taken to have one. */
osm_status osm_find_axes(const osm_value *dims, const osm_tensor *tensor, unsigned *axes);

/* Describes result 0 as the broadcast of the first `count` inputs, with input `model`'s dtype and, if it has
 * that shape, its order of axes in memory. */
osm_status osm_infer_broadcast(osm_call *call, int count, int model);

/* For an output 0 that converts: refuses one of a lower kind than `dtype`, which is the result's. */
osm_status osm_check_out_kind(const osm_call *call, osm_dtype dtype);

/* Views a tensor as result 0's shape. */
OSM_INLINE void osm_view_as_result(osm_view *view, const osm_call *call, const osm_tensor *tensor) {
    osm_view_broadcast(view, tensor, call->results[0].rank, call->results[0].shape);
}

/* Replaces `removed` axes from `first` on with `added` ones, and makes it dense. Refuses a rank or size too
 * large. */
osm_status osm_describe_spliced(osm_tensor *result, const osm_tensor *model, int first, int removed,
                                int added, const int64_t *sizes);

/* Moves a view's data pointer that many steps along an axis, unless it has no elements to point at. */
void osm_advance_view(const osm_call *call, int axis, int64_t steps, osm_tensor *view);

/* For `infer`: refuses an int32 argument `name` that may have to hold `largest`. */
osm_status osm_check_index_range(const char *name, osm_dtype dtype, int64_t largest);

/* For `infer`: describes the count, as `dtype` unless the caller's says otherwise. */
osm_status osm_infer_count(osm_call *call, int index, osm_dtype dtype, int64_t most);

#endif
