#ifndef OSM_TABLE_COLUMN_FILTER_H
#define OSM_TABLE_COLUMN_FILTER_H

#include "engine/engine.h"
#include "table/column.h"

/* As osm_subset_filter, or with `shares_views` osm_subset_filter_sharing. The selection has a position for
 * each of the column's rows. */
osm_status osm_filter_column(const osm_context *context, const osm_selection *selection, osm_column *column,
                             const osm_memory *memory, bool shares_views);

#endif
