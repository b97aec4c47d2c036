/* What the operators with an index share. Their inputs begin with self and index, and their first attribute
 * is dim. */
#ifndef OSM_OPS_CALL_INDEXED_H
#define OSM_OPS_CALL_INDEXED_H

#include "ops/call/op.h"

/* Each checks dim and index, and makes the call's length_axis the one indexed. The index lists whole entries,
 * or else single elements. */
osm_status osm_infer_indexed(osm_call *call);
osm_status osm_infer_indexed_elements(osm_call *call);

/* Checks a third input, source, that has an entry for each index, and describes a result like self. */
osm_status osm_infer_from_source(osm_call *call);

/* For such an operator, which may work in place only on self. */
osm_status osm_keep_out_apart(const osm_call *call);

/* Then nobody sees what a forward call that fails has written. */
OSM_INLINE bool osm_is_out_provided(const osm_call *call) {
    return call->results[0].data != NULL;
}

/* `how` lacks its axis and views. `whole` and `base`, which may be NULL, have self's shape. `listed` has an
 * entry or at least an element for each index, or is a number. */
osm_status osm_move_indexed(const osm_call *call, osm_indexing how, const osm_tensor *index,
                            const osm_tensor *whole, const osm_tensor *listed, const osm_tensor *base);

#endif
