/* Walks a range of positions in a strided view. It cuts the range into boxes for the copy kernels, and on
 * that gives the other engines flat blocks of any operand. Views here are merged. */
#ifndef OSM_ENGINE_ITERATOR_H
#define OSM_ENGINE_ITERATOR_H

#include "core/parallel.h"
#include "core/view.h"
#include "kernels/kernels.h"

/* A block stays in the first-level cache between its gathering and its use. */
enum {
    OSM_BLOCK_BYTES = 8192
};

typedef struct osm_block {
    _Alignas(64) char bytes[OSM_BLOCK_BYTES];
} osm_block;

/* An output this large would only push everything else out of the caches, and then itself. */
OSM_INLINE bool osm_is_worth_streaming_bytes(int64_t bytes) {
    return bytes >= 24 << 20;
}

OSM_INLINE bool osm_is_worth_streaming(const osm_view *dst) {
    return osm_is_worth_streaming_bytes(dst->count * dst->width);
}

/* Which kernel copies a box with these steps. */
osm_copy_pattern osm_pattern_of(const osm_box *box, int width, bool streams);

/* Copies a box of one plane, along whichever axis suits the kernels. */
void osm_copy_plane(const osm_kernels *kernels, osm_box box, int width);

/* Copies positions [begin, begin + n) between two views that were merged together. */
void osm_copy_range(const osm_kernels *kernels, const osm_view *src, const osm_view *dst, int64_t begin,
                    int64_t n);

/* Packs positions [begin, begin + n). */
void osm_gather_range(const osm_kernels *kernels, const osm_view *src, int64_t begin, int64_t n,
                      void *packed);

/* Packs the positions base + offsets[i], which ascend.  */
void osm_gather_at(const osm_view *src, int64_t base, const int32_t *offsets, int64_t n, void *packed);

/* Stores n packed elements from position `begin` on. */
void osm_scatter_range(const osm_kernels *kernels, const void *packed, const osm_view *dst, int64_t begin,
                       int64_t n);

/* The store kernel, for the n positions from `begin` on. */
int64_t osm_scatter_selected(const osm_kernels *kernels, const uint64_t *bits, const char *src,
                             bool is_packed, const osm_view *dst, int64_t begin, int64_t n);

/* An input that threads read as flat spans. */
typedef struct osm_reader {
    const osm_kernels *kernels;
    const osm_view *view;
    int64_t span;        /* the most positions that one gathered read covers: a multiple of 64 */
    size_t worker_bytes; /* of scratch */
    osm_scratch scratch;
} osm_reader;

/* With a NULL split it takes no scratch memory, cannot fail, and needs no closing. */
OSM_NODISCARD osm_status osm_reader_open(osm_reader *reader, const osm_context *context,
                                         const osm_kernels *kernels, const osm_view *view,
                                         const osm_split *split);
void osm_reader_close(osm_reader *reader, const osm_context *context);

/* The first *length positions of [begin, end), packed: in place if they already are, or else in `block` or
 * the worker's scratch. The length is a multiple of 64 unless it reaches `end`. */
const char *osm_read(const osm_reader *reader, int worker, int64_t begin, int64_t end, int64_t *length,
                     osm_block *block);

/* One chunk of a reader, for taking in steps of the caller's choice. */
typedef struct osm_cursor {
    const osm_reader *reader;
    const osm_chunk *chunk;
    int64_t begin, end; /* the positions at hand */
    const char *data;
    osm_block block;
} osm_cursor;

OSM_INLINE void osm_cursor_start(osm_cursor *cursor, const osm_reader *reader, const osm_chunk *chunk) {
    cursor->reader = reader;
    cursor->chunk = chunk;
    cursor->begin = cursor->end = chunk->begin;
    cursor->data = NULL;
}

/* The elements from `position` on, which must not go back. Shortens *n, by multiples of 64 unless the chunk
 * ends. */
OSM_INLINE const char *osm_cursor_read(osm_cursor *cursor, int64_t position, int64_t *n) {
    if (position >= cursor->end) {
        int64_t length = osm_min(cursor->end - cursor->begin, cursor->chunk->end - position);
        if (length == 0 || !cursor->reader->view->is_constant) /* a constant's block stays good */
            cursor->data = osm_read(cursor->reader, cursor->chunk->worker, position, cursor->chunk->end,
                                    &length, &cursor->block);
        cursor->begin = position;
        cursor->end = position + length;
    }
    *n = osm_min(*n, cursor->end - position);
    return cursor->data + (position - cursor->begin) * cursor->reader->view->width;
}

/* Repeats the first element of `value` all through the block. */
void osm_fill_block(const osm_kernels *kernels, const osm_view *value, osm_block *block);

/* What chunks should be a multiple of, for reading the view to be efficient: a multiple of 64. */
int64_t osm_read_granule(const osm_view *view);

#endif
