/* Checking tensors, and describing new ones. */
#ifndef OSM_CORE_TENSOR_H
#define OSM_CORE_TENSOR_H

#include "core/dtype.h"

/* The most bytes that a tensor may span. Far above any address space, and low enough that sums of a few spans
 * cannot overflow. */
#define OSM_MAX_SPAN ((int64_t)1 << 60)

/* What a valid tensor covers: `count` elements, within the bytes [low, high) relative to its data pointer. */
typedef struct osm_extent {
    int64_t count, low, high;
} osm_extent;

/* Checks the rank, shape and strides of a tensor whose dtype is valid. */
osm_status osm_tensor_measure_any(const char *name, const osm_tensor *tensor, osm_extent *extent);

/* The same, and quicker for a row-major tensor that is too small for anything to overflow. */
OSM_INLINE osm_status osm_tensor_measure(const char *name, const osm_tensor *tensor, osm_extent *extent) {
    int64_t count = 1;
    if ((unsigned)tensor->rank > OSM_MAX_RANK)
        return osm_tensor_measure_any(name, tensor, extent);
    for (int axis = tensor->rank - 1; axis >= 0; count *= tensor->shape[axis--])
        if (tensor->strides[axis] != count ||
            (((uint64_t)tensor->shape[axis] - 1) | (uint64_t)count) >> 24 != 0)
            return osm_tensor_measure_any(name, tensor, extent);
    *extent = (osm_extent){count, 0, count * osm_width(tensor->dtype)};
    return OSM_OK;
}

__attribute__((cold)) osm_status osm_refuse_data(const char *name, const osm_tensor *tensor);

/* Checks the data pointer of a measured tensor. */
OSM_INLINE osm_status osm_tensor_check_data(const char *name, const osm_tensor *tensor,
                                            const osm_extent *extent) {
    const uintptr_t address = (uintptr_t)tensor->data,
                    alignment = (uintptr_t)osm_width(osm_part_dtype(tensor->dtype));
    return (address != 0 && (address & (alignment - 1)) == 0) || extent->count == 0
               ? OSM_OK
               : osm_refuse_data(name, tensor);
}

OSM_INLINE int64_t osm_element_count(int rank, const int64_t *shape) {
    int64_t count = 1;
    for (int axis = 0; axis < rank; axis++)
        count *= shape[axis];
    return count;
}

OSM_INLINE bool osm_same_shape(const osm_tensor *a, const osm_tensor *b) {
    if (a->rank != b->rank)
        return false;
    for (int axis = 0; axis < a->rank; axis++)
        if (a->shape[axis] != b->shape[axis])
            return false;
    return true;
}

/* Copies only the entries of shape and strides that are in use. */
void osm_tensor_assign(osm_tensor *to, const osm_tensor *from);

/* Sets dtype, rank and shape, with row-major strides. */
void osm_describe_dense(osm_tensor *tensor, osm_dtype dtype, int rank, const int64_t *shape);

/* Gives `tensor` the model's shape, and gapless strides that keep the model's axes in their memory order. */
void osm_describe_like(osm_tensor *tensor, osm_dtype dtype, const osm_tensor *model);

typedef struct osm_shape {
    int rank;
    int64_t sizes[OSM_MAX_RANK];
} osm_shape;

/* NumPy's broadcasting of two valid tensors. */
osm_status osm_broadcast_shape(const char *a_name, const osm_tensor *a, const char *b_name,
                               const osm_tensor *b, osm_shape *shape);

typedef struct osm_list_text {
    char text[OSM_MAX_RANK * 22 + 4];
} osm_list_text;

/* "(2, 3)", for messages. */
__attribute__((cold)) osm_list_text osm_format_list(int count, const int64_t *items);

#define OSM_SHAPE_TEXT(tensor) (osm_format_list((tensor)->rank, (tensor)->shape).text)
#define OSM_STRIDES_TEXT(tensor) (osm_format_list((tensor)->rank, (tensor)->strides).text)

#endif
