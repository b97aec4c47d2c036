#include "core/tensor.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/error.h"

osm_list_text osm_format_list(int count, const int64_t *items) {
    osm_list_text list = {"("};
    size_t used = 1;
    for (int i = 0; i < count; i++)
        used += (size_t)snprintf(list.text + used, sizeof list.text - used, "%s%" PRId64, i ? ", " : "",
                                 items[i]);
    list.text[used] = ')';
    return list;
}

/* As in NumPy, a size of 0 does not excuse the others: strides are products of them. */
static bool product_overflows(int rank, const int64_t *shape) {
    int64_t product = 1;
    for (int axis = 0; axis < rank; axis++)
        if (__builtin_mul_overflow(product, osm_max(shape[axis], 1), &product))
            return true;
    return false;
}

osm_status osm_tensor_measure_any(const char *name, const osm_tensor *tensor, osm_extent *extent) {
    const int rank = tensor->rank;
    if (rank < 0 || rank > OSM_MAX_RANK)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "%s has rank %d; expected 0 to %d", name, rank, OSM_MAX_RANK);
    for (int axis = 0; axis < rank; axis++)
        if (tensor->shape[axis] < 0)
            return OSM_FAIL(OSM_ERR_ARGUMENT, "%s has shape %s; expected no negative size", name,
                            OSM_SHAPE_TEXT(tensor));
    if (product_overflows(rank, tensor->shape))
        return OSM_FAIL(OSM_ERR_ARGUMENT,
                        "%s has shape %s, which overflows; expected fewer than 2^63 elements", name,
                        OSM_SHAPE_TEXT(tensor));

    *extent = (osm_extent){.count = osm_element_count(rank, tensor->shape)};
    if (extent->count == 0)
        return OSM_OK;
    const int width = osm_width(tensor->dtype);
    extent->high = width;
    for (int axis = 0; axis < rank; axis++) {
        const int64_t room = OSM_MAX_SPAN - (extent->high - extent->low);
        int64_t reach = 0;
        if (__builtin_mul_overflow(tensor->shape[axis] - 1, tensor->strides[axis], &reach) ||
            __builtin_mul_overflow(reach, (int64_t)width, &reach) || reach > room || reach < -room)
            return OSM_FAIL(OSM_ERR_ARGUMENT,
                            "%s has shape %s and strides %s, which overflow; expected at most 2^60 bytes",
                            name, OSM_SHAPE_TEXT(tensor), OSM_STRIDES_TEXT(tensor));
        *(reach < 0 ? &extent->low : &extent->high) += reach;
    }
    return OSM_OK;
}

osm_status osm_refuse_data(const char *name, const osm_tensor *tensor) {
    if (!tensor->data)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "%s has NULL data; expected memory for shape %s", name,
                        OSM_SHAPE_TEXT(tensor));
    return OSM_FAIL(OSM_ERR_ARGUMENT, "%s has misaligned data at %p; expected a multiple of %d bytes for %s",
                    name, tensor->data, osm_width(osm_part_dtype(tensor->dtype)),
                    osm_dtype_name(tensor->dtype));
}

void osm_tensor_assign(osm_tensor *to, const osm_tensor *from) {
    to->data = from->data;
    to->dtype = from->dtype;
    to->device = from->device;
    to->rank = from->rank;
    for (int axis = 0; axis < from->rank; axis++) {
        to->shape[axis] = from->shape[axis];
        to->strides[axis] = from->strides[axis];
    }
}

void osm_describe_dense(osm_tensor *tensor, osm_dtype dtype, int rank, const int64_t *shape) {
    tensor->dtype = dtype;
    tensor->rank = rank;
    uint64_t stride = 1; /* unsigned, because osm_dense passes shapes that nobody has checked */
    for (int axis = rank - 1; axis >= 0; axis--) {
        tensor->shape[axis] = shape[axis];
        tensor->strides[axis] = (int64_t)stride;
        stride *= (uint64_t)osm_max(shape[axis], 1);
    }
}

void osm_describe_like(osm_tensor *tensor, osm_dtype dtype, const osm_tensor *model) {
    osm_describe_dense(tensor, dtype, model->rank, model->shape);
    int order[OSM_MAX_RANK]; /* the axes longer than 1, outermost first */
    int ordered = 0;
    if (model->rank < 2 || osm_element_count(model->rank, model->shape) == 0)
        return;
    for (int axis = 0; axis < model->rank; axis++) {
        if (model->shape[axis] == 1)
            continue;
        if (model->strides[axis] == 0)
            return; /* a broadcast axis has no place in memory, so row-major it is */
        int place = ordered++;
        for (; place > 0 &&
               osm_magnitude(model->strides[order[place - 1]]) < osm_magnitude(model->strides[axis]);
             place--)
            order[place] = order[place - 1];
        order[place] = axis;
    }
    for (int64_t stride = 1; ordered-- > 0; stride *= model->shape[order[ordered]])
        tensor->strides[order[ordered]] = stride;
}

osm_status osm_broadcast_shape(const char *a_name, const osm_tensor *a, const char *b_name,
                               const osm_tensor *b, osm_shape *shape) {
    shape->rank = (int)osm_max(a->rank, b->rank);
    for (int back = 1; back <= shape->rank; back++) {
        const int64_t a_size = back <= a->rank ? a->shape[a->rank - back] : 1;
        const int64_t b_size = back <= b->rank ? b->shape[b->rank - back] : 1;
        if (a_size != b_size && a_size != 1 && b_size != 1)
            return OSM_FAIL(OSM_ERR_ARGUMENT, "%s has shape %s; expected one that broadcasts with %s's %s",
                            b_name, OSM_SHAPE_TEXT(b), a_name, OSM_SHAPE_TEXT(a));
        shape->sizes[shape->rank - back] = a_size == 1 ? b_size : a_size;
    }
    if (product_overflows(shape->rank, shape->sizes))
        return OSM_FAIL(OSM_ERR_ARGUMENT,
                        "%s and %s broadcast to shape %s, which overflows; expected fewer than 2^63 elements",
                        a_name, b_name, osm_format_list(shape->rank, shape->sizes).text);
    return OSM_OK;
}

/* Apart from osm_dense, since gcc warns if a function passes on a pointer that it declared as unread. */
static osm_tensor dense_over(void *data, osm_dtype dtype, int32_t rank, const int64_t *shape) {
    osm_tensor tensor = {.data = data, .dtype = dtype, .rank = rank};
    if (rank > 0 && !shape)
        tensor.shape[0] = -1;
    else if (rank >= 0 && rank <= OSM_MAX_RANK)
        osm_describe_dense(&tensor, dtype, rank, shape);
    return tensor;
}

osm_tensor osm_dense(const void *data, osm_dtype dtype, int32_t rank, const int64_t *shape) {
    return dense_over((void *)data, dtype, rank, shape);
}

osm_tensor osm_vector(const void *data, osm_dtype dtype, int64_t length) {
    return dense_over((void *)data, dtype, 1, &length);
}

osm_tensor osm_scalar(const void *data, osm_dtype dtype) {
    return dense_over((void *)data, dtype, 0, NULL);
}

osm_tensor osm_number(const void *data, osm_dtype dtype) {
    osm_tensor number = dense_over((void *)data, dtype, 0, NULL);
    number.device.type = OSM_DEVICE_NONE;
    return number;
}
