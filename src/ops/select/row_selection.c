#include "ops/select/row_selection.h"

#include "ops/select/selection.h"

osm_status osm_build_row_selection(const osm_call *call, osm_selection *selection) {
    osm_view mask;
    osm_view_of(&mask, call->inputs[1]);
    return call->engines->build_selection(call->context, NULL, &mask, &osm_not_zero, 8, selection);
}

osm_status osm_pack_rows(const osm_call *call, const osm_selection *selection, const osm_tensor *whole,
                         const osm_tensor *packed) {
    osm_tensor used;
    osm_view src, dst;
    osm_tensor_assign(&used, packed);
    used.shape[call->length_axis] = selection->count;
    osm_view_of(&src, whole);
    osm_view_of(&dst, &used);
    return call->engines->compress_rows(call->context, selection, &src, call->length_axis,
                                        call->inputs[1]->rank, &dst);
}

osm_status osm_pack_exactly(const osm_call *call, const osm_tensor *whole, const char *name,
                            const osm_tensor *packed) {
    osm_selection selection;
    OSM_TRY(osm_build_row_selection(call, &selection));
    osm_status status = osm_require_selected(name, packed->shape[call->length_axis], selection.count);
    if (status == OSM_OK)
        status = osm_pack_rows(call, &selection, whole, packed);
    call->engines->release(call->context, &selection);
    return status;
}

osm_status osm_unpack_rows(const osm_call *call, const char *name, const osm_tensor *packed,
                           const osm_element *fill, const osm_tensor *whole) {
    osm_selection selection;
    osm_view src, dst, others;
    osm_view_of(&src, packed);
    osm_view_of(&dst, whole);
    osm_view_constant(&others, fill, &dst);
    OSM_TRY(osm_build_row_selection(call, &selection));
    osm_status status = osm_require_selected(name, packed->shape[call->length_axis], selection.count);
    if (status == OSM_OK)
        status = call->engines->expand_rows(call->context, &selection, &src, &others, call->length_axis,
                                            call->inputs[1]->rank, &dst);
    call->engines->release(call->context, &selection);
    return status;
}
