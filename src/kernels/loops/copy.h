/* What every ISA's copy kernels are built from. */
#ifndef OSM_KERNELS_COPY_LOOPS_H
#define OSM_KERNELS_COPY_LOOPS_H

#include <string.h>

#include "kernels/kernels.h"

/* Copies one plane or one row of a box. `size` is a constant wherever these are inlined. */
typedef void part_fn(const osm_box *box, const char *src, char *dst, int64_t size);

OSM_INLINE void for_each_plane(const osm_box *shared, part_fn *copy_plane, int64_t size) {
    const osm_box box = *shared; /* a copy that stores to dst cannot alias */
    for (int64_t plane = 0; plane < box.planes; plane++)
        copy_plane(&box, box.src + plane * box.from.plane, box.dst + plane * box.to.plane, size);
}

OSM_INLINE void for_each_row(const osm_box *shared, part_fn *copy_row, int64_t size) {
    const osm_box box = *shared;
    for (int64_t plane = 0; plane < box.planes; plane++) {
        const char *src = box.src + plane * box.from.plane;
        char *dst = box.dst + plane * box.to.plane;
        for (int64_t row = 0; row < box.rows; row++)
            copy_row(&box, src + row * box.from.row, dst + row * box.to.row, size);
    }
}

typedef void box_fn(const osm_box *box, int64_t width);

/* Compiles `copy` once for each width. */
OSM_INLINE void with_constant_width(const osm_box *box, int width, box_fn *copy) {
    switch (width) {
    case 1: copy(box, 1); break;
    case 2: copy(box, 2); break;
    case 4: copy(box, 4); break;
    case 8: copy(box, 8); break;
    default: copy(box, 16); break;
    }
}

OSM_INLINE void copy_row_by_element(const osm_box *box, const char *src, char *dst, int64_t width) {
#pragma GCC unroll 4
    for (int64_t column = 0; column < box->columns; column++)
        memcpy(dst + column * box->to.column, src + column * box->from.column, (size_t)width);
}

/* The box with columns as its middle loop, for when they are too few to be the inner one. */
OSM_INLINE osm_box with_rows_innermost(const osm_box *box) {
    return (osm_box){.planes = box->planes,
                     .rows = box->columns,
                     .columns = box->rows,
                     .src = box->src,
                     .dst = box->dst,
                     .from = {box->from.plane, box->from.column, box->from.row},
                     .to = {box->to.plane, box->to.column, box->to.row}};
}

/* Where a step of `step` starts if the last one is pulled back to end at `total`. Writing some elements twice
 * is cheaper than a tail loop. */
OSM_INLINE int64_t pulled_back(int64_t start, int64_t step, int64_t total) {
    return osm_min(start, total - step);
}

/* The kernels that others fall back on. */
void osm_copy_any(const osm_box *box, int width);
void osm_transpose_avx2(const osm_box *box, int width);

#endif
