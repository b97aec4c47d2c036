/* Moving the rows that a list names, in plain loops for every ISA. */
#ifndef OSM_KERNELS_LISTED_LOOPS_H
#define OSM_KERNELS_LISTED_LOOPS_H

#include "kernels/bodies/element.h"
#include "kernels/loops/copy.h"

enum {
    AHEAD = 24 /* rows between one's prefetch and its move */
};

/* A row goes as one move of `size` bytes, or as two that overlap. A size of 0 stands for any. */
OSM_INLINE void move_row(const char *src, char *dst, size_t bytes, size_t size, bool twice) {
    for (size_t done = 0; size == 0 && done + 64 < bytes; done += 64) {
        memcpy(dst + done, src + done, 64);
        __asm__("" : "+r"(done)); /* or the compiler makes this loop a call to memcpy */
    }
    const size_t moved = size > 0 ? size : 64;
    if (size > 0)
        memcpy(dst, src, moved);
    if (twice)
        memcpy(dst + bytes - moved, src + bytes - moved, moved);
}

typedef void rows_fn(const void *rows, size_t size, bool twice);

/* Compiles `move` once for each way to move a row. */
OSM_INLINE void with_constant_moves(const void *rows, size_t bytes, rows_fn *move) {
    if (bytes == 1)
        move(rows, 1, false);
    else if (bytes == 2)
        move(rows, 2, false);
    else if (bytes < 4)
        move(rows, 2, true);
    else if (bytes == 4)
        move(rows, 4, false);
    else if (bytes < 8)
        move(rows, 4, true);
    else if (bytes == 8)
        move(rows, 8, false);
    else if (bytes <= 16)
        move(rows, 8, true);
    else if (bytes <= 32)
        move(rows, 16, true);
    else if (bytes < 64)
        move(rows, 32, true);
    else
        move(rows, 0, true);
}

OSM_INLINE const char *listed_row(const osm_row_list *list, size_t i) {
    const uint64_t index = (uint64_t)((const volatile int64_t *)list->indices)[i];
    return list->src + (int64_t)(index < list->last ? index : list->last) * list->src_step;
}

OSM_INLINE void take_all(const void *shared, size_t size, bool twice) {
    enum {
        CACHED_BYTES = 4 << 20
    };
    const osm_row_list list = *(const osm_row_list *)shared;
    const bool is_far =
        list.last < UINT64_MAX && (int64_t)list.last * osm_magnitude(list.src_step) > CACHED_BYTES;
    const size_t fetched_ahead = is_far && list.count > AHEAD ? list.count - AHEAD : 0;
    for (size_t i = 0; i < list.count; i++) {
        if (i < fetched_ahead) {
            const char *later = listed_row(&list, i + AHEAD);
            for (size_t line = 0; line < (size > 0 ? 1 : list.bytes); line += 64)
                __builtin_prefetch(later + line);
        }
        move_row(listed_row(&list, i), list.dst + (int64_t)i * list.dst_step, list.bytes, size, twice);
    }
}

static void take_rows(const osm_row_list *list) {
    with_constant_moves(list, list->bytes, take_all);
}

typedef struct paired_rows {
    osm_box box;
    const int64_t *sources, *targets;
    int64_t first;
    size_t bytes;
} paired_rows;

OSM_INLINE int64_t source_of(const paired_rows *rows, int64_t i) {
    return rows->sources ? rows->sources[i] : i;
}

OSM_INLINE void put_all(const void *shared, size_t size, bool twice) {
    const paired_rows rows = *(const paired_rows *)shared;
    const osm_box *box = &rows.box;
    /* Stores that miss the cache wait for each other. Planes that share a list are small, or taken in
     * order. */
    const int64_t fetched_ahead = box->planes == 1 ? box->rows - AHEAD : 0;
    for (int64_t plane = 0; plane < box->planes; plane++) {
        const char *src = box->src + plane * box->from.plane;
        char *dst = box->dst + plane * box->to.plane;
        for (int64_t i = 0; i < box->rows; i++) {
            if (i < fetched_ahead)
                __builtin_prefetch(dst + (rows.targets[i + AHEAD] - rows.first) * box->to.row, 1);
            move_row(src + source_of(&rows, i) * box->from.row,
                     dst + (rows.targets[i] - rows.first) * box->to.row, rows.bytes, size, twice);
        }
    }
}

OSM_INLINE void put_by_element(paired_rows rows, int64_t width) {
    const osm_box *box = &rows.box;
    for (int64_t plane = 0; plane < box->planes; plane++)
        for (int64_t i = 0; i < box->rows; i++)
            copy_row_by_element(
                box, box->src + plane * box->from.plane + source_of(&rows, i) * box->from.row,
                box->dst + plane * box->to.plane + (rows.targets[i] - rows.first) * box->to.row, width);
}

static void put_rows(const osm_box *box, const int64_t *sources, const int64_t *targets, int64_t first,
                     int width) {
    const paired_rows rows = {*box, sources, targets, first, (size_t)(box->columns * width)};
    if (box->columns == 1 || (box->from.column == width && box->to.column == width)) {
        with_constant_moves(&rows, rows.bytes, put_all);
        return;
    }
    switch (width) {
    case 1: put_by_element(rows, 1); break;
    case 2: put_by_element(rows, 2); break;
    case 4: put_by_element(rows, 4); break;
    case 8: put_by_element(rows, 8); break;
    default: put_by_element(rows, 16); break;
    }
}

#endif
