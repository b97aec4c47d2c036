#include "ops/order/ranking.h"

#include "ops/call/indexed.h"
#include "ops/call/shapes.h"

osm_status osm_infer_sort(osm_call *call, int64_t dim) {
    const osm_tensor *self = call->inputs[0];
    OSM_TRY(osm_find_dim(dim, self, &call->length_axis));
    for (int i = 0; i < call->output_count; i++)
        osm_describe_like(&call->results[i], i + 1 < call->output_count ? self->dtype : OSM_INT64, self);
    return OSM_OK;
}

osm_status osm_infer_ranks(osm_call *call, int64_t dim, int64_t k, int64_t least, int64_t count) {
    const osm_tensor *self = call->inputs[0];
    OSM_TRY(osm_find_dim(dim, self, &call->length_axis));
    const int64_t size = osm_size_along(self, call->length_axis);
    if (k < least || k > size || (k == 0 && self->rank == 0))
        return OSM_FAIL(OSM_ERR_ARGUMENT,
                        "k is %" PRId64 "; expected %" PRId64 " to %" PRId64 " for axis %d of shape %s", k,
                        self->rank > 0 ? least : 1, size, call->length_axis, OSM_SHAPE_TEXT(self));
    OSM_TRY(osm_describe_spliced(&call->results[0], self, call->length_axis, self->rank > 0,
                                 self->rank > 0 && count >= 0, &count));
    osm_describe_dense(&call->results[1], OSM_INT64, call->results[0].rank, call->results[0].shape);
    return OSM_OK;
}

/* With the sorted axis, if the result lacks it. */
static const osm_tensor *with_axis(const osm_call *call, const osm_tensor *result, osm_tensor *space) {
    if (result->rank == call->inputs[0]->rank)
        return result;
    osm_tensor_assign(space, result);
    for (int axis = space->rank++; axis > call->length_axis; axis--) {
        space->shape[axis] = space->shape[axis - 1];
        space->strides[axis] = space->strides[axis - 1];
    }
    space->shape[call->length_axis] = space->strides[call->length_axis] = 1;
    return space;
}

osm_status osm_run_ranking(const osm_call *call, bool descending, int64_t first) {
    osm_tensor space;
    osm_view src, outs[2];
    const int last = call->output_count - 1;
    osm_view_with_axis(&src, call->inputs[0]);
    for (int i = 0; i <= last; i++)
        osm_view_with_axis(&outs[i], with_axis(call, call->outputs[i], &space));
    return call->engines->rank(call->context, &(osm_ranking){call->length_axis, descending, first, &src,
                                                             last > 0 ? &outs[0] : NULL, &outs[last]});
}

osm_status osm_ranking_gradient(const osm_gradient *gradient) {
    const osm_call *call = gradient->call;
    osm_tensor indices, grad;
    return osm_move_indexed(call, (osm_indexing){OSM_INDEX_PUT, .is_by_element = true},
                            with_axis(call, gradient->result, &indices), gradient->out,
                            with_axis(call, gradient->grad, &grad), NULL);
}
