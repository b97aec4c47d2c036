/* Packing what only columns have: bits, and runs of bytes. Every ISA compiles the same loops. */
#ifndef OSM_KERNELS_COLUMN_LOOPS_H
#define OSM_KERNELS_COLUMN_LOOPS_H

#include "kernels/bodies/element.h"
#include "kernels/kernels.h"

/* The bits of `value` that `set` picks, moved together. */
OSM_INLINE uint64_t extract_bits(uint64_t value, uint64_t set) {
#if defined(__BMI2__)
    return __builtin_ia32_pext_di(value, set);
#else
    /* A validity bitmap is mostly ones, so only the picked zeros are visited. */
    uint64_t packed = set == 0 ? 0 : UINT64_MAX >> (64 - __builtin_popcountll(set));
    for (uint64_t zeros = set & ~value; zeros != 0; zeros &= zeros - 1)
        packed ^= (uint64_t)1 << __builtin_popcountll(set & ((zeros & -zeros) - 1));
    return packed;
#endif
}

static size_t compress_bits(size_t n, const uint64_t *bits, const uint64_t *src, uint64_t *dst) {
    size_t written = 0;
    uint64_t open = 0;
    for (size_t word = 0; word < (n + 63) / 64; word++) {
        const uint64_t packed = extract_bits(src[word], bits[word]);
        const size_t used = written % 64, count = (size_t)__builtin_popcountll(bits[word]);
        open |= packed << used;
        dst[written / 64] = open;
        const uint64_t is_full = -(uint64_t)((used + count) / 64);
        open = (open & ~is_full) | packed >> 1 >> (63 - used);
        written += count;
    }
    dst[written / 64] = open;
    return written;
}

static size_t copy_runs(size_t count, const int64_t *edges, const char *src, size_t src_size, char *dst,
                        size_t room) {
    enum {
        STEP = 64,
        AHEAD = 24,
        LONG_RUN = 2048,
        CLOSE = 384 /* between runs so close, fetching every line in order beats fetching only theirs */
    };
    const size_t pitch = count > 0 ? (size_t)(edges[2 * count - 1] - edges[0]) / count : 0;
    size_t written = 0;
    for (size_t run = 0; run < count; run++) {
        const size_t begin = (size_t)edges[2 * run], bytes = (size_t)edges[2 * run + 1] - begin;
        if (pitch <= CLOSE) {
            for (size_t line = 0; line <= pitch; line += 64)
                osm_fetch_ahead(src, (size_t)edges[0] + run * pitch + line);
        } else if (run + AHEAD < count) {
            __builtin_prefetch(src + edges[2 * (run + AHEAD)]);
            __builtin_prefetch(src + edges[2 * (run + AHEAD) + 1]);
        }
        if (bytes < LONG_RUN && begin + bytes + STEP <= src_size && written + bytes + STEP <= room) {
            size_t done = 0;
            do {
                memcpy(dst + written + done, src + begin + done, STEP);
                __asm__("" : "+r"(done)); /* or the compiler makes this loop a call to memcpy */
            } while ((done += STEP) < bytes);
        } else if (bytes > 0) {
            memcpy(dst + written, src + begin, bytes);
        }
        written += bytes;
    }
    return written;
}

#endif
