#include "ops/layout/indexed.h"

#include "ops/call/shapes.h"

osm_status osm_infer_indexed(osm_call *call) {
    const osm_tensor *self = call->inputs[0], *index = call->inputs[1];
    OSM_TRY(osm_find_axis("dim", call->attributes[0].as.i, (int)osm_max(self->rank, 1), self,
                          &call->length_axis));
    return index->rank <= 1
               ? OSM_OK
               : OSM_FAIL(OSM_ERR_INDEX, "index has shape %s; expected rank 0 or 1", OSM_SHAPE_TEXT(index));
}

osm_status osm_move_indexed(const osm_call *call, osm_index_move move, const osm_tensor *whole,
                            const osm_tensor *listed, const osm_tensor *base) {
    const int rank = (int)osm_max(whole->rank, 1); /* rank 0 is taken as one element */
    int64_t shape[OSM_MAX_RANK] = {1};
    osm_view views[4];
    for (int axis = 0; axis < whole->rank; axis++)
        shape[axis] = whole->shape[axis];
    osm_view_of(&views[0], call->inputs[1]);
    osm_view_broadcast(&views[1], whole, rank, shape);
    if (base)
        osm_view_broadcast(&views[3], base, rank, shape);
    shape[call->length_axis] = views[0].count;
    osm_view_broadcast(&views[2], listed, rank, shape);
    return call->engines->index(call->context, &(osm_indexing){move, call->length_axis, &views[0], &views[1],
                                                               &views[2], base ? &views[3] : NULL});
}
