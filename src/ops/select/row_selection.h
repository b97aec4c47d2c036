/* What compress and uncompress share: each is the other's gradient. */
#ifndef OSM_OPS_ROW_SELECTION_H
#define OSM_OPS_ROW_SELECTION_H

#include "ops/call/number.h"

/* Reads input 1, the mask, into a bit for each of its elements. */
osm_status osm_build_row_selection(const osm_call *call, osm_selection *selection);

/* `packed` has room for the selected rows along call->length_axis. */
osm_status osm_pack_rows(const osm_call *call, const osm_selection *selection, const osm_tensor *whole,
                         const osm_tensor *packed);

/* Both build the mask's selection, and refuse a `packed` that has another number of rows than it selects. */
osm_status osm_pack_exactly(const osm_call *call, const osm_tensor *whole, const char *name,
                            const osm_tensor *packed);
osm_status osm_unpack_rows(const osm_call *call, const char *name, const osm_tensor *packed,
                           const osm_element *fill, const osm_tensor *whole);

#endif
