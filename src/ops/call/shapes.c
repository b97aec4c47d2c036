#include "ops/call/shapes.h"

osm_status osm_find_axis(const char *name, int64_t dim, int axes, const osm_tensor *tensor, int *axis) {
    if (axes == 0)
        return OSM_FAIL(OSM_ERR_INDEX, "%s is %" PRId64 "; expected a tensor with an axis, not one of rank 0",
                        name, dim);
    if (dim < -axes || dim >= axes)
        return OSM_FAIL(OSM_ERR_INDEX, "%s is %" PRId64 "; expected %d to %d for shape %s", name, dim, -axes,
                        axes - 1, OSM_SHAPE_TEXT(tensor));
    *axis = (int)(dim < 0 ? dim + axes : dim);
    return OSM_OK;
}

osm_status osm_infer_broadcast(osm_call *call, int count, int model) {
    osm_tensor *result = &call->results[0];
    osm_tensor_assign(result, call->inputs[model]);
    for (int i = 0; i < count; i++) {
        osm_shape shape;
        if (!call->inputs[i] || call->inputs[i]->rank == 0 || osm_same_shape(result, call->inputs[i]))
            continue;
        OSM_TRY(osm_broadcast_shape(osm_same_shape(result, call->inputs[model])
                                        ? call->input_params[model]->name
                                        : "the other inputs",
                                    result, call->input_params[i]->name, call->inputs[i], &shape));
        osm_describe_dense(result, result->dtype, shape.rank, shape.sizes);
    }
    if (osm_same_shape(result, call->inputs[model]))
        osm_describe_like(result, result->dtype, call->inputs[model]);
    result->data = NULL;
    return OSM_OK;
}

osm_status osm_find_axes(const osm_value *dims, const osm_tensor *tensor, unsigned *axes) {
    *axes = 0;
    for (size_t i = 0; i < dims->as.ints.count; i++) {
        int axis = 0;
        OSM_TRY(osm_find_dim(dims->as.ints.items[i], tensor, &axis));
        if (*axes >> axis & 1)
            return OSM_FAIL(OSM_ERR_ARGUMENT, "dim lists axis %d twice; expected it once", axis);
        *axes |= 1U << axis;
    }
    return OSM_OK;
}

osm_status osm_describe_spliced(osm_tensor *result, const osm_tensor *model, int first, int removed,
                                int added, const int64_t *sizes) {
    const int rank = model->rank - removed + added;
    if (rank > OSM_MAX_RANK)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "the result would have rank %d; expected at most %d", rank,
                        OSM_MAX_RANK);
    int64_t shape[OSM_MAX_RANK], count = 1;
    bool overflows = false;
    for (int axis = 0; axis < rank; axis++) {
        shape[axis] = axis < first           ? model->shape[axis]
                      : axis < first + added ? sizes[axis - first]
                                             : model->shape[axis - added + removed];
        overflows |= __builtin_mul_overflow(count, osm_max(shape[axis], 1), &count);
    }
    if (overflows)
        return OSM_FAIL(OSM_ERR_ARGUMENT,
                        "the result would have shape %s, which overflows; expected fewer than 2^63 elements",
                        osm_format_list(rank, shape).text);
    osm_describe_dense(result, model->dtype, rank, shape);
    return OSM_OK;
}

void osm_advance_view(const osm_call *call, int axis, int64_t steps, osm_tensor *view) {
    const osm_tensor *self = call->inputs[0];
    if (self->data && call->input_extents[0].count > 0 && steps < self->shape[axis])
        view->data = (char *)self->data + steps * self->strides[axis] * osm_width(self->dtype);
}

osm_status osm_check_out_kind(const osm_call *call, osm_dtype dtype) {
    static const uint64_t from_kind[] = {OSM_SET_ALL, OSM_SET_NUMERIC, OSM_SET_INEXACT, OSM_SET_COMPLEX};
    const osm_tensor *out = osm_given_output(call, 0);
    const uint64_t outs = from_kind[osm_kind_of(dtype)] & call->output_params[0]->dtypes;
    return !out || osm_dtype_in(out->dtype, outs) ? OSM_OK : osm_refuse_dtype("out", out->dtype, outs);
}

osm_status osm_check_index_range(const char *name, osm_dtype dtype, int64_t largest) {
    if (dtype == OSM_INT32 && largest > INT32_MAX)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "%s is int32, which cannot hold %" PRId64 "; expected int64", name,
                        largest);
    return OSM_OK;
}

osm_status osm_infer_count(osm_call *call, int index, osm_dtype dtype, int64_t most) {
    const osm_tensor *given = osm_given_output(call, index);
    osm_describe_dense(&call->results[index], dtype, 0, NULL);
    return osm_check_index_range(call->output_params[index]->name, given ? given->dtype : dtype, most);
}
