/* Copying and filling rows with whole-vector moves. Moves are memcpy of a constant size, which compilers turn
 * into one load and one store. The including file defines VECTOR_BYTES, the type `vector`, and splat. */
#ifndef OSM_KERNELS_ROW_LOOPS_H
#define OSM_KERNELS_ROW_LOOPS_H

#include "kernels/loops/copy.h"

/* The element at src in every lane. */
OSM_INLINE vector splat(const char *src, int64_t width);

/* Past this, the C library's choice of instructions wins. Below it, that is often a string move, which took
 * twice as long as these loops on Zen 4. */
enum {
    LONG_ROW_BYTES = 1 << 20
};

OSM_INLINE int64_t row_bytes(const osm_box *box) {
    return box->columns * box->to.column;
}

/* For rows of `size` to 2 * size bytes. */
OSM_INLINE void copy_short_row(const osm_box *box, const char *src, char *dst, int64_t size) {
    const int64_t last = row_bytes(box) - size;
    memcpy(dst, src, (size_t)size);
    memcpy(dst + last, src + last, (size_t)size);
}

/* All stores but the first and the last are aligned, so that none of them straddles two cache lines. */
OSM_INLINE void copy_vector_row(const osm_box *box, const char *src, char *dst, int64_t size) {
    const int64_t last = row_bytes(box) - size;
    vector moved;
    memcpy(&moved, src, sizeof moved);
    memcpy(dst, &moved, sizeof moved);
    for (int64_t byte = size - (int64_t)((uintptr_t)dst % (uintptr_t)size); byte < last; byte += size) {
        memcpy(&moved, src + byte, sizeof moved);
        __asm__("" : "+r"(byte)); /* or the compiler makes this loop a call to memcpy */
        memcpy(dst + byte, &moved, sizeof moved);
    }
    memcpy(&moved, src + last, sizeof moved);
    memcpy(dst + last, &moved, sizeof moved);
}

OSM_INLINE void copy_long_row(const osm_box *box, const char *src, char *dst, int64_t width) {
    memcpy(dst, src, (size_t)(box->columns * width));
}

static void copy_rows(const osm_box *box, int width) {
    const int64_t bytes = row_bytes(box);
    if (bytes >= LONG_ROW_BYTES)
        for_each_row(box, copy_long_row, width);
    else if (bytes >= VECTOR_BYTES)
        for_each_row(box, copy_vector_row, VECTOR_BYTES);
    else if (bytes >= 32)
        for_each_row(box, copy_short_row, 32);
    else if (bytes >= 16)
        for_each_row(box, copy_short_row, 16);
    else if (bytes >= 8)
        for_each_row(box, copy_short_row, 8);
    else if (bytes >= 4)
        for_each_row(box, copy_short_row, 4);
    else
        osm_copy_any(box, width);
}

OSM_INLINE void fill_with_moves(vector pattern, char *dst, int64_t bytes, int64_t size) {
    for (int64_t byte = 0; byte < bytes - size; byte += size)
        memcpy(dst + byte, &pattern, (size_t)size);
    memcpy(dst + bytes - size, &pattern, (size_t)size);
}

/* For rows of at least 4 bytes. */
OSM_INLINE void splat_row(const osm_box *box, const char *src, char *dst, int64_t width) {
    const vector pattern = splat(src, width);
    const int64_t bytes = box->columns * width;
    if (bytes >= VECTOR_BYTES)
        fill_with_moves(pattern, dst, bytes, VECTOR_BYTES);
    else if (bytes >= 16)
        fill_with_moves(pattern, dst, bytes, 16);
    else if (bytes >= 8)
        fill_with_moves(pattern, dst, bytes, 8);
    else
        fill_with_moves(pattern, dst, bytes, 4);
}

OSM_INLINE void splat_box(const osm_box *box, int64_t width) {
    for_each_row(box, splat_row, width);
}

static void splat_rows(const osm_box *box, int width) {
    if (row_bytes(box) >= 4)
        with_constant_width(box, width, splat_box);
    else
        osm_copy_any(box, width);
}

#endif
