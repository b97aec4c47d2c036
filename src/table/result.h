/* Arrow arrays of our own making. One may be released at any stage of that. */
#ifndef OSM_TABLE_RESULT_H
#define OSM_TABLE_RESULT_H

#include "table/column.h"

/* Its children have yet to be opened. It has no nulls, and its other buffers are of zeros and tiny. */
osm_status osm_open_result(struct ArrowArray *result, int64_t length, int64_t buffers, int64_t children,
                           const osm_memory *memory);

/* Gives it buffer 0, 1 or 2, in whole words, unless that has no bytes. */
osm_status osm_add_buffer(struct ArrowArray *result, int index, int64_t bytes);

/* A string view's offset has 31 bits, so the bytes behind views are presented as a buffer for each window. */
#define OSM_VIEW_WINDOW ((int64_t)1 << 30)

/* For string views, in place of buffer 2: one block of that many bytes, as buffers that each start a window
 * and reach `longest` bytes past it, and then the buffer of their sizes. */
osm_status osm_add_view_buffers(struct ArrowArray *result, int64_t bytes, int64_t longest);

/* Moves `array` into the result, to be released with it, and returns its new place. There is room for one. */
struct ArrowArray *osm_keep_in_result(struct ArrowArray *result, struct ArrowArray *array);

#endif
