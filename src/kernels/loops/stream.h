/* Copying rows with non-temporal stores, which do not first read the lines that they overwrite. The including
 * file defines the step declared first. */
#ifndef OSM_KERNELS_STREAM_LOOPS_H
#define OSM_KERNELS_STREAM_LOOPS_H

#include "kernels/loops/row.h"

/* 64 bytes, to an aligned dst. */
OSM_INLINE void stream_line(const char *src, char *dst);

/* In shorter rows, the partial lines at the ends outweigh the gain. */
enum {
    MIN_STREAMED_BYTES = 512
};

OSM_INLINE void stream_row(const osm_box *box, const char *src, char *dst, int64_t line) {
    const int64_t bytes = row_bytes(box);
    int64_t done = (int64_t)(-(uintptr_t)dst % (uintptr_t)line);
    memcpy(dst, src, (size_t)done);
    for (; done + line <= bytes; done += line)
        stream_line(src + done, dst + done);
    memcpy(dst + done, src + done, (size_t)(bytes - done));
}

static void stream_rows(const osm_box *box, int width) {
    if (row_bytes(box) >= MIN_STREAMED_BYTES)
        for_each_row(box, stream_row, 64);
    else
        copy_rows(box, width);
}

#endif
