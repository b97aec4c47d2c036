/* Transposing in registers: interleaving as many vectors as they have lanes turns a square tile over. */
#ifndef OSM_KERNELS_TRANSPOSE_LOOPS_H
#define OSM_KERNELS_TRANSPOSE_LOOPS_H

#include "kernels/loops/interleave.h"

enum {
    LINE_BYTES = 64
};

/* Goes down strips one cache line wide on the written side. Strides are often powers of two, so lines that
 * are left half used tend to be evicted before their turn comes again. */
OSM_INLINE void transpose_plane(const osm_box *box, const char *src, char *dst, int64_t width) {
    const int64_t tile = TILE_BYTES / width, strip = LINE_BYTES / width;
    for (int64_t left = 0; left < box->columns; left += strip) {
        const int64_t right = osm_min(left + strip, box->columns);
        for (int64_t r = 0; r < box->rows; r += tile) {
            const int64_t row = pulled_back(r, tile, box->rows);
            for (int64_t c = left; c < right; c += tile) {
                const int64_t column = pulled_back(c, tile, box->columns);
                interleave(src + row * width + column * box->from.column, box->from.column,
                           dst + row * box->to.row + column * width, box->to.row, tile, width);
            }
        }
    }
}

/* False if the box is too small for these vectors. */
OSM_INLINE bool try_transposing(const osm_box *box, int64_t width) {
    const int64_t tile = TILE_BYTES / width;
    if (try_packing(box, width))
        return true;
    if (tile == 1 || box->rows < tile || box->columns < tile)
        return false;
    for_each_plane(box, transpose_plane, width);
    return true;
}

OSM_INLINE void transpose_box(const osm_box *box, int64_t width) {
    if (!try_transposing(box, width))
        osm_copy_any(box, (int)width);
}

#endif
