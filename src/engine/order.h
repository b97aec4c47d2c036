/* What the parts of the order engine share. kernels/order.h has the terms. */
#ifndef OSM_ENGINE_ORDER_H
#define OSM_ENGINE_ORDER_H

#include "engine/convert.h"
#include "engine/cpu.h"
#include "kernels/order.h"

/* Elements at a time: a block holds as many of any word or index. */
enum {
    OSM_KEY_STEP = OSM_BLOCK_BYTES / 8
};

/* Who does a piece of work: the context's threads, or one that has been given its share already. */
typedef struct osm_team {
    const osm_context *context;
    const osm_kernels *kernels;
    bool is_alone;
} osm_team;

/* At most `most` chunks, of which each worker has one, for work that moves `cost` bytes per position. */
osm_split osm_share_out(const osm_team *team, int64_t total, int64_t cost, int most);

OSM_INLINE int osm_bit_width(uint64_t value) {
    return value == 0 ? 0 : 64 - __builtin_clzll(value);
}

/* Gives each element its bare key, in a word of the least width. */
OSM_INLINE osm_packing osm_bare_keys(osm_dtype dtype, bool descending) {
    return (osm_packing){dtype, descending, osm_width(dtype) == 8 ? 8 : 4};
}

/* Of a floating dtype, ascending. */
OSM_INLINE uint64_t osm_key_of_zero(osm_dtype dtype) {
    return (uint64_t)1 << (8 * osm_width(dtype) - 1);
}

OSM_INLINE uint64_t osm_key_of_nan(osm_dtype dtype) {
    return UINT64_MAX >> (64 - 8 * osm_width(dtype));
}

/* Words of that width for keys in the range, which drop no more of them than they must. */
osm_packing osm_packing_for(osm_packing keys, osm_key_range range, int index_bits, int width);

/* Of a merged view with one axis. */
OSM_INLINE osm_line osm_line_of(const osm_view *view) {
    return (osm_line){view->data, view->count, view->strides[0], view->dtype};
}

OSM_INLINE osm_view osm_view_of_line(osm_line line) {
    return (osm_view){(char *)line.data,
                      line.dtype,
                      .width = osm_width(line.dtype),
                      .rank = 1,
                      .count = line.length,
                      .shape = {line.length},
                      .strides = {line.step}};
}

/* At most OSM_KEY_STEP elements from `begin` on, packed: in place if they are, or else in `space`. */
const char *osm_read_line(const osm_kernels *kernels, const osm_line *line, int64_t begin, int64_t n,
                          osm_block *space);
void osm_write_line(const osm_kernels *kernels, const void *packed, const osm_line *line, int64_t begin,
                    int64_t n);

/* The words of n elements from `begin` on, with their indices. */
void osm_pack_line(const osm_kernels *kernels, const osm_line *line, const osm_packing *packing,
                   int64_t begin, int64_t n, char *words);

/* Of a line that is not empty. */
osm_key_range osm_measure_line(const osm_team *team, const osm_line *line, bool descending);

/* Sets bit i to whether low <= words[i] <= high, and returns how many are. */
OSM_INLINE int64_t osm_mark_range(const osm_kernels *kernels, int64_t n, const char *words, int width,
                                  osm_key_range range, uint64_t *bits) {
    const osm_predicate inside = {.integer = {range.low, range.high - range.low}};
    return (int64_t)kernels->compare_to_bits[width == 4 ? OSM_UINT32 : OSM_UINT64]((size_t)n, words, &inside,
                                                                                   bits);
}

/* Fills `keys` with the sorted bare keys of `count` elements from all over a line that has at least as
 * many. */
void osm_sample_line(const osm_kernels *kernels, const osm_line *line, bool descending, int64_t count,
                     osm_block *keys);

/* Memory for a line's words. Whoever may already have written results acquires it beforehand, for a word of 8
 * bytes per element. Otherwise `memory` is NULL, and the sort acquires what it needs. */
typedef struct osm_room {
    char *memory;
    osm_scratch scratch;
} osm_room;

osm_status osm_make_room(const osm_team *team, osm_room *room, int64_t bytes);

/* Entries [first, first + count) of the stable sort of each of `rows` equal parts of a line. Several rows
 * have at most OSM_KEY_STEP elements in all. */
typedef struct osm_sorting {
    osm_line line;
    bool descending;
    int64_t rows, first, count;
    bool is_bare;     /* whether the words are to have no indices */
    char *wide_words; /* if not NULL, a place to use for all the line's words, should they have 8 bytes */
    const int64_t *row_starts; /* for osm_sort_line on several rows: where each entry's row starts */
    /* The result. Indices count from the start of the line, and the rows' words are a row's length apart. */
    osm_packing packing;
    const char *words;
} osm_sorting;

osm_status osm_sort_words(const osm_team *team, osm_sorting *sorting, osm_room *room);

/* Its way for a whole line of keys in a small range, and whether that serves. */
bool osm_can_sort_by_counting(const osm_sorting *sorting, osm_key_range keys);
osm_status osm_sort_by_counting(const osm_team *team, osm_sorting *sorting, osm_key_range keys,
                                osm_room *room);

/* Adds a chunk's elements to the counts of their narrow words, of which there are `range`. Each of four in a
 * row goes to a table that lies `apart` after the last one's. An element that has changed still counts
 * somewhere. */
void osm_count_words(const osm_kernels *kernels, const osm_line *line, const osm_packing *packing,
                     const osm_chunk *chunk, int64_t range, int64_t apart, uint32_t *counts);

/* Sorts a line into two others, which have the sorting's `count` entries for each row. The data of either may
 * be NULL. */
osm_status osm_sort_line(const osm_team *team, osm_sorting *sorting, osm_room *room, const osm_line *values,
                         const osm_line *indices);

/* osm_cpu_group, for a line of elements. */
osm_status osm_group_line(const osm_team *team, const osm_line *line, const osm_grouping *grouping);

#endif
