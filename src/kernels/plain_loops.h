/* Kernels that need no intrinsics: each ISA compiles the same loops, and the compiler vectorises them. The
 * including file defines what convert_loops.h asks for, and calls install_plain. */
#ifndef OSM_KERNELS_PLAIN_LOOPS_H
#define OSM_KERNELS_PLAIN_LOOPS_H

#include "kernels/convert_loops.h"
#include "kernels/rsqrt.h"

OSM_INLINE void rsqrt_all(size_t n, const char *src, char *dst, float (*root)(float)) {
    for (size_t i = 0; i < n; i++)
        osm_store_from_fp32(dst + 4 * i, root(osm_load_as_fp32(src + 4 * i, OSM_FP32)), OSM_FP32);
}

/* Looking for special values first costs less than allowing for them. */
static void rsqrt_fp32(size_t n, const void *src, void *dst, bool streams) {
    enum {
        STEP = 512,
        LEAST_NORMAL = 0x00800000,
        INFINITE = 0x7f800000
    };
    (void)streams;
    for (size_t done = 0; done < n; done += STEP) {
        const size_t count = n - done < STEP ? n - done : STEP;
        const char *in = (const char *)src + 4 * done;
        uint32_t farthest = 0;
        for (size_t i = 0; i < count; i++) {
            const uint32_t distance = (uint32_t)osm_load_bits(in + 4 * i, 4) - LEAST_NORMAL;
            farthest = distance > farthest ? distance : farthest;
        }
        if (farthest < INFINITE - LEAST_NORMAL)
            rsqrt_all(count, in, (char *)dst + 4 * done, osm_rsqrt_ordinary_fp32);
        else
            rsqrt_all(count, in, (char *)dst + 4 * done, osm_rsqrt_fp32);
    }
}

static void rsqrt_fp64(size_t n, const void *src, void *dst, bool streams) {
    (void)streams;
    for (size_t i = 0; i < n; i++) {
        const double root = osm_rsqrt_fp64(osm_load_fp64((const char *)src + 8 * i));
        memcpy((char *)dst + 8 * i, &root, sizeof root);
    }
}

OSM_INLINE void top_bits(size_t n, const char *src, uint8_t *dst, size_t width) {
    for (size_t i = 0; i < n; i++)
        dst[i] = (uint8_t)(osm_load_bits(src + i * width, width) >> (8 * width - 1));
}

static void signbit_x8(size_t n, const void *src, void *dst, bool streams) {
    (void)streams;
    top_bits(n, src, dst, 1);
}

static void signbit_x16(size_t n, const void *src, void *dst, bool streams) {
    (void)streams;
    top_bits(n, src, dst, 2);
}

static void signbit_x32(size_t n, const void *src, void *dst, bool streams) {
    (void)streams;
    top_bits(n, src, dst, 4);
}

static void signbit_x64(size_t n, const void *src, void *dst, bool streams) {
    (void)streams;
    top_bits(n, src, dst, 8);
}

OSM_INLINE void blend_all(size_t n, const uint8_t *mask, const char *a, const char *b, char *dst,
                          size_t width) {
    const size_t word = width < 8 ? width : 8;
    /* In place, each element is read before it is written. */
#if defined(__clang__)
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
    for (size_t i = 0; i < n; i++) {
        for (size_t at = 0; at < width; at += word) {
            const uint64_t chosen = osm_load_bits(a + i * width + at, word),
                           other = osm_load_bits(b + i * width + at, word);
            const uint64_t picks = mask[i] != 0 ? UINT64_MAX : 0;
            osm_store_bits(dst + i * width + at, (chosen & picks) | (other & ~picks), word);
        }
    }
}

static void blend(size_t n, const uint8_t *mask, const void *if_true, const void *if_false, void *dst,
                  int width) {
    switch (width) {
    case 1: blend_all(n, mask, if_true, if_false, dst, 1); break;
    case 2: blend_all(n, mask, if_true, if_false, dst, 2); break;
    case 4: blend_all(n, mask, if_true, if_false, dst, 4); break;
    case 8: blend_all(n, mask, if_true, if_false, dst, 8); break;
    default: blend_all(n, mask, if_true, if_false, dst, 16); break;
    }
}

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
    const bool is_far = list.last < UINT64_MAX && (int64_t)list.last * osm_abs(list.src_step) > CACHED_BYTES;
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
    osm_map_fn **signs = table->map[OSM_FUNCTION_SIGNBIT];
    signs[OSM_INT8] = signbit_x8;
    signs[OSM_INT16] = signs[OSM_FP16] = signs[OSM_BF16] = signbit_x16;
    signs[OSM_INT32] = signs[OSM_FP32] = signbit_x32;
    signs[OSM_INT64] = signs[OSM_FP64] = signbit_x64;
    table->map[OSM_FUNCTION_RSQRT][OSM_FP32] = rsqrt_fp32;
    table->map[OSM_FUNCTION_RSQRT][OSM_FP64] = rsqrt_fp64;
    table->convert = convert;
    table->blend = blend;
    table->take_rows = take_rows;
    table->count_bits = count_bits;
}

#endif
