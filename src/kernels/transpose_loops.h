/* Transposing in 16-byte registers. log2(n) rounds of zipping interleave n vectors: with as many vectors as
 * lanes that is a square tile, and with fewer it packs short rows, as a channels-last shuffle needs.
 * The including file defines the type `lanes` and the two steps declared first. */
#ifndef OSM_KERNELS_TRANSPOSE_LOOPS_H
#define OSM_KERNELS_TRANSPOSE_LOOPS_H

#include "kernels/copy_loops.h"

/* Alternates the elements of the low halves of a and b, or of their high halves. */
OSM_INLINE lanes zip(lanes a, lanes b, int64_t width, bool high);

/* Vector number `out` of the three that hold in[0], in[1] and in[2] interleaved. */
OSM_INLINE lanes interleave3(const lanes *in, int out, int64_t width);

enum {
    TILE_BYTES = 16,
    LINE_BYTES = 64
};

OSM_INLINE void interleave(const char *src, int64_t src_step, char *dst, int64_t dst_step, int64_t count,
                           int64_t width) {
    lanes in[TILE_BYTES], out[TILE_BYTES];
#pragma GCC unroll 16
    for (int64_t i = 0; i < count; i++)
        memcpy(&in[i], src + i * src_step, TILE_BYTES);
    const int rounds = count == 3 ? 1 : __builtin_ctz((unsigned)count);
#pragma GCC unroll 4
    for (int round = 0; round < rounds; round++) {
#pragma GCC unroll 16
        for (int64_t i = 0; i < count; i++)
            out[i] = count == 3 ? interleave3(in, (int)i, width)
                                : zip(in[i / 2], in[i / 2 + count / 2], width, i % 2 != 0);
#pragma GCC unroll 16
        for (int64_t i = 0; i < count; i++)
            in[i] = out[i];
    }
#pragma GCC unroll 16
    for (int64_t i = 0; i < count; i++)
        memcpy(dst + i * dst_step, &in[i], TILE_BYTES);
}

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

/* For `columns` that follow each other without a gap in dst. */
OSM_INLINE void pack_columns(const osm_box *shared, int64_t columns, int64_t width) {
    const osm_box box = *shared;
    const int64_t tile = TILE_BYTES / width, last = box.rows - tile;
    for (int64_t plane = 0; plane < box.planes; plane++) {
        const char *src = box.src + plane * box.from.plane;
        char *dst = box.dst + plane * box.to.plane;
        for (int64_t row = 0; row < last; row += tile)
            interleave(src + row * width, box.from.column, dst + row * columns * width, TILE_BYTES, columns,
                       width);
        interleave(src + last * width, box.from.column, dst + last * columns * width, TILE_BYTES, columns,
                   width);
    }
}

OSM_INLINE void transpose_box(const osm_box *box, int64_t width) {
    const int64_t tile = TILE_BYTES / width;
    const bool fills_lanes = tile > 1 && box->rows >= tile;
    const int64_t packed = fills_lanes && box->to.row == box->columns * width ? box->columns : 0;
    if (packed == 2)
        pack_columns(box, 2, width);
    else if (packed == 3)
        pack_columns(box, 3, width);
    else if (packed == 4)
        pack_columns(box, 4, width);
    else if (packed == 8)
        pack_columns(box, 8, width);
    else if (fills_lanes && box->columns >= tile)
        for_each_plane(box, transpose_plane, width);
    else
        osm_copy_any(box, (int)width);
}

static void transpose(const osm_box *box, int width) {
    with_constant_width(box, width, transpose_box);
}

#endif
