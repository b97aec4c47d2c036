/* What index_select and index_copy share. Their inputs begin with self and index, and their attribute is dim.
 */
#ifndef OSM_OPS_LAYOUT_INDEXED_H
#define OSM_OPS_LAYOUT_INDEXED_H

#include "ops/call/op.h"

/* Checks dim and index, and makes the call's length_axis the one indexed. */
osm_status osm_infer_indexed(osm_call *call);

/* `whole` and `base`, which may be NULL, have self's shape. `listed` has an entry for each index, or is a
 * number. */
osm_status osm_move_indexed(const osm_call *call, osm_index_move move, const osm_tensor *whole,
                            const osm_tensor *listed, const osm_tensor *base);

#endif
