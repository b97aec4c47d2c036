/* Interleaving vectors: log2(n) rounds of zipping do it for n of them. With fewer vectors than lanes that
 * packs short rows, as a channels-last shuffle needs. The including file defines the type `lanes` and the two
 * steps declared first. */
#ifndef OSM_KERNELS_INTERLEAVE_LOOPS_H
#define OSM_KERNELS_INTERLEAVE_LOOPS_H

#include "kernels/loops/copy.h"

/* Alternates the elements of the low halves of a and b, or of their high halves. */
OSM_INLINE lanes zip(lanes a, lanes b, int64_t width, bool high);

/* Vector number `out` of the three that hold in[0], in[1] and in[2] interleaved. */
OSM_INLINE lanes interleave3(const lanes *in, int out, int64_t width);

enum {
    TILE_BYTES = sizeof(lanes),
    MAX_INTERLEAVED = 16
};

OSM_INLINE void zip_rounds(const char *src, int64_t src_step, char *dst, int64_t dst_step, int64_t count,
                           int64_t width, int rounds) {
    lanes in[MAX_INTERLEAVED], out[MAX_INTERLEAVED];
#pragma GCC unroll 16
    for (int64_t i = 0; i < count; i++)
        memcpy(&in[i], src + i * src_step, TILE_BYTES);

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

OSM_INLINE void interleave(const char *src, int64_t src_step, char *dst, int64_t dst_step, int64_t count,
                           int64_t width) {
    zip_rounds(src, src_step, dst, dst_step, count, width, count == 3 ? 1 : __builtin_ctz((unsigned)count));
}

/* For `rows` that follow each other without a gap in src. Zipping goes round in a circle, and as many rounds
 * as the lanes need undo an interleaving. */
OSM_INLINE void unpack_rows(const osm_box *shared, int64_t rows, int64_t width) {
    const osm_box box = *shared;
    const int64_t tile = TILE_BYTES / width;
    for (int64_t plane = 0; plane < box.planes; plane++) {
        for (int64_t start = 0; start < box.columns; start += tile) {
            const int64_t column = pulled_back(start, tile, box.columns);
            zip_rounds(box.src + plane * box.from.plane + column * rows * width, TILE_BYTES,
                       box.dst + plane * box.to.plane + column * width, box.to.row, rows, width,
                       __builtin_ctz((unsigned)tile));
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

/* Does an OSM_COPY_TRANSPOSE box if it has one of the usual few columns or rows, and tells whether it did. */
OSM_INLINE bool try_packing(const osm_box *box, int64_t width) {
    const bool unpacks =
        width < TILE_BYTES && box->columns >= TILE_BYTES / width && box->from.column == box->rows * width;
    if (unpacks && box->rows == 2)
        unpack_rows(box, 2, width);
    else if (unpacks && box->rows == 4)
        unpack_rows(box, 4, width);
    if (unpacks && (box->rows == 2 || box->rows == 4))
        return true;
    if (width == TILE_BYTES || box->rows < TILE_BYTES / width || box->to.row != box->columns * width)
        return false;
    switch (box->columns) {
    case 2: pack_columns(box, 2, width); return true;
    case 3: pack_columns(box, 3, width); return true;
    case 4: pack_columns(box, 4, width); return true;
    case 8: pack_columns(box, 8, width); return true;
    default: return false;
    }
}

#endif
