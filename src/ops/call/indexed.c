#include "ops/call/indexed.h"

#include "core/overlap.h"
#include "ops/call/shapes.h"

enum {
    SELF,
    INDEX,
    SOURCE
};

osm_status osm_infer_indexed(osm_call *call) {
    const osm_tensor *self = call->inputs[SELF], *index = call->inputs[INDEX];
    OSM_TRY(osm_find_dim(call->attributes[0].as.i, self, &call->length_axis));
    return index->rank <= 1
               ? OSM_OK
               : OSM_FAIL(OSM_ERR_INDEX, "index has shape %s; expected rank 0 or 1", OSM_SHAPE_TEXT(index));
}

osm_status osm_infer_indexed_elements(osm_call *call) {
    const osm_tensor *self = call->inputs[SELF], *index = call->inputs[INDEX];
    OSM_TRY(osm_find_dim(call->attributes[0].as.i, self, &call->length_axis));
    bool fits = osm_max(index->rank, 1) == osm_max(self->rank, 1);
    for (int axis = 0; fits && axis < index->rank; axis++)
        fits = axis == call->length_axis || index->shape[axis] <= self->shape[axis];
    if (fits || call->input_extents[INDEX].count == 0)
        return OSM_OK;
    return OSM_FAIL(OSM_ERR_ARGUMENT, "index has shape %s; expected one within self's %s, but for axis %d",
                    OSM_SHAPE_TEXT(index), OSM_SHAPE_TEXT(self), call->length_axis);
}

osm_status osm_infer_from_source(osm_call *call) {
    const osm_tensor *self = call->inputs[SELF], *source = call->inputs[SOURCE];
    const int64_t count = call->input_extents[INDEX].count;
    OSM_TRY(osm_infer_indexed(call));
    if (source->dtype != self->dtype)
        return osm_refuse_dtype("source", source->dtype, (uint64_t)1 << self->dtype);
    bool matches = osm_max(source->rank, 1) == osm_max(self->rank, 1);
    for (int axis = 0; matches && axis < source->rank; axis++)
        matches = axis == call->length_axis || source->shape[axis] == self->shape[axis];
    if (!matches)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "source has shape %s; expected self's %s, but for axis %d",
                        OSM_SHAPE_TEXT(source), OSM_SHAPE_TEXT(self), call->length_axis);
    if (count != osm_size_along(source, call->length_axis))
        return OSM_FAIL(OSM_ERR_INDEX,
                        "index has %" PRId64
                        " elements; expected one for each entry of source's %s along axis %d",
                        count, OSM_SHAPE_TEXT(source), call->length_axis);
    osm_describe_like(&call->results[0], self->dtype, self);
    return OSM_OK;
}

osm_status osm_keep_out_apart(const osm_call *call) {
    for (int i = INDEX; i <= SOURCE; i++)
        if (call->input_extents[i].count > 0 && osm_same_elements(call->outputs[0], call->inputs[i]))
            return OSM_FAIL(OSM_ERR_ARGUMENT, "out overlaps %s; expected separate memory",
                            call->input_params[i]->name);
    return OSM_OK;
}

osm_status osm_move_indexed(const osm_call *call, osm_indexing how, const osm_tensor *index,
                            const osm_tensor *whole, const osm_tensor *listed, const osm_tensor *base) {
    osm_view views[4];
    how.axis = call->length_axis;
    osm_view_with_axis(how.indices = &views[0], index);
    osm_view_with_axis(how.whole = &views[1], whole);
    if (base)
        osm_view_with_axis(how.base = &views[2], base);
    const osm_view *shaped = how.is_by_element ? how.indices : how.whole;
    int64_t shape[OSM_MAX_VIEW_RANK];
    for (int axis = 0; axis < shaped->rank; axis++)
        shape[axis] = axis == how.axis && !how.is_by_element ? how.indices->count : shaped->shape[axis];
    osm_view_broadcast(how.listed = &views[3], listed, shaped->rank, shape);
    return call->engines->index(call->context, &how);
}
