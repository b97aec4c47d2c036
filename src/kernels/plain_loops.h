/* Kernels that need no intrinsics: each ISA compiles the same loops, and the compiler vectorises them. The
 * including file defines what convert_loops.h asks for, and calls install_plain. */
#ifndef OSM_KERNELS_PLAIN_LOOPS_H
#define OSM_KERNELS_PLAIN_LOOPS_H

#include "kernels/apply_loops.h"
#include "kernels/fold_loops.h"

OSM_INLINE const char *listed_row(const osm_row_list *list, size_t i) {
    const uint64_t index = (uint64_t)((const volatile int64_t *)list->indices)[i];
    const uintptr_t address =
        (uintptr_t)list->src + (index < list->last ? index : list->last) * (uint64_t)list->src_step;
    return (const char *)address; // NOLINT(performance-no-int-to-ptr): a list of offsets may span two objects
}

/* A row goes as one move of `size` bytes, or as two that overlap. A size of 0 stands for any. */
OSM_INLINE void take_all(const osm_row_list *shared, size_t size, bool twice) {
    enum {
        AHEAD = 24,
        CACHED_BYTES = 4 << 20
    };
    const osm_row_list list = *shared;
    const bool is_far =
        list.last < UINT64_MAX && (int64_t)list.last * osm_magnitude(list.src_step) > CACHED_BYTES;
    const size_t fetched_ahead = is_far && list.count > AHEAD ? list.count - AHEAD : 0;
    for (size_t i = 0; i < list.count; i++) {
        if (i < fetched_ahead) {
            const char *later = listed_row(&list, i + AHEAD);
            for (size_t line = 0; line < (size > 0 ? 1 : list.bytes); line += 64)
                __builtin_prefetch(later + line);
        }
        const char *src = listed_row(&list, i);
        char *dst = list.dst + (int64_t)i * list.dst_step;
        for (size_t done = 0; size == 0 && done + 64 < list.bytes; done += 64) {
            memcpy(dst + done, src + done, 64);
            __asm__("" : "+r"(done)); /* or the compiler makes this loop a call to memcpy */
        }
        const size_t moved = size > 0 ? size : 64;
        if (size > 0)
            memcpy(dst, src, moved);
        if (twice)
            memcpy(dst + list.bytes - moved, src + list.bytes - moved, moved);
    }
}

static void take_rows(const osm_row_list *list) {
    const size_t bytes = list->bytes;
    if (bytes == 1)
        take_all(list, 1, false);
    else if (bytes < 4)
        take_all(list, 2, true);
    else if (bytes == 4)
        take_all(list, 4, false);
    else if (bytes < 8)
        take_all(list, 4, true);
    else if (bytes == 8)
        take_all(list, 8, false);
    else if (bytes <= 16)
        take_all(list, 8, true);
    else if (bytes <= 32)
        take_all(list, 16, true);
    else if (bytes < 64)
        take_all(list, 32, true);
    else
        take_all(list, 0, true);
}

static size_t count_bits(size_t n, const uint64_t *bits) {
    size_t count = n % 64 != 0 ? (size_t)__builtin_popcountll(bits[n / 64] << (64 - n % 64)) : 0;
    for (size_t word = 0; word < n / 64; word++)
        count += (size_t)__builtin_popcountll(bits[word]);
    return count;
}

static void install_plain(osm_kernels *table) {
    table->convert = convert;
    table->apply = apply;
    table->apply_by_level = apply_by_level;
    install_folds(table);
    table->take_rows = take_rows;
    table->count_bits = count_bits;
}

#endif
